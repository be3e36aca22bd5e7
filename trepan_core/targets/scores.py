"""Figures that keep their counts, so that they can say how sure they are."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import nan, sqrt
from statistics import NormalDist
from typing import ClassVar, Self

import numpy as np

_Z = NormalDist().inv_cdf(0.975)


class Score(ABC):
    kind: ClassVar[str]
    count: int
    """The rows behind it."""

    @property
    @abstractmethod
    def value(self) -> float: ...

    @property
    @abstractmethod
    def interval(self) -> tuple[float, float]: ...

    @property
    def tally(self) -> str:
        """The rows, as they stand before the word "rows"."""
        return f"{self.count:,}"


@dataclass(frozen=True)
class Share(Score):
    kind = "share"

    hits: int
    count: int

    @classmethod
    def of(cls, hit: np.ndarray) -> Self:
        return cls(int(np.count_nonzero(hit)), len(hit))

    @property
    def value(self) -> float:
        """NaN if there are no rows."""
        return self.hits / self.count if self.count else nan

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval. Importing scipy.stats for it would double the start-up."""
        if not self.count:
            return 0.0, 1.0
        centre = self.hits + _Z**2 / 2
        margin = _Z * sqrt(self.hits * (self.count - self.hits) / self.count + _Z**2 / 4)
        low, high = ((centre + sign * margin) / (self.count + _Z**2) for sign in (-1, 1))
        return low if self.hits else 0.0, high if self.hits < self.count else 1.0

    @property
    def tally(self) -> str:
        return f"{self.hits:,} of {self.count:,}"

    def __str__(self) -> str:
        if not self.count:
            return "no rows"
        low, high = self.interval
        return f"{self.value:.1%} ({self.tally}; 95% interval {low:.1%} to {high:.1%})"
