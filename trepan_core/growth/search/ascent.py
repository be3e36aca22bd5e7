"""The refined method's one search for a test: coordinate ascent on Σ preference × [row passes] − price."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numba import njit

from trepan_core.binning.bins import WIDTH, Layout
from trepan_core.binning.masks import Mask, MaskTest
from trepan_core.growth.search.compatibility import may_stay, taken_columns
from trepan_core.growth.search.condition import ANY_NUMBER, best_condition
from trepan_core.growth.search.items import COUNTING
from trepan_core.growth.search.shortlist import gather, shortlist

HARD, SOFT = 0.5, 1.0
_PASSES = 3
_REACH = 32
"""A ramp is indexed by (conditions met − m) + _REACH."""


def ascend(
    test: MaskTest,
    binned: np.ndarray,
    rows: np.ndarray,
    preferences: np.ndarray,
    layout: Layout,
    most: int,
    price: float,
    softness: Sequence[float],
) -> MaskTest:
    """Improve a test for rows that each prefer the yes side (> 0) or the no side (< 0).

    The step at m is first softened to a ramp, that many conditions wide on each side. Near misses then count
    for something, which carries the search out of local optima.
    """
    stakes = preferences.astype(np.float32)
    columns = shortlist(test, binned, rows, stakes, layout)
    masks = np.zeros((max(most, test.n) + 1, 2), np.int64)
    masks[: test.n] = test.as_array()
    masks[: test.n, 0] = np.searchsorted(columns, masks[: test.n, 0])
    bins, ramps = gather(binned, rows, columns), _ramps(tuple(softness))
    m, n = climb(bins, stakes, masks, test.m, test.n, most, price, ramps, *layout.take(columns))
    return MaskTest(m, tuple(Mask(int(columns[place]), bits) for place, bits in masks[:n].tolist()))


@cache
def _ramps(softness: tuple[float, ...]) -> np.ndarray:
    margins = np.arange(-_REACH, _REACH + 1) + 0.5
    return np.array([(0.5 + margins / (2 * width)).clip(0, 1) for width in softness], np.float32)


@njit(nogil=True, cache=True)
def thin(rows: np.ndarray, weights: np.ndarray, most: int, offset: float) -> tuple[np.ndarray, np.ndarray]:
    """About `most` of the rows, heavy ones for certain, reweighted to stand for all of them."""
    kept, kept_weights = np.empty(len(rows), np.intp), np.empty(len(rows))
    least = 0.0
    if len(rows) > most:
        for row in rows:
            least += weights[row] / most
    count, due = 0, offset * least
    for row in rows:
        due += min(weights[row], least)
        chosen = due >= least
        kept[count], kept_weights[count] = row, max(weights[row], least)
        due -= chosen * least
        count += chosen
    return kept[:count], kept_weights[:count]


@njit(nogil=True, cache=True)
def climb(
    binned: np.ndarray,
    preferences: np.ndarray,
    masks: np.ndarray,
    m: int,
    n: int,
    most: int,
    price: float,
    ramps: np.ndarray,
    sizes: np.ndarray,
    is_category: np.ndarray,
    surcharges: np.ndarray,
    may_grade: bool,
) -> tuple[int, int]:
    """Replace, drop or add one condition at a time in the first n `masks`, and return the new m and n."""
    held = np.zeros((len(masks), len(binned)), np.int8)
    met = np.zeros(len(binned), np.int8)
    for slot in range(n):
        _set_slot(held[slot], met, binned, masks[slot, 0], masks[slot, 1])
    histogram = np.empty((len(sizes), WIDTH), np.float32)

    for ramp in ramps:
        slot = unchanged = 0
        for _ in range(_PASSES * (most + 1)):
            n_slots = n + (n < most)
            if unchanged >= n_slots:
                break
            slot %= n_slots
            others = n - (slot < n)
            # What the form of the test costs, if it counts and if not.
            counting = COUNTING * price if may_stay(masks[:n], slot, True) else np.inf
            plain = 0.0 if may_stay(masks[:n], slot, False) else np.inf
            best, best_m, best_column, best_bits = -np.inf, m, masks[slot, 0], masks[slot, 1]
            for trial_m in range(m - (slot < n), m + 1 + (slot == n)):
                credit = ramp[_REACH - trial_m :]
                without = _total(preferences, met, held[slot], credit)
                dropped = without - (counting if 1 < trial_m < others else plain)
                if 1 <= trial_m <= others and dropped > best:
                    best, best_m, best_column, best_bits = dropped, trial_m, 0, 0
                if m <= trial_m <= others + 1:
                    is_counting = 1 < trial_m <= others
                    taken = taken_columns(masks[:n], slot, is_category, may_grade or not is_counting)
                    _fill(histogram, binned, preferences, met, held[slot], credit)
                    gain, column, bits = best_condition(
                        histogram, taken, is_counting, price, ANY_NUMBER, sizes, is_category, surcharges
                    )
                    value = without + gain - price - (counting if is_counting else plain)
                    if column >= 0 and value > best:
                        best, best_m, best_column, best_bits = value, trial_m, column, bits

            if best_m == m and best_column == masks[slot, 0] and best_bits == masks[slot, 1]:
                unchanged += 1
            else:
                m, unchanged = best_m, 0
                n = others + (best_bits != 0)
                if not best_bits:
                    best_column, best_bits = masks[n, 0], masks[n, 1]
                    masks[n, 0] = masks[n, 1] = 0
                    _set_slot(held[n], met, binned, masks[n, 0], masks[n, 1])
                if slot < n:
                    masks[slot, 0], masks[slot, 1] = best_column, best_bits
                    _set_slot(held[slot], met, binned, best_column, best_bits)
            slot += 1
    return m, n


@njit(nogil=True, cache=True)
def _set_slot(held: np.ndarray, met: np.ndarray, binned: np.ndarray, column: int, bits: int) -> None:
    for place in range(len(binned)):
        holds = bits >> binned[place, np.uintp(column)] & 1
        met[place] += holds - held[place]
        held[place] = holds


@njit(nogil=True, cache=True, fastmath=True)
def _total(preferences: np.ndarray, met: np.ndarray, held: np.ndarray, credit: np.ndarray) -> float:
    """The objective with one condition taken out."""
    total = 0.0
    for place in range(len(met)):
        total += preferences[place] * credit[np.uint8(met[place] - held[place])]
    return total


@njit(nogil=True, cache=True)
def _fill(
    histogram: np.ndarray,
    binned: np.ndarray,
    preferences: np.ndarray,
    met: np.ndarray,
    held: np.ndarray,
    credit: np.ndarray,
) -> None:
    """What the rows in each bin of each column would add to that objective by meeting one more condition."""
    movers, stakes = np.empty(len(binned) + 1, np.uintp), np.empty(len(binned) + 1, np.float32)
    count = 0
    for place in range(len(binned)):
        others = np.uint8(met[place] - held[place])
        slope = credit[others + 1] - credit[others]
        movers[count], stakes[count] = place, preferences[place] * slope
        count += slope > 0
    cells = histogram.reshape(-1)
    cells[:] = 0
    for place in range(count):
        bins, stake = binned[movers[place]], stakes[place]
        for column in range(len(bins)):
            cells[np.uintp(column * WIDTH + bins[column])] += stake
