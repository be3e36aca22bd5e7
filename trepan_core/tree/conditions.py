"""Conditions on one column or two, and m-of-n tests over them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from trepan_core.tables.dates import seconds_at
from trepan_core.tables.pairs import Pair
from trepan_core.tables.schema import Category, Column, Schema, as_category


class Op(StrEnum):
    AT_MOST = "<="
    ABOVE = ">"
    ONE_OF = "in"
    NOT_ONE_OF = "not in"
    MISSING = "missing"
    KNOWN = "known"


_PAIRS = {Op.AT_MOST: Op.ABOVE, Op.ONE_OF: Op.NOT_ONE_OF, Op.MISSING: Op.KNOWN}
_OPPOSITE = _PAIRS | {second: first for first, second in _PAIRS.items()}


class Subject(NamedTuple):
    """What a condition is about: a column, or a pair of them."""

    column: str
    pair: Pair | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column, self.pair.other) if self.pair else (self.column,)

    def in_schema(self, schema: Schema) -> Column:
        own = schema[self.column]
        return self.pair.as_column(own, schema[self.pair.other]) if self.pair else own

    def cell_in(self, cells: Mapping[str, Any]) -> Any:
        """For a row of plain values."""
        values = [cells[name] for name in self.columns]
        if self.pair is None:
            return values[0]
        return None if None in values else float(self.pair.difference(*values))


@dataclass(frozen=True)
class Condition:
    column: str
    op: Op
    threshold: float = 0.0
    categories: tuple[Category, ...] = ()
    if_missing: bool = False
    """Whether a missing value meets the condition."""
    pair: Pair | None = None
    """With one, what is tested is the column less a multiple of another."""

    def __post_init__(self) -> None:
        if self.op in (Op.MISSING, Op.KNOWN):
            object.__setattr__(self, "if_missing", self.op is Op.MISSING)

    @property
    def subject(self) -> "Subject":
        return Subject(self.column, self.pair)

    @property
    def n_items(self) -> int:
        """What there is to read: each column, and each further category."""
        return max(len(self.subject.columns), len(self.categories))

    def negated(self) -> Self:
        return replace(self, op=_OPPOSITE[self.op], if_missing=not self.if_missing)

    def is_stricter_than(self, other: "Condition") -> bool:
        """Whether it is a tighter bound, or a narrower list, of the same kind on the same column."""
        if (self.subject, self.op) != (other.subject, other.op) or self.if_missing > other.if_missing:
            return False
        ours, theirs = set(self.categories), set(other.categories)
        return {
            Op.AT_MOST: self.threshold < other.threshold,
            Op.ABOVE: self.threshold > other.threshold,
            Op.ONE_OF: ours < theirs,
            Op.NOT_ONE_OF: ours > theirs,
        }.get(self.op, False)

    def holds(self, cell: Any) -> bool:
        """For a cell as `Column.plain` gives it, or for a pair's difference."""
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


def columns_in(conditions: Iterable[Condition]) -> list[str]:
    return list(dict.fromkeys(name for condition in conditions for name in condition.subject.columns))
