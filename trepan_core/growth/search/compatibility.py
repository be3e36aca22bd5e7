"""Which conditions may stand together in one test, so that none is padding or reads as a slip.

A column stands once, but a number may have two bounds: facing each other in an "all of" or an "any of", or
facing one way in a test that counts, if the layout lets it grade.
"""

from typing import Any

import numpy as np
from numba import njit

from trepan_core.binning.bins import KNOWN_BINS

FREE, FULL = 0, -1
NO_BITS: Any = np.int64(0)
"""Given a plain 0, numba would compile a second copy of each kernel that it is passed to."""


@njit(nogil=True, cache=True)
def taken_columns(masks: np.ndarray, skipped: int, is_category: np.ndarray, may_repeat: bool) -> np.ndarray:
    """For each column: FREE, FULL, or the bits of the one bound that it has in the test."""
    taken = np.zeros(len(is_category), np.int64)
    for index in range(len(masks)):
        if index != skipped:
            column, bits = masks[index, 0], masks[index, 1]
            is_bound = not is_category[column] and 0 < bits & KNOWN_BINS < KNOWN_BINS
            taken[column] = bits if may_repeat and is_bound and taken[column] == FREE else FULL
    return taken


@njit(nogil=True, cache=True)
def may_stay(masks: np.ndarray, skipped: int, is_counting: bool) -> bool:
    """Whether any two bounds on a column suit a test of this kind."""
    for first in range(len(masks)):
        for second in range(first):
            is_pair = masks[first, 0] == masks[second, 0] and skipped != first and skipped != second
            if is_pair and _face_one_way(masks[first, 1], masks[second, 1]) != is_counting:
                return False
    return True


@njit(nogil=True, cache=True)
def may_join(bits: int, taken: int, occupied: int, is_counting: bool) -> bool:
    """Two bounds must also have an eighth of the bins between them."""
    if taken == FREE:
        return True
    known = occupied & KNOWN_BINS
    differing, n_bins = bit_count((bits ^ taken) & known), bit_count(known)
    is_apart = 8 * min(differing, n_bins - differing) >= max(n_bins, 1)
    return is_apart and _face_one_way(bits, taken) == is_counting


@njit(nogil=True, cache=True)
def _face_one_way(bits: int, other: int) -> bool:
    return (bits ^ other) >> 1 & 1 == 0


@njit(nogil=True, cache=True)
def bit_count(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count
