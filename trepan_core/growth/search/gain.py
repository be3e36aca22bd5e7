"""The gain in purity from a test, and the condition that adds most of it."""

import numpy as np
from numba import njit

from trepan_core.binning.bins import KNOWN_BINS, MISSING, WIDTH, Layout
from trepan_core.binning.masks import Mask, MaskTest
from trepan_core.growth.search.compatibility import FULL, NO_BITS, may_join, may_stay, taken_columns
from trepan_core.growth.search.items import shortest
from trepan_core.targets import Target

_MOST_ORDERINGS = 4
_ROUNDING = 1e-13
EMPTY = MaskTest(0, ())


class SplitSearch:
    """Some rows with their statistics: what a search for a test works on."""

    def __init__(
        self, target: Target, binned: np.ndarray, answers: np.ndarray, rows: np.ndarray, costs: np.ndarray
    ) -> None:
        self.target, self.binned, self.rows = target, binned, rows
        self.statistics = target.statistics(answers[rows], costs)
        self.total = self.statistics.summed()
        self._by_squares = target.criterion == "squared_error"

    def passes(self, test: MaskTest) -> np.ndarray:
        return test.passes(self.binned, self.rows)

    def gain(self, test: MaskTest) -> float:
        """In bits, or in variance."""
        return self._per_row(purity(self.statistics.summed(self.passes(test)), self.total, self._by_squares))

    def extended(self, test: MaskTest, m: int, layout: Layout) -> tuple[float, MaskTest]:
        """The best m-of-(n + 1) test that adds a condition to this one, and its gain; 0 if there is none."""
        met = test.met(self.binned, self.rows) if test.n else np.zeros(len(self.rows), np.int8)
        masks, is_counting = test.as_array(), 1 < m <= test.n
        if not may_stay(masks, -1, is_counting):
            return 0.0, test
        # Only rows one condition short of m can change sides, so one histogram scores every candidate.
        short = met == m - 1
        taken = taken_columns(masks, -1, layout.is_category, layout.may_grade or not is_counting)
        score, column, bits = best_addition(
            self.binned,
            self.rows[short],
            self.statistics.slots[short],
            self.statistics.amounts[short],
            self.statistics.summed(met >= m),
            self.total,
            self._by_squares,
            test.n > 0,
            is_counting,
            taken,
            layout.sizes,
            layout.is_category,
        )
        if column < 0:
            return 0.0, test
        mask = Mask(column, bits)
        mask = shortest(mask, layout, self.binned, self.rows) if layout.is_category[column] else mask
        return self._per_row(score), MaskTest(m, (*test.masks, mask))

    def _per_row(self, score: float) -> float:
        gain = (score - purity(self.total, self.total, self._by_squares)) / self.total.sum()
        return float(gain if self._by_squares else gain / np.log(2))


@njit(nogil=True, cache=True)
def purity(yes: np.ndarray, total: np.ndarray, by_squares: bool) -> float:
    """Minus the impurity left on the two sides, times their mass: entropy in nats, or variance."""
    if by_squares:
        yes_mass = yes[0] + yes[1]
        no_mass = total[0] + total[1] - yes_mass
        return yes[1] ** 2 / max(yes_mass, 1e-15) + (total[1] - yes[1]) ** 2 / max(no_mass, 1e-15)
    score = yes_mass = no_mass = 0.0
    for label in range(len(total)):
        passing, failing = yes[label], total[label] - yes[label]
        score += _x_log_x(passing) + _x_log_x(failing)
        yes_mass += passing
        no_mass += failing
    return score - _x_log_x(yes_mass) - _x_log_x(no_mass)


@njit(nogil=True, cache=True)
def _x_log_x(mass: float) -> float:
    return mass * np.log(mass) if mass > 1e-15 else 0.0


@njit(nogil=True, cache=True)
def best_addition(
    binned: np.ndarray,
    rows: np.ndarray,
    slots: np.ndarray,
    amounts: np.ndarray,
    passing: np.ndarray,
    total: np.ndarray,
    by_squares: bool,
    is_addition: bool,
    is_counting: bool,
    taken: np.ndarray,
    sizes: np.ndarray,
    is_category: np.ndarray,
) -> tuple[float, int, int]:
    """The purity, column and bits of the best condition, if the rows that meet it join those `passing`.

    A first condition is the same split as its negation, so only an addition is tried both ways.
    """
    n_classes = len(total)
    histogram = np.empty((WIDTH, n_classes))
    best, best_column, best_bits = -np.inf, -1, 0
    for column in range(len(sizes)):
        size = sizes[column]
        if size == 0 or taken[column] == FULL:
            continue
        histogram[:size] = 0.0
        occupied = NO_BITS
        for place in range(len(rows)):
            bin = binned[rows[place], column]
            for part in range(slots.shape[1]):
                histogram[bin, slots[place, part]] += amounts[place, part]
            occupied |= 1 << bin
        # With two classes one ordering holds the best set of categories; with more, try a few.
        for label in range(min(n_classes - (n_classes == 2), _MOST_ORDERINGS) if is_category[column] else 1):
            order = _bin_order(histogram, size, label if is_category[column] else -1)
            for backwards in range(1 + is_addition):
                for with_missing in range(1 + (occupied >> MISSING & 1)):
                    score, bits = _best_prefix(
                        histogram,
                        order,
                        backwards,
                        with_missing,
                        occupied,
                        taken[column],
                        is_counting,
                        passing,
                        total,
                        by_squares,
                    )
                    # A number's last bin stands for all the bits beyond it.
                    if bits >> (size - 1) and not is_category[column]:
                        bits |= KNOWN_BINS >> size << size
                    if score > best + _ROUNDING:
                        best, best_column, best_bits = score, column, bits
    return best, best_column, best_bits


@njit(nogil=True, cache=True)
def _best_prefix(
    histogram: np.ndarray,
    order: np.ndarray,
    backwards: int,
    with_missing: int,
    occupied: int,
    taken: int,
    is_counting: bool,
    passing: np.ndarray,
    total: np.ndarray,
    by_squares: bool,
) -> tuple[float, int]:
    """The purity and bits of the best run of bins from one end of the order, with the missing or not."""
    yes, best, best_bits, bits = passing.copy(), -np.inf, 0, NO_BITS
    for step in range(-with_missing, len(order)):
        bin = MISSING if step < 0 else order[len(order) - 1 - step if backwards else step]
        bits |= 1 << bin
        if occupied >> bin & 1 and bits & occupied != occupied:
            for label in range(len(yes)):
                yes[label] += histogram[bin, label]
            score = purity(yes, total, by_squares)
            if score > best + _ROUNDING and may_join(bits, taken, occupied, is_counting):
                best, best_bits = score, bits
    return best, best_bits


@njit(nogil=True, cache=True)
def _bin_order(histogram: np.ndarray, size: int, label: int) -> np.ndarray:
    """The known bins by their share of a class; as they are for label -1."""
    order, shares = np.empty(size - 1, np.int64), np.zeros(size)
    for bin in range(1, size):
        if label >= 0:
            mass = 1e-300
            for other in range(histogram.shape[1]):
                mass += histogram[bin, other]
            shares[bin] = histogram[bin, label] / mass
        # An insertion sort: numba takes seconds to compile argsort.
        place = bin - 1
        while place and shares[order[place - 1]] > shares[bin]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = bin
    return order
