"""Every edit that may be made to a row: one column, or one one-hot group, set to one round value."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, floor

import numpy as np
import pandas as pd

from trepan_core.tables.coding import Coding, ColumnCoding
from trepan_core.targets.rounding import rounded
from trepan_core.targets.scores import deviation

NONE = -1
"""Fills up a list of edits."""
_MOST_VALUES = 120


@dataclass(frozen=True)
class Limits:
    """Positions of columns."""

    fixed: Collection[int] = ()
    rising: Collection[int] = ()
    falling: Collection[int] = ()


class Edits:
    """A field is a column or a one-hot group. Edits are numbered field by field, numbers in rising order."""

    def __init__(self, coding: Coding, groups: list[list[int]], real: np.ndarray) -> None:
        """`real` holds real rows in that coding."""
        self._codings, self.fields = [*map(_free_of_levels, coding.columns)], groups
        self.is_ordered = np.array(
            [len(one) == 1 and coding.columns[one[0]].column.kind != "category" for one in groups]
        )
        self._values = [
            _round_values(coding.columns[one[0]], real[:, one[0]])[:, None]
            if is_ordered
            else _commonest(real[:, one])
            for one, is_ordered in zip(groups, self.is_ordered, strict=True)
        ]
        sizes = [*map(len, self._values)]
        self.starts = np.cumsum([0, *sizes])
        self.field = np.repeat(np.arange(len(groups)), sizes)
        self._field_of = {column: field for field, columns in enumerate(groups) for column in columns}
        self.rank = np.concatenate([*map(_ranks, sizes, self.is_ordered)])
        """Where not all can be tried, the lowest are."""
        self.scales = np.array([deviation(real[~np.isnan(real[:, one[0]]), one[0]]) or 1.0 for one in groups])
        self.position = np.concatenate([
            values[:, 0] / scale if is_ordered else np.arange(len(values))
            for values, scale, is_ordered in zip(self._values, self.scales, self.is_ordered, strict=True)
        ])  # fmt: skip
        """Each edit's value as `points` would give it."""
        self.middle = np.array(
            [np.median(some) if len(some) else 0.0 for some in np.split(self.position, self.starts[1:-1])]
        )

    def of_column(self, column: int) -> np.ndarray:
        return np.arange(*self.starts[self._field_of[column] :][:2])

    def points(self, values: np.ndarray) -> np.ndarray:
        """Rows field by field: a number in standard deviations, or else which edit gives it, if any does."""
        points = values[:, [columns[0] for columns in self.fields]] / self.scales
        for field in np.flatnonzero(~self.is_ordered):
            matches = (values[:, None, self.fields[field]] == self._values[field]).all(axis=2)
            points[:, field] = np.where(matches.any(axis=1), matches @ np.arange(matches.shape[1]), NONE)
        return points

    def distances(self, values: np.ndarray, point: np.ndarray, limits: Limits) -> np.ndarray:
        """For one row. A category or a gap counts 1, and a barred or empty edit infinity."""
        gaps = np.abs(self.position - point[self.field])
        distances = np.where(self.is_ordered[self.field] & ~np.isnan(gaps), gaps, 1.0)
        # Of the numbers that could fill a gap, a usual one comes first.
        distances += 1e-9 * np.isnan(gaps) * np.abs(self.position - self.middle[self.field])
        distances[gaps < 1e-6] = np.inf
        for columns, allows in (
            (limits.fixed, np.equal),
            (limits.rising, np.greater_equal),
            (limits.falling, np.less_equal),
        ):
            for column in columns:
                distances[self.of_column(column)[~allows(self._coded(column), values[column])]] = np.inf
        return distances

    def applied(self, rows: pd.DataFrame, which: np.ndarray, edits: np.ndarray) -> pd.DataFrame:
        """The rows at `which`, each with its list of edits. Every other cell stays exactly as it was."""
        sources = np.repeat(which[None].astype(np.int32), len(self.fields), axis=0)
        trial, made = np.nonzero(edits != NONE)[0], edits[edits != NONE]
        sources[self.field[made], trial] = len(rows) + made - self.starts[self.field[made]]
        columns = {
            column: _taken(cells, self.cells[column], sources[self._field_of[column]])
            for column, (_, cells) in enumerate(rows.items())
        }
        return pd.DataFrame(columns, copy=False).set_axis(rows.columns, axis=1)

    @cached_property
    def cells(self) -> list[pd.Series]:
        """For each column, what each edit of its field puts there, in the table's own type."""
        return [pd.Series(coding.decode(self._coded(column))) for column, coding in enumerate(self._codings)]

    def changes(self, edit: int, values: np.ndarray) -> dict[int, int]:
        """For each column of a row that the edit changes, a position in its `cells`."""
        field = self.field[edit]
        place = int(edit - self.starts[field])
        return {
            column: place for column in self.fields[field] if self._coded(column)[place] != values[column]
        }

    def _coded(self, column: int) -> np.ndarray:
        field = self._field_of[column]
        return self._values[field][:, self.fields[field].index(column)]


def _taken(own: pd.Series, edited: pd.Series, sources: np.ndarray) -> pd.Series | np.ndarray:
    # pandas takes longer over a small batch than many a model does.
    if own.dtype.kind in "iuf" and isinstance(own.dtype, np.dtype) and isinstance(edited.dtype, np.dtype):
        return np.concatenate([own.to_numpy(), edited.to_numpy()]).take(sources)
    cells = pd.concat([own, edited], ignore_index=True)
    return pd.Series(cells.array.take(sources), dtype=cells.dtype)


def _round_values(coding: ColumnCoding, real: np.ndarray) -> np.ndarray:
    """Closest together where the rows are, and never beyond them."""
    if (levels := coding.levels) is not None:
        some = levels[np.unique(np.linspace(0, len(levels) - 1, _MOST_VALUES).round().astype(int))]
        if not _has_endless_decimals(coding) or len(some) < 2:
            return some
        return np.array([rounded(one, np.diff(some).min() / 10) for one in some])
    column, known = coding.column, real[~np.isnan(real)]
    points = np.unique(
        [
            column.low,
            *np.quantile(known, np.linspace(0, 1, _MOST_VALUES)),
            *np.linspace(column.low, column.high, 20),
        ]
    )
    finest = 0 if column.decimals is None else 10.0**-column.decimals
    steps = np.minimum(4 * np.gradient(points) if len(points) > 1 else 0, deviation(known) / 8).clip(finest)
    values = np.unique(
        [
            rounded(*pair, towards)
            for pair in zip(points, np.atleast_1d(steps), strict=True)
            for towards in (floor, ceil)
        ]
    )
    return values[(column.low <= values) & (values <= column.high)]


def _has_endless_decimals(coding: ColumnCoding) -> bool:
    """Such as 3.200000047683716, which nobody could be told to aim for."""
    return coding.column.kind == "number" and coding.column.decimals is None and coding.dtype.kind == "f"


def _free_of_levels(coding: ColumnCoding) -> ColumnCoding:
    """The model must get a rounded value as it is printed, and not the level that it came from."""
    return replace(coding, levels=None) if _has_endless_decimals(coding) else coding


def _commonest(real: np.ndarray) -> np.ndarray:
    values, counts = np.unique(real[~np.isnan(real).any(axis=1)], axis=0, return_counts=True)
    return values[np.argsort(-counts, kind="stable")[:_MOST_VALUES]]


def _ranks(size: int, is_ordered: bool) -> np.ndarray:
    """Of numbers the two ends come first, then the middle, the quarters and so on."""
    if not is_ordered:
        return np.arange(size) / 4  # No category stands in for another, so more of them are tried.
    halvings = [np.linspace(0, size - 1, 2**power + 1).round() for power in range(size.bit_length() + 1)]
    return np.argsort(pd.unique(np.concatenate(halvings))).astype(float)
