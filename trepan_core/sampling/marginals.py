"""The distribution of one column, or one one-hot group, as a few states that no condition can divide."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from trepan_core.sampling.evidence import Evidence

_GRID = 1024


@dataclass(frozen=True)
class Frequencies:
    """A state is a value, or a group's pattern, that occurs in the real rows."""

    columns: list[int]
    chances: np.ndarray
    bins: np.ndarray
    patterns: np.ndarray

    def values(self, states: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.patterns[states]


@dataclass(frozen=True)
class KernelDensity:
    """A state is a bin. Within it, a value is drawn by inverting the distribution function."""

    columns: list[int]
    chances: np.ndarray
    bins: np.ndarray
    grid: np.ndarray
    cumulative: np.ndarray
    """The distribution function on the grid."""
    borders: np.ndarray
    """The distribution function at the ends of the bins."""
    lows: np.ndarray
    highs: np.ndarray
    decimals: int | None

    def values(self, states: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        shares = self.borders[states] - rng.random(len(states)) * np.diff(self.borders, prepend=0)[states]
        values = np.interp(shares, self.cumulative, self.grid)
        if self.decimals is not None:
            values = values.round(self.decimals)
        return values.clip(self.lows[states], self.highs[states])[:, None]


Marginal = Frequencies | KernelDensity


def fit_marginal(evidence: Evidence, columns: list[int], rows: np.ndarray) -> Marginal:
    values = evidence.values[rows[:, None], columns]
    if evidence.coding.columns[columns[0]].levels is None and not np.isnan(values).all():
        return _kernel_density(evidence, columns[0], values[:, 0])
    keys = (
        values[:, 0] if len(columns) == 1 else (values > values.min(axis=0)) @ np.arange(1, len(columns) + 1)
    )
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    return Frequencies(
        columns, counts / len(rows), evidence.binned[rows[first, None], columns], values[first]
    )


def _kernel_density(evidence: Evidence, index: int, values: np.ndarray) -> KernelDensity:
    """Gaussian kernels 1/√n of the column's range wide, truncated to that range."""
    column = evidence.coding.columns[index].column
    known = values[~np.isnan(values)]
    unit = 0.0 if column.decimals is None else 10.0**-column.decimals
    grid = np.linspace(column.low - unit / 2, column.high + unit / 2, _GRID + 1)
    counts = np.histogram(known, grid)[0].astype(float)
    density = gaussian_filter1d(counts, _GRID / np.sqrt(len(known)), mode="constant")
    cumulative = np.append(0, density.cumsum())
    cumulative /= cumulative[-1]

    thresholds = evidence.bins.thresholds[index]
    thresholds = thresholds[np.isfinite(thresholds)]
    # Values are rounded as the column is recorded, so a bin reaches half a unit past its threshold.
    borders = np.concatenate([[0], np.interp(thresholds + unit / 2, grid, cumulative), [1]])
    chances = np.append(len(values) - len(known), np.diff(borders).clip(0) * len(known)) / len(values)
    above = thresholds if column.decimals is None else (thresholds + unit).round(column.decimals)
    above = np.maximum(above, np.nextafter(thresholds, np.inf))
    lows = np.concatenate([[np.nan, column.low], above])
    highs = np.concatenate([[np.nan], thresholds, [column.high]])
    bins = np.arange(len(chances))[:, None]
    return KernelDensity([index], chances, bins, grid, cumulative, borders, lows, highs, column.decimals)
