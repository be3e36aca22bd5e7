"""Each column cut into at most 63 bins, so that any condition is a column and a bit mask."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from trepan_core.binning.thresholds import readable_thresholds
from trepan_core.tables.coding import Coding, ColumnCoding
from trepan_core.tables.pairs import Pair
from trepan_core.tables.schema import Category, Column, Schema

WIDTH = 64
MISSING = 0
OTHER = 1
"""The bin of the categories that have none of their own, unseen ones included."""
FIRST_NAMED = 2
MOST_CUTS = 61
EVERY_BIN = 2**63 - 1
KNOWN_BINS = EVERY_BIN ^ (1 << MISSING)


class Layout(NamedTuple):
    """What a search needs to know about each column."""

    sizes: np.ndarray
    """The number of bins in use; 0 for a column that may not be tested."""
    is_category: np.ndarray
    surcharges: np.ndarray
    """What a condition on it costs beyond one item. Only a pair has any."""
    may_grade: bool = False
    """Whether a test may count two bounds of one column, as in "at least 2 of x > 1, x > 5 and …"."""

    def without(self, columns: Collection[int]) -> "Layout":
        sizes = self.sizes.copy()
        sizes[list(columns)] = 0
        return self._replace(sizes=sizes)

    def take(self, columns: np.ndarray) -> "Layout":
        return Layout(
            self.sizes[columns], self.is_category[columns], self.surcharges[columns], self.may_grade
        )


class PairColumn(NamedTuple):
    """One more binned column, made of two of the table's."""

    own: int
    other: int
    pair: Pair
    coding: ColumnCoding
    """The range within which its thresholds may move."""

    def values_in(self, values: np.ndarray, rows: Any = slice(None)) -> np.ndarray:
        return self.pair.difference(values[rows, self.own], values[rows, self.other])


class Bins:
    def __init__(
        self,
        coding: Coding,
        values: np.ndarray,
        labels: np.ndarray,
        stakes: np.ndarray | None,
        exclude: Collection[int],
    ):
        """`labels` and `stakes` are the target's, for each row."""
        is_category = np.array([column.column.kind == "category" for column in coding.columns])
        self.thresholds = np.full((len(is_category), WIDTH), np.inf)
        """A number in bin b is at most `thresholds[column, b - 1]`."""
        self._bin_of_code: dict[int, np.ndarray] = {}
        self.commonest_first: dict[int, list[int]] = {}
        """The bins of each column's named categories."""
        columns, sizes = list(coding.schema.columns), []
        for index, column in enumerate(columns):
            if is_category[index]:
                cuts = _named_codes(values[:, index], labels, len(column.categories))
                self._bin_of_code[index] = np.append(np.full(len(column.categories), OTHER), MISSING)
                self._bin_of_code[index][cuts] = FIRST_NAMED + np.arange(len(cuts))
                counts = np.bincount(_known_codes(values[:, index]), minlength=len(column.categories))[cuts]
                self.commonest_first[index] = (FIRST_NAMED + np.argsort(-counts, kind="stable")).tolist()
                columns[index] = _naming_only(column, tuple(column.categories[code] for code in cuts))
            else:
                cuts = readable_thresholds(coding.columns[index], values[:, index], MOST_CUTS, stakes)
                self.thresholds[index, : len(cuts)] = cuts
            sizes.append(len(cuts) + 2)
        self.layout = Layout(np.array(sizes), is_category, np.zeros(len(sizes))).without(exclude)
        self.pairs: dict[int, PairColumn] = {}
        """By their places, which follow those of the table's columns."""
        self.schema = Schema(tuple(columns))
        """Lists only the categories with bins of their own, so a tree never holds a table's identifiers."""

    def of(self, values: np.ndarray) -> np.ndarray:
        """The bin of every value."""
        binned = bin_numbers(
            values, self.thresholds, np.flatnonzero(~self.layout.is_category[: values.shape[1]])
        )
        for index, bin_of_code in self._bin_of_code.items():
            binned[:, index] = bin_of_code[np.fmin(values[:, index], len(bin_of_code) - 1).astype(np.intp)]
        if self.pairs:
            binned = np.pad(binned, ((0, 0), (0, len(self.pairs))))
            self.fill_pairs(binned, values, [place for place in self.pairs if self.layout.sizes[place]])
        return binned

    def fill_pairs(self, binned: np.ndarray, values: np.ndarray, places: Iterable[int]) -> None:
        for place in places:
            differences, only = self.pairs[place].values_in(values)[:, None], np.zeros(1, np.intp)
            binned[:, place] = bin_numbers(differences, self.thresholds[place : place + 1], only)[:, 0]

    def add_pair(self, column: PairColumn, cuts: np.ndarray, surcharge: float) -> int:
        """It takes the place of one that is out of use, if there is one."""
        place = next((place for place in self.pairs if not self.layout.sizes[place]), len(self.thresholds))
        more = (0, int(place == len(self.thresholds)))
        self.thresholds = np.pad(self.thresholds, (more, (0, 0)))
        sizes, is_category, surcharges = (
            np.append(one, np.zeros(more[1], one.dtype)) for one in self.layout[:3]
        )
        self.thresholds[place] = np.inf
        self.thresholds[place, : len(cuts)], sizes[place], surcharges[place] = cuts, len(cuts) + 2, surcharge
        self.layout, self.pairs[place] = Layout(sizes, is_category, surcharges), column
        return place


def _known_codes(codes: np.ndarray) -> np.ndarray:
    return codes[~np.isnan(codes)].astype(np.intp)


def _naming_only(column: Column, named: tuple[Category, ...]) -> Column:
    kept = {None, *named}
    # An empty cell that stands for a rare category must still not count as missing.
    spellings = tuple(
        (cell, category) for cell, category in column.spellings if category in kept or cell is None
    )
    typical = column.typical if column.typical in named else None
    return replace(column, categories=named, typical=typical, spellings=spellings)


def _named_codes(codes: np.ndarray, labels: np.ndarray, n_categories: int) -> np.ndarray:
    """The categories that get bins of their own: all, or the repeated ones that say most about the class."""
    codes, labels = _known_codes(codes), labels[~np.isnan(codes)]
    counts = np.bincount(codes, minlength=n_categories)
    if n_categories <= MOST_CUTS and (n_categories < 10 or counts.max() > 1):
        return np.arange(n_categories)
    pairs, joint = np.unique(labels * n_categories + codes, return_counts=True)
    label, code = np.divmod(pairs, n_categories)
    expected = counts[code] * np.bincount(labels)[label] / len(labels)
    information = np.bincount(code, joint * np.log(joint / expected), n_categories)
    repeated = np.flatnonzero(counts > 1)
    return np.sort(repeated[np.argsort(-information[repeated], kind="stable")[:MOST_CUTS]])


@njit(nogil=True, cache=True)
def bin_numbers(values: np.ndarray, thresholds: np.ndarray, columns: np.ndarray) -> np.ndarray:
    binned = np.empty(values.shape, np.uint8)
    for row in range(len(values)):
        for column in columns:
            value = values[row, column]
            below = 0
            # A binary search without branches: they would be mispredicted half the time.
            for half in range(5, -1, -1):
                below += (thresholds[column, np.uintp(below + (1 << half) - 1)] < value) << half
            binned[row, column] = MISSING if np.isnan(value) else below + 1
    return binned
