"""One column's values as groups of rows."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from trepan_core.binning.thresholds import readable_thresholds
from trepan_core.errors import TableError
from trepan_core.phrases import listed
from trepan_core.questions.audit.rows import AuditRows
from trepan_core.tables.coding import ColumnCoding, encode_table
from trepan_core.tables.one_hot import column_groups
from trepan_core.tables.schema import Column, Schema
from trepan_core.tree import Condition, Op, Test
from trepan_core.tree.condition_text import plain_words
from trepan_core.tree.rules import Rule

MOST_GROUPS = 100
_MOST_LEVELS = 6
_QUARTILES = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Grouping:
    column: Column
    """In the audience's words."""
    names: list[str]
    """Each is a clause, such as "sex is female"."""
    members: np.ndarray
    """For each of the audit's rows, its group."""
    examples: np.ndarray
    """For each group, a row with its value, or with the middle one of its band."""
    cuts: np.ndarray
    """Between the groups, in the column's own code."""

    @classmethod
    def of(cls, rows: AuditRows, name: str) -> Self:
        """Categories, or a few numbers, are a group each. Other numbers and dates fall into four bands."""
        _refuse_unfit(rows, name)
        spellings = {name: rows.study.growth.spellings[name]} if name in rows.study.growth.spellings else {}
        coding, values = encode_table(
            rows.table[[name]], [name] * (name in rows.settings.categorical), spellings
        )
        [column], values = rows.worded(coding.schema).columns, values[:, 0]
        levels, firsts = np.unique(values[~np.isnan(values)], return_index=True)
        if column.kind == "category" or len(levels) <= _MOST_LEVELS:
            cuts, cells = levels[:-1], column.plain(rows.table[name][~np.isnan(values)].iloc[firsts])
            names = [f"{column.title} is {plain_words(cell, column)}" for cell in cells]
        else:
            cuts = _quartiles(coding.columns[0], values)
            names = _band_names(column, cuts.tolist())
        names += [f"{column.title} is missing"] * column.has_missing
        if not 2 <= len(names) <= MOST_GROUPS:
            raise TableError(
                f"{listed([name])} divides the rows into {len(names):,}, and an audit compares 2 to "
                f"{MOST_GROUPS} groups. Choose another column, or merge rare values."
            )
        members, order = _members(values, cuts), np.argsort(values, kind="stable")
        sizes = np.bincount(members, minlength=len(names))
        return cls(column, names, members, order[sizes.cumsum() - (sizes + 1) // 2], cuts)

    @property
    def largest_first(self) -> list[int]:
        return np.argsort(-np.bincount(self.members), kind="stable").tolist()

    def members_of(self, rows: pd.DataFrame) -> np.ndarray:
        return _members(self.column.encode(rows[self.column.name]), self.cuts)


def spelt_with(rows: AuditRows, name: str) -> list[str]:
    """The model's columns that must change together with this one: all of a one-hot group."""
    features = rows.features
    if name not in features or features[name].nunique() != 2:
        return [name]
    flags = [one for one in features if features[one].head(1_000).nunique() <= 2]
    coding, values = encode_table(features[flags])
    group = next(group for group in column_groups(coding, values) if flags.index(name) in group)
    return [flags[at] for at in group]


def _refuse_unfit(rows: AuditRows, name: str) -> None:
    check = rows.study.check
    choices = check.other_columns
    if name not in choices:
        problem = (
            f"{listed([name])} holds answers"
            if name in check.rows
            else f"The table has no column {listed([name])}"
        )
        raise TableError(f"{problem}. To form groups, choose among {listed(choices, 30)}.")
    if any(name not in rows.study.whole_tables[which] for which, _ in rows.parts):
        raise TableError(f"The test table lacks {listed([name])}. Add it, to form groups by it.")


def _members(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), len(cuts) + 1, np.searchsorted(cuts, values))


def _quartiles(coding: ColumnCoding, values: np.ndarray) -> np.ndarray:
    """The round thresholds that come nearest to them."""
    known, thresholds = np.sort(values[~np.isnan(values)]), readable_thresholds(coding, values, 20)
    below, firsts = np.unique(
        np.searchsorted(known, thresholds, side="right") / len(known), return_index=True
    )
    return np.unique([thresholds[firsts[np.abs(below - share).argmin()]] for share in _QUARTILES])


def _band_names(column: Column, cuts: list[float]) -> list[str]:
    def words(low: float | None, high: float | None) -> str:
        ends = ((Op.ABOVE, low), (Op.AT_MOST, high))
        conditions = tuple(Condition(column.name, op, end) for op, end in ends if end is not None)
        return str(Rule.of([Test(len(conditions), conditions)], Schema((column,))))

    return [words(low, high) for low, high in pairwise([None, *cuts, None])]
