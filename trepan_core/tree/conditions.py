"""Conditions on one column, and m-of-n tests over them."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

import numpy as np
import pandas as pd

from trepan_core.tables.dates import seconds_at
from trepan_core.tables.schema import Category, as_category


class Op(StrEnum):
    AT_MOST = "<="
    ABOVE = ">"
    ONE_OF = "in"
    NOT_ONE_OF = "not in"
    MISSING = "missing"
    KNOWN = "known"


_PAIRS = {Op.AT_MOST: Op.ABOVE, Op.ONE_OF: Op.NOT_ONE_OF, Op.MISSING: Op.KNOWN}
_OPPOSITE = _PAIRS | {second: first for first, second in _PAIRS.items()}


@dataclass(frozen=True)
class Condition:
    column: str
    op: Op
    threshold: float = 0.0
    categories: tuple[Category, ...] = ()
    if_missing: bool = False
    """Whether a missing value meets the condition."""

    def __post_init__(self) -> None:
        if self.op in (Op.MISSING, Op.KNOWN):
            object.__setattr__(self, "if_missing", self.op is Op.MISSING)

    def negated(self) -> Self:
        return replace(self, op=_OPPOSITE[self.op], if_missing=not self.if_missing)

    def is_stricter_than(self, other: "Condition") -> bool:
        """Whether it is a tighter bound, or a narrower list, of the same kind on the same column."""
        if (self.column, self.op) != (other.column, other.op) or self.if_missing > other.if_missing:
            return False
        ours, theirs = set(self.categories), set(other.categories)
        return {
            Op.AT_MOST: self.threshold < other.threshold,
            Op.ABOVE: self.threshold > other.threshold,
            Op.ONE_OF: ours < theirs,
            Op.NOT_ONE_OF: ours > theirs,
        }.get(self.op, False)

    def holds(self, cell: Any) -> bool:
        """For a cell as `Column.plain` gives it."""
        if pd.isna(cell):
            return self.if_missing
        match self.op:
            case Op.AT_MOST | Op.ABOVE:
                cell = seconds_at(cell) if isinstance(cell, datetime) else cell
                number = cell if isinstance(cell, np.float32) else float(cell)
                return bool(number <= self.threshold) == (self.op is Op.AT_MOST)
            case Op.ONE_OF | Op.NOT_ONE_OF:
                return (as_category(cell) in self.categories) == (self.op is Op.ONE_OF)
        return self.op is Op.KNOWN


@dataclass(frozen=True)
class Test:
    """Passed by a row that meets at least `m` of the conditions."""

    __test__ = False  # pytest would collect it by its name

    m: int
    conditions: tuple[Condition, ...]

    @property
    def n(self) -> int:
        return len(self.conditions)

    def negated(self) -> "Test":
        return Test(self.n - self.m + 1, tuple(condition.negated() for condition in self.conditions))
