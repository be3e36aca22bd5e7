"""Which conditions may stand together in one test: at most two on a column, and those clearly different."""

from typing import Any

import numpy as np
from numba import njit

from trepan_core.binning.bins import KNOWN_BINS

FREE, FULL = 0, -1
NO_BITS: Any = np.int64(0)
"""Given a plain 0, numba would compile a second copy of each kernel that it is passed to."""


@njit(nogil=True, cache=True)
def taken_columns(masks: np.ndarray, skipped: int, n_columns: int) -> np.ndarray:
    """For each column: FREE, FULL, or the bits of the one condition that it has in the test."""
    taken = np.zeros(n_columns, np.int64)
    for index in range(len(masks)):
        if index != skipped:
            column = masks[index, 0]
            taken[column] = masks[index, 1] if taken[column] == FREE else FULL
    return taken


@njit(nogil=True, cache=True)
def may_join(bits: int, taken: int, occupied: int) -> bool:
    """Whether an eighth of the bins part a condition from the column's other one, and from its negation.

    Two bounds on a column make a range or a graded score. Two that nearly coincide would read as a mistake.
    """
    if taken == FREE:
        return True
    known = occupied & KNOWN_BINS
    differing, n_bins = _bit_count((bits ^ taken) & known), _bit_count(known)
    return 8 * min(differing, n_bins - differing) >= max(n_bins, 1)


@njit(nogil=True, cache=True)
def _bit_count(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count
