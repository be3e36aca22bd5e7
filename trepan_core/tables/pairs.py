"""Two number columns as one: the first, less a multiple of the second."""

from dataclasses import dataclass
from decimal import Decimal
from math import ceil, inf, log10
from typing import Any, Self

import numpy as np

from trepan_core.phrases import number_words
from trepan_core.tables.schema import Column

_FEWEST_DIGITS, _USUAL_DIGITS, _MOST_DIGITS = 6, 9, 13
"""Significant ones. The fewest are those that a float32 keeps."""


@dataclass(frozen=True)
class Pair:
    other: str
    factor: float
    decimals: int
    """The difference is rounded to these, or 7 − 0.7 × 10 would not be 0."""

    @classmethod
    def of(cls, own: Column, other: Column, factor: float) -> Self:
        largest = max(-own.low, own.high, abs(factor) * max(-other.low, other.high))
        digits = ceil(log10(largest))
        if (exact := exact_decimals(own, other, factor)) is None:
            return cls(other.name, factor, _USUAL_DIGITS - digits)
        return cls(other.name, factor, min(max(exact, _FEWEST_DIGITS - digits), _MOST_DIGITS - digits))

    def difference(self, own: Any, other: Any) -> Any:
        """Of two numbers or arrays. It is NaN where either is."""
        return np.round(own - self.factor * other, self.decimals)

    def term(self, other: Column) -> str:
        """Such as "0.8 × Price", without the sign."""
        return other.title if abs(self.factor) == 1 else f"{number_words(abs(self.factor))} × {other.title}"

    def as_column(self, own: Column, other: Column) -> Column:
        title = f"{own.title} {'−' if self.factor > 0 else '+'} {self.term(other)}"
        unit = own.unit if own.unit == other.unit else None
        return Column(title, "number", own.has_missing or other.has_missing, low=-inf, high=inf, unit=unit)


def exact_decimals(own: Column, other: Column, factor: float) -> int | None:
    """Those that the difference has, if it is known how finely both columns are recorded."""
    if own.decimals is None or other.decimals is None:
        return None
    return max(own.decimals, other.decimals - int(Decimal(repr(factor)).normalize().as_tuple().exponent))
