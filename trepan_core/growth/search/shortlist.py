"""The columns that one search looks at. It passes over them dozens of times, so a wide table is narrowed."""

import numpy as np
from numba import njit

from trepan_core.binning.bins import MISSING, WIDTH, Layout
from trepan_core.binning.masks import MaskTest

_MOST_COLUMNS = 24


def shortlist(
    test: MaskTest, binned: np.ndarray, rows: np.ndarray, preferences: np.ndarray, layout: Layout
) -> np.ndarray:
    """In order: the test's own columns, and those on which one more condition would gain most."""
    columns = np.flatnonzero(layout.sizes)
    if len(columns) > 1.5 * _MOST_COLUMNS:
        met = test.met(binned, rows)
        gains = np.zeros(len(columns))
        # Rows one condition short could be let in, and rows that only just pass could be kept out.
        for on_edge in met == test.m - 1, met == test.m:
            stakes = centred(preferences[on_edge])
            gains += best_sums(gather(binned, rows[on_edge], columns), stakes, layout.is_category[columns])
        columns = columns[np.argsort(-gains, kind="stable")[:_MOST_COLUMNS]]
    return np.array(sorted({*columns.tolist(), *(mask.column for mask in test.masks)}))


def centred(stakes: np.ndarray) -> np.ndarray:
    """They sum to 0, so that a column shows its worth even where no single condition would pay yet."""
    sizes = np.abs(stakes)
    return stakes - sizes * (stakes.sum() / (sizes.sum() or 1))


@njit(nogil=True, cache=True)
def best_sums(binned: np.ndarray, stakes: np.ndarray, is_category: np.ndarray) -> np.ndarray:
    """For each column, the most that a condition on it collects of the stakes."""
    histogram = np.zeros((len(is_category), WIDTH), np.float32)
    for place in range(len(binned)):
        bins, stake = binned[place], stakes[place]
        for column in range(len(bins)):
            histogram[column, bins[column]] += stake
    best = np.zeros(len(histogram))
    for column in range(len(histogram)):
        running = lowest = highest = positive = 0.0
        for bin in range(MISSING + 1, WIDTH):
            running += histogram[column, bin]
            lowest, highest = min(lowest, running), max(highest, running)
            positive += max(histogram[column, bin], 0.0)
        known = positive if is_category[column] else max(highest, running - lowest)
        best[column] = known + max(histogram[column, MISSING], 0.0)
    return best


@njit(nogil=True, cache=True)
def gather(binned: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`binned[rows][:, columns]`, in one pass."""
    part = np.empty((len(rows), len(columns)), np.uint8)
    for place in range(len(rows)):
        bins = binned[rows[place]]
        for index in range(len(columns)):
            part[place, index] = bins[np.uintp(columns[index])]
    return part
