"""Thresholds that a person can read. They are rounded before the search, so what is printed is tested."""

from itertools import pairwise
from math import floor, log10

import numpy as np

from trepan_core.binning.date_thresholds import ends_between, finer_ends
from trepan_core.tables.coding import ColumnCoding

# A rare class often lives in a tail, beyond the outermost of the even quantiles.
_TAILS = np.array([0.002, 0.006, 0.994, 0.998])


def readable_thresholds(
    coding: ColumnCoding, values: np.ndarray, most: int, stakes: np.ndarray | None = None
) -> np.ndarray:
    """At most `most` round numbers that cut a column into bins of about equal weight.

    A row weighs 1, plus its entry in `stakes`.
    """
    column = coding.column
    if coding.levels is not None and len(coding.levels) <= most + 1:
        if column.dates:
            return ends_between(coding.levels)
        return np.array(
            [_between(low, high, column.decimals) for low, high in pairwise(coding.levels.tolist())]
        )
    if column.decimals is not None and (column.high - column.low) * 10**column.decimals <= most:
        return np.unique(np.arange(column.low, column.high, 0.1**column.decimals).round(column.decimals))

    is_known = ~np.isnan(values)
    if stakes is None:
        levels, counts = np.unique(values[is_known], return_counts=True)
    else:
        levels, places = np.unique(values[is_known], return_inverse=True)
        counts = np.bincount(places, 1 + stakes[is_known])
    # A point mass, such as many zeros, needs one bin and not its share of them.
    mass = np.minimum(counts, max(1, 2 * counts.sum() // most)).cumsum()
    shares = np.sort([*np.linspace(0, 1, most - len(_TAILS)), *_TAILS])
    if column.dates:
        return ends_between(levels[np.unique(np.searchsorted(mass, shares * mass[-1]))])
    points = np.unique(np.interp(shares * mass[-1], mass, levels))
    gaps = np.diff(points)
    rounded = [
        round(point, _digits(gap, column.decimals))
        for point, gap in zip(
            points[:-1].tolist(), np.maximum(gaps, np.roll(gaps, 1).clip(max=3 * gaps)), strict=True
        )
    ]
    thresholds = np.unique(rounded) + 0.0  # never -0
    return thresholds[(column.low <= thresholds) & (thresholds < column.high)]


def finer_thresholds(coding: ColumnCoding, low: float, high: float) -> list[np.ndarray]:
    """The readable numbers strictly between two thresholds: one array for each precision, coarsest first."""
    column = coding.column
    if (coding.levels is not None and len(coding.levels) <= 2) or high <= low:
        return []
    if column.dates and coding.levels is not None:
        return finer_ends(coding.levels, low, high)
    finest = max(
        _digits((high - low) / 4, column.decimals), _digits((column.high - column.low) / 100, column.decimals)
    )
    grids = []
    for digits in range(_digits(high - low, column.decimals) - 1, finest + 1):
        steps = range(floor(low * 10.0**digits), floor(high * 10.0**digits) + 1)
        grid = np.array([float(f"{step}e{-digits}") for step in steps])
        grids.append(grid[(low < grid) & (grid < high)])
    return [grid for grid in grids if len(grid)]


def _digits(gap: float, recorded: int | None) -> int:
    """The decimals that tell apart numbers a gap apart, but no more than the column records."""
    digits = -floor(log10(gap))
    return digits if recorded is None else min(digits, recorded)


def _between(low: float, high: float, recorded: int | None) -> float:
    """A threshold that parts two neighbouring levels."""
    if recorded is not None and float(f"{low:.4g}") == low:
        return low
    middle = round((low + high) / 2, _digits((high - low) / 2, recorded)) + 0.0
    return middle if low <= middle < high else low
