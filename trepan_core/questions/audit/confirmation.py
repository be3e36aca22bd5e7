"""Which rules the held-out rows bear out."""

from functools import reduce

import numpy as np
from scipy.special import gammaln

LEVEL = 0.05
"""The chance that an audit of pure noise reports anything, at most."""


def chance_of(
    is_inside: np.ndarray, is_case: np.ndarray, strata: np.ndarray, design_effect: float = 1
) -> float:
    """That so many cases or more fall inside by luck: Fisher's exact test, with each stratum kept apart."""
    n_inside, chances = 0, [np.ones(1)]
    for stratum in np.unique(strata[is_inside]):
        own = strata == stratum
        cells = np.bincount(2 * is_inside[own] + is_case[own], minlength=4)
        neither, outside, spared, inside = np.rint(cells / design_effect).astype(int).tolist()
        n_inside += inside
        chances.append(_hypergeometric(inside + outside, neither + spared, inside + spared))
    return float(reduce(np.convolve, chances)[n_inside:].sum())


def confirmed(chances: np.ndarray, promises: np.ndarray) -> list[int]:
    """The positions of those that stand after allowing for how many were tried.

    This is Holm's method, with the level shared out by how well each did in the search.
    """
    order = np.argsort(chances / promises, kind="stable")
    shares = promises[order] / promises[order][::-1].cumsum()[::-1]
    return sorted(order[np.logical_and.accumulate(chances[order] <= LEVEL * shares)].tolist())


def _hypergeometric(n_cases: int, n_others: int, n_drawn: int) -> np.ndarray:
    """The chance of drawing 0, 1, 2, … cases."""
    cases = np.arange(min(n_cases, n_drawn) + 1)
    counts = cases, n_cases - cases, n_drawn - cases, n_others - n_drawn + cases
    logs = -gammaln(np.array(counts) + 1.0).sum(axis=0)
    return (chances := np.exp(logs - logs.max())) / chances.sum()
