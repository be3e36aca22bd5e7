"""The best condition, given what the rows in each bin would gain by meeting it. Trees and lists share it."""

from typing import Any

import numpy as np
from numba import njit

from trepan_core.binning.bins import FIRST_NAMED, KNOWN_BINS, MISSING, WIDTH
from trepan_core.growth.search.compatibility import FREE, FULL, NO_BITS, may_join

ANY_NUMBER: Any = np.int64(WIDTH)


@njit(nogil=True, cache=True)
def best_condition(
    histogram: np.ndarray,
    taken: np.ndarray,
    is_counting: bool,
    price: float,
    most_categories: int,
    sizes: np.ndarray,
    is_category: np.ndarray,
    surcharges: np.ndarray,
) -> tuple[float, int, int]:
    """Its sum less the price of further items, its column and its bits; column -1 if there is none."""
    best, best_column, best_bits = -np.inf, -1, 0
    for column in range(len(sizes)):
        size, sums = sizes[column], histogram[column]
        if size == 0 or taken[column] == FULL:
            continue
        # Each sum of this column is held against the best so far plus its surcharge.
        best += price * surcharges[column]
        # "or missing" must pay for its words too.
        missing = max(sums[MISSING] - price / 2, 0.0)
        missing_bit = int(missing > 0) << MISSING
        known, occupied = 0.0, NO_BITS
        for bin in range(1, size):
            known += sums[bin]
            occupied |= (sums[bin] != 0) << bin
        if sums[MISSING] != 0 and taken[column] == FREE:
            gain, bits = (float(sums[MISSING]), 1 << MISSING) if sums[MISSING] > 0 else (known, KNOWN_BINS)
            if gain > best:
                best, best_column, best_bits = gain, column, bits

        if is_category[column]:
            for sign in 1.0, -1.0:
                gain, named = _best_categories(sums[:size], sign, price, most_categories)
                gain, bits = (gain, named) if sign > 0 else (known + gain, KNOWN_BINS ^ named)
                if named and gain + missing > best:
                    best, best_column, best_bits = gain + missing, column, bits | missing_bit
            continue
        below = 0.0
        for bin in range(1, size - 1):
            below += sums[bin]
            if max(below, known - below) + missing > best:
                low = (2 << bin) - 2
                for gain, bits in (below, low), (known - below, KNOWN_BINS ^ low):
                    if gain + missing > best and may_join(bits, taken[column], occupied, is_counting):
                        best, best_column, best_bits = gain + missing, column, bits | missing_bit
        best -= price * surcharges[column]
    return best, best_column, best_bits


@njit(nogil=True, cache=True)
def _best_categories(sums: np.ndarray, sign: float, price: float, most: int) -> tuple[float, int]:
    """Those that pay for being named, to be let in (sign 1) or kept out (-1), with what they gain."""
    gain, named, count = price, NO_BITS, 0
    for bin in range(FIRST_NAMED, len(sums)):
        if sign * sums[bin] > price:
            gain, named, count = gain + sign * sums[bin] - price, named | 1 << bin, count + 1
    for _ in range(count - most):
        least = -1
        for bin in range(FIRST_NAMED, len(sums)):
            if named >> bin & 1 and (least < 0 or sign * sums[bin] < sign * sums[least]):
                least = bin
        gain, named = gain - sign * sums[least] + price, named ^ 1 << least
    return gain, named
