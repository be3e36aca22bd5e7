"""Thresholds on dates. Each is the last second of a day, an hour or a minute, and is printed as that."""

import numpy as np

from trepan_core.tables.dates import DAY, HOUR, MINUTE

_PERIODS = np.array([DAY, HOUR, MINUTE, 1])
# A date such as 9999-12-31, for "never", leaves millions of days in the last bin.
_MOST_STEPS = 10_000


def ends_between(levels: np.ndarray) -> np.ndarray:
    """For each of the sorted dates but the last, the end of its longest period that leaves out the next."""
    ends = (levels[:-1, None] // _PERIODS + 1) * _PERIODS - 1
    return ends[np.arange(len(ends)), (ends < levels[1:, None]).argmax(axis=1)]


def finer_ends(levels: np.ndarray, low: float, high: float) -> list[np.ndarray]:
    """The ends strictly between two thresholds: one array for each period, the longest first."""
    grids = []
    for period in _PERIODS.tolist():
        if (high - low) / period > _MOST_STEPS:
            break
        grid = np.arange((low + 1) // period + 1, high // period + 1) * period - 1
        grids.append(grid)
        if len(grid) >= 4 or not (levels % period).any():
            break
    return [grid for grid in grids if len(grid)]
