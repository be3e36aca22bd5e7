"""The straight line in two number columns that best parts the rows with a positive stake from the rest."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba import njit

from trepan_core.growth.search.shortlist import centred

_COARSE, _FINE, _TRIED = 128, 2_048, 5
_TURNS = np.tan(np.radians([-24, -14, -8, -4, 0, 4, 8, 14, 24]))
_PLAIN_ENOUGH = 0.85
"""The share of the best line's gain that a ratio, a difference or a sum must keep to be taken instead."""


class Line(NamedTuple):
    """`own − factor × other` is held against a threshold, or for a ratio against 0."""

    own: int
    other: int
    factor: float
    is_ratio: bool
    gain: float
    """Over the best condition on one column."""


class Plane:
    """Some rows' values in some columns. Least squares picks the likely pairs, and a scan turns each line."""

    def __init__(self, columns: np.ndarray, values: np.ndarray, weights: np.ndarray) -> None:
        self._columns, self._values = columns.tolist(), np.ascontiguousarray(values.T)
        weights = np.where(np.isnan(self._values), 0, weights)
        weights /= weights.sum(axis=1, keepdims=True).clip(1e-300)
        known = np.nan_to_num(self._values)
        deviations = (known - (known * weights).sum(axis=1, keepdims=True)) * (weights > 0)
        self._spreads = np.sqrt((deviations**2 * weights).sum(axis=1)).clip(1e-100)
        self._scores = deviations / self._spreads[:, None]
        # Rounded, so that no BLAS or number of threads changes the tree.
        self._covariance = ((self._scores * weights) @ self._scores.T).round(5)

    def lines(self, among: np.ndarray, stakes: np.ndarray, alone: float) -> Iterator[Line]:
        """Of the `stakes` of the rows `among`, the best condition on one column collects `alone`."""
        if not (stakes.min(initial=0) < 0 < stakes.max(initial=0)):
            return
        for own, other, factors in self._likeliest(among, stakes):
            line = _best_line(self._values[own][among], self._values[other][among], factors, stakes, alone)
            if line:
                yield Line(self._columns[own], self._columns[other], *line)

    def _likeliest(self, among: np.ndarray, stakes: np.ndarray) -> Iterator[tuple[int, int, np.ndarray]]:
        """Each pair with the factors to try."""
        weights, covariance = np.zeros(len(among)), self._covariance
        weights[among] = centred(stakes)
        pulls, variances = np.einsum("cr,r->c", self._scores, weights), np.diag(covariance)
        slopes = (variances * pulls[:, None] - covariance * pulls) / (
            np.outer(variances, variances) - covariance**2 + 1e-6
        )
        fits = np.triu(slopes * pulls[:, None] + slopes.T * pulls, 1)
        for place in np.argsort(-fits, axis=None, kind="stable")[:_TRIED].tolist():
            a, b = divmod(place, len(fits))
            along, across = slopes[a, b] - _TURNS * slopes[b, a], slopes[b, a] + _TURNS * slopes[a, b]
            if fits[a, b] > 0 and along.all() and across.all():
                factors = -across / along * self._spreads[a] / self._spreads[b]
                # A factor reads best between 0.1 and 1, or else above 10.
                size = abs(factors[len(factors) // 2])
                yield (b, a, 1 / factors) if size < 0.1 or 1 < size <= 10 else (a, b, factors)


def _best_line(
    own: np.ndarray, other: np.ndarray, factors: np.ndarray, stakes: np.ndarray, alone: float
) -> tuple[float, bool, float] | None:
    """Its factor, whether it is a ratio, and its gain."""
    factors = np.append(_two_digits(factors), np.sign(factors[len(factors) // 2]))
    gains = best_cuts(own, other, factors, stakes, _COARSE) - alone
    if gains.max() <= 0:
        return None
    # A line must not win only because one column's bins are coarse.
    finer = max(best_cuts(one, one, np.zeros(1), stakes, _FINE)[0] for one in (own, other))
    gains, alone = gains - max(finer - alone, 0), max(finer, alone)
    if gains.max() <= 0:
        return None
    general, plain = (
        (float(factors[gains.argmax()]), False, gains.max()),
        [(float(factors[-1]), False, gains[-1])],
    )
    if general[0] > 0 and len(ratios := _two_digits(_ratios_near(own, other, stakes))):
        ratio_gains = zero_cuts(own, other, ratios, stakes) - alone
        plain.append((float(ratios[ratio_gains.argmax()]), True, ratio_gains.max()))
    best = max(plain, key=lambda line: line[2])
    return best if best[2] >= _PLAIN_ENOUGH * general[2] else general


def sharpened(own: np.ndarray, other: np.ndarray, factor: float, stakes: np.ndarray) -> tuple[float, float]:
    """The best factor of two digits near this one, and the roundest threshold that is as good as any."""
    if abs(factor) != 1:
        factors = np.unique([*_two_digits(factor * np.linspace(0.88, 1.12, 25)), factor])
        factors = np.array(sorted(factors.tolist(), key=lambda one: float(f"{one:.1g}") != one))
        factor = float(factors[best_cuts(own, other, factors, stakes, _FINE).round(12).argmax()])
    is_known = ~np.isnan(own + other)
    levels, places = np.unique((own - factor * other)[is_known].astype(np.float32), return_inverse=True)
    below = np.bincount(places, stakes[is_known]).cumsum()
    at = int(np.maximum(below, below[-1] - below).argmax())
    low, high = (float(f"{level:.6g}") for level in levels[[at, min(at + 1, len(levels) - 1)]])
    roundings = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 5))
    return factor, 0.0 if low <= 0 < high else next((one for one in roundings if low <= one < high), low)


def _ratios_near(own: np.ndarray, other: np.ndarray, stakes: np.ndarray) -> np.ndarray:
    """The best ratio is where the stakes' running sum is at its highest or lowest."""
    is_usable = (own > 0) & (other > 0)
    ratios = own[is_usable] / other[is_usable]
    order = np.argsort(ratios)
    sums = stakes[is_usable][order].cumsum()
    return (
        np.outer(ratios[order[[sums.argmin(), sums.argmax()]]], [0.985, 1, 1.015]).ravel()
        if len(sums)
        else ratios
    )


def _two_digits(factors: np.ndarray) -> np.ndarray:
    return np.array([float(f"{factor:.2g}") for factor in factors.tolist()])


@njit(nogil=True, cache=True)
def best_cuts(
    own: np.ndarray, other: np.ndarray, factors: np.ndarray, stakes: np.ndarray, n_bins: int
) -> np.ndarray:
    """For each factor, the most that one side of a threshold collects of the stakes."""
    gains = np.zeros(len(factors))
    for at in range(len(factors)):
        differences = own - factors[at] * other
        count, total, squares = 0, 0.0, 0.0
        for one in differences:
            if one == one:
                count, total, squares = count + 1, total + one, squares + one * one
        mean = total / max(count, 1)
        scale = n_bins / 6 / np.sqrt(max(squares / max(count, 1) - mean * mean, 1e-300))
        sums = np.zeros(n_bins)
        for row in range(len(stakes)):
            if differences[row] == differences[row]:
                sums[int(min(max((differences[row] - mean) * scale + n_bins / 2, 0), n_bins - 1))] += stakes[
                    row
                ]
        whole, below = sums.sum(), 0.0
        for one in sums:
            below += one
            gains[at] = max(gains[at], below, whole - below)
    return gains


@njit(nogil=True, cache=True)
def zero_cuts(own: np.ndarray, other: np.ndarray, factors: np.ndarray, stakes: np.ndarray) -> np.ndarray:
    """The same with the threshold at 0."""
    gains = np.zeros(len(factors))
    for at in range(len(factors)):
        above = below = 0.0
        for row in range(len(stakes)):
            difference = own[row] - factors[at] * other[row]
            above += stakes[row] * (difference > 0)
            below += stakes[row] * (difference <= 0)
        gains[at] = max(above, below)
    return gains
