"""Which conditions may stand together in one test."""

import numpy as np
from numba import njit

from trepan_core.tables.bins import KNOWN_BINS

FREE, FULL = 0, -1


@njit(nogil=True, cache=True)
def taken_columns(masks: np.ndarray, skipped: int, is_category: np.ndarray) -> np.ndarray:
    """For each column: FREE, FULL, or the bits of the one condition that it has in the test."""
    taken = np.zeros(len(is_category), np.int64)
    for index in range(len(masks)):
        column, bits = masks[index, 0], masks[index, 1]
        if index != skipped:
            taken[column] = FULL if is_category[column] or taken[column] != FREE else bits
    return taken


@njit(nogil=True, cache=True)
def may_join(bits: int, taken: int) -> bool:
    """A number may have a second condition that bounds it from the other side, and is not the first negated."""
    differing = (bits ^ taken) & KNOWN_BINS
    return taken == FREE or (differing >> 1 & 1 == 1 and differing != KNOWN_BINS)
