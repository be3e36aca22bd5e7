"""Tests over binned rows: the form in which they are searched for and sampled under."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from numba import njit

from trepan_core.binning.bins import EVERY_BIN, KNOWN_BINS


class Mask(NamedTuple):
    """A condition: it holds in the bins of the column whose bits are set."""

    column: int
    bits: int

    @property
    def cut(self) -> int:
        """For a condition on a number, the position of its threshold; -1 for "is missing" and "is known"."""
        low_side = (self.bits if self.bits >> 1 & 1 else ~self.bits) & KNOWN_BINS
        return -1 if low_side == KNOWN_BINS else low_side.bit_count() - 1

    def holds(self, bins: np.ndarray) -> np.ndarray:
        return (self.bits >> bins.astype(np.int64)) & 1


class MaskTest(NamedTuple):
    m: int
    masks: tuple[Mask, ...]

    @property
    def n(self) -> int:
        return len(self.masks)

    @property
    def is_counting(self) -> bool:
        """Whether it is neither an "all of" nor an "any of"."""
        return 1 < self.m < self.n

    def as_array(self) -> np.ndarray:
        """For a kernel. `np.array` takes four times as long over named tuples."""
        return np.fromiter(chain.from_iterable(self.masks), np.int64).reshape(-1, 2)

    def negated(self) -> "MaskTest":
        return MaskTest(
            self.n - self.m + 1, tuple(Mask(column, EVERY_BIN ^ bits) for column, bits in self.masks)
        )

    def shorter(self) -> list["MaskTest"]:
        """Every test that drops one condition, with m as it is or one lower."""
        return [
            MaskTest(m, self.masks[:index] + self.masks[index + 1 :])
            for index in range(self.n)
            for m in (self.m, self.m - 1)
            if 1 <= m < self.n
        ]

    def met(self, binned: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """How many of the conditions each of the rows meets."""
        return count_met(binned, rows, self.as_array())

    def passes(self, binned: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.met(binned, rows) >= self.m

    def divide(self, rows: np.ndarray, binned: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows that pass, and those that fail."""
        passes = self.passes(binned, rows)
        return rows.compress(passes), rows.compress(~passes)


Region = tuple[MaskTest, ...]
"""The tests that every row of a node passes. The root has none."""


@njit(nogil=True, cache=True)
def count_met(binned: np.ndarray, rows: np.ndarray, masks: np.ndarray) -> np.ndarray:
    met = np.empty(len(rows), np.int8)
    for place in range(len(rows)):
        bins = binned[rows[place]]
        count = 0
        for index in range(len(masks)):
            count += (masks[index, 1] >> bins[np.uintp(masks[index, 0])]) & 1
        met[place] = count
    return met


@njit(nogil=True, cache=True)
def occupied_bins(binned: np.ndarray, rows: np.ndarray, column: int) -> int:
    bits = 0
    for row in rows:
        bits |= 1 << int(binned[row, column])
    return bits
