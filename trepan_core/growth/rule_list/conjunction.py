"""The search for one rule's conditions: steepest ascent on Σ stake × [row meets them all] − price × items."""

import numpy as np
from numba import njit

from trepan_core.binning.bins import KNOWN_BINS, OTHER, WIDTH
from trepan_core.growth.search.ascent import thin
from trepan_core.growth.search.compatibility import bit_count, taken_columns
from trepan_core.growth.search.condition import best_condition

MOST_CATEGORIES = 3
_NOTHING = 1e-9


@njit(nogil=True, cache=True)
def best_conjunction(
    binned: np.ndarray,
    stakes: np.ndarray,
    masks: np.ndarray,
    n: int,
    price: float,
    tilts: np.ndarray,
    most_rows: np.ndarray,
    offset: float,
    sizes: np.ndarray,
    is_category: np.ndarray,
    surcharges: np.ndarray,
) -> int:
    """Improve the first n `masks` in place, using any of the others, and return the new n.

    It climbs once for each tilt, by which the gains are multiplied. One condition seldom pays on its own, so
    a new rule must first be led to cover too much.
    """
    for turn in range(len(tilts)):
        rows, weights, count = np.empty(len(stakes) + 1, np.intp), np.empty(len(stakes)), 0
        for row in range(len(stakes)):
            rows[count], weights[row] = row, max(stakes[row] * tilts[turn], -stakes[row])
            count += stakes[row] != 0
        rows, weights = thin(rows[:count], weights, most_rows[turn], offset)
        for place in range(len(rows)):
            weights[place] = weights[place] if stakes[rows[place]] > 0 else -weights[place]
        n = _climb(binned, rows, weights, masks, n, price, sizes, is_category, surcharges)
    return n


@njit(nogil=True, cache=True)
def _climb(
    binned: np.ndarray,
    rows: np.ndarray,
    stakes: np.ndarray,
    masks: np.ndarray,
    n: int,
    price: float,
    sizes: np.ndarray,
    is_category: np.ndarray,
    surcharges: np.ndarray,
) -> int:
    most = len(masks)
    histograms, totals = np.empty((most + 1, len(sizes), WIDTH), np.float32), np.empty(most + 1)
    for _ in range(2 * most + 1):
        _fill(histograms[: n + 1], totals, binned, rows, stakes, masks[:n])
        best, best_slot, best_column, best_bits = _NOTHING if n else -np.inf, -1, 0, 0
        for slot in range(min(n + 1, most)):
            own = masks[slot, 0]
            freed = price * (_items(masks[slot, 1], is_category[own]) + surcharges[own]) if slot < n else 0.0
            if slot < n and n > 1 and totals[slot] - totals[n] + freed > best:
                best, best_slot, best_bits = totals[slot] - totals[n] + freed, slot, 0
            taken = taken_columns(masks[:n], slot, is_category, True)
            gain, column, bits = best_condition(
                histograms[slot], taken, False, price, MOST_CATEGORIES, sizes, is_category, surcharges
            )
            is_new = slot == n or column != masks[slot, 0] or bits != masks[slot, 1]
            if column >= 0 and is_new and gain - price - totals[n] + freed > best:
                best, best_slot, best_column, best_bits = gain - price - totals[n] + freed, slot, column, bits
        if best_slot < 0:
            break
        if best_bits:
            n += best_slot == n
        else:
            n -= 1
            best_column, best_bits = masks[n, 0], masks[n, 1]
        masks[best_slot, 0], masks[best_slot, 1] = best_column, best_bits
    return n


@njit(nogil=True, cache=True)
def _fill(
    histograms: np.ndarray,
    totals: np.ndarray,
    binned: np.ndarray,
    rows: np.ndarray,
    stakes: np.ndarray,
    masks: np.ndarray,
) -> None:
    """For each condition, the stakes of the rows that meet all the others; last, of those that meet all."""
    n, n_columns = len(masks), binned.shape[1]
    cells, size = histograms.reshape(-1), n_columns * WIDTH
    cells[:], totals[:] = 0, 0
    near, slots, count = np.empty(len(rows) + 1, np.uintp), np.empty(len(rows) + 1, np.uintp), 0
    for place in range(len(rows)):
        bins, n_failed, slot = binned[rows[place]], 0, n
        for index in range(n):
            fails = ~masks[index, 1] >> bins[np.uintp(masks[index, 0])] & 1
            n_failed, slot = n_failed + fails, slot - fails * (n - index)
        near[count], slots[count] = place, slot
        count += n_failed <= 1
    for index in range(count):
        bins, stake, start = (
            binned[rows[near[index]]],
            np.float32(stakes[near[index]]),
            slots[index] * np.uintp(size),
        )
        totals[slots[index]] += stake
        for column in range(n_columns):
            cells[start + np.uintp(column * WIDTH + bins[column])] += stake
    for slot in range(n):
        totals[slot] += totals[n]
        own, common = cells[slot * size : (slot + 1) * size], cells[n * size :]
        for cell in range(size):
            own[cell] += common[cell]


@njit(nogil=True, cache=True)
def _items(bits: int, is_category: bool) -> int:
    return max(1, bit_count((~bits if bits >> OTHER & 1 else bits) & KNOWN_BINS)) if is_category else 1
