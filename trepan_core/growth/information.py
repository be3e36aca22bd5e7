"""Information gain, and the condition that adds most of it to a test."""

import numpy as np
from numba import njit

from trepan_core.growth.company import FULL, may_join, taken_columns
from trepan_core.tables.bins import KNOWN_BINS, MISSING, WIDTH, Layout
from trepan_core.tables.masks import Mask, MaskTest

_MOST_ORDERINGS = 4
EMPTY = MaskTest(0, ())


class Split:
    """Some rows with their classes and weights: what a search for a test works on."""

    def __init__(self, binned: np.ndarray, labels: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> None:
        self.binned = binned
        self.rows = rows
        self.weights = weights
        labels = labels[rows]
        masses = np.bincount(labels, weights)
        # Only the classes that are here, heaviest first.
        order = np.argsort(-masses, kind="stable")
        self.labels = np.argsort(order)[labels]
        self.masses = masses[order[: np.count_nonzero(masses)]]

    def masses_where(self, chosen: np.ndarray) -> np.ndarray:
        return np.bincount(self.labels, self.weights * chosen, len(self.masses))

    def passing(self, test: MaskTest) -> np.ndarray:
        """The mass of each class that passes."""
        return self.masses_where(test.passes(self.binned, self.rows))

    def gain(self, test: MaskTest) -> float:
        """In bits."""
        return self._bits(purity(self.passing(test), self.masses))

    def extended(self, test: MaskTest, m: int, layout: Layout) -> tuple[float, MaskTest]:
        """The best m-of-(n + 1) test that adds a condition to this one, and its gain; 0 if there is none."""
        met = test.met(self.binned, self.rows) if test.n else np.zeros(len(self.rows), np.int8)
        # Only rows one condition short of m can change sides, so one histogram scores every candidate.
        short = met == m - 1
        taken = taken_columns(np.array(test.masks, np.int64).reshape(-1, 2), -1, len(layout.sizes))
        score, column, bits = best_addition(
            self.binned,
            self.rows[short],
            self.labels[short],
            self.weights[short],
            self.masses_where(met >= m),
            self.masses,
            taken,
            *layout,
        )
        return (
            (0.0, test) if column < 0 else (self._bits(score), MaskTest(m, (*test.masks, Mask(column, bits))))
        )

    def _bits(self, score: float) -> float:
        return float((score - purity(self.masses, self.masses)) / self.masses.sum() / np.log(2))


@njit(nogil=True, cache=True)
def purity(yes: np.ndarray, total: np.ndarray) -> float:
    """Minus the entropy left on the two sides, in nats times mass."""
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
    labels: np.ndarray,
    weights: np.ndarray,
    passing: np.ndarray,
    total: np.ndarray,
    taken: np.ndarray,
    sizes: np.ndarray,
    is_category: np.ndarray,
) -> tuple[float, int, int]:
    """The purity, column and bits of the best condition, if the rows that meet it join those `passing`."""
    n_classes = len(total)
    histogram, yes, order = np.empty((WIDTH, n_classes)), np.empty(n_classes), np.empty(WIDTH, np.int64)
    best, best_column, best_bits = -np.inf, -1, 0
    # When nothing passes yet, a condition and its negation are the same split.
    n_directions = 1
    for label in range(n_classes):
        if passing[label] > 0:
            n_directions = 2
    for index in range(len(taken)):
        if taken[index]:
            n_directions = 2

    for column in range(len(sizes)):
        size = sizes[column]
        if size == 0 or taken[column] == FULL:
            continue
        histogram[:size] = 0.0
        occupied = 0
        for place in range(len(rows)):
            bin = binned[rows[place], column]
            histogram[bin, labels[place]] += weights[place]
            occupied |= 1 << bin
        n_orderings = min(n_classes - (n_classes == 2), _MOST_ORDERINGS) if is_category[column] else 1
        for ordering in range(n_orderings):
            _order_bins(order, histogram, size, ordering if is_category[column] else -1)
            for variant in range(n_directions * (1 + (occupied >> MISSING & 1))):
                backwards, with_missing = variant % n_directions, variant // n_directions
                for label in range(n_classes):
                    yes[label] = passing[label] + with_missing * histogram[MISSING, label]
                bits = with_missing << MISSING
                for step in range(size - 1):
                    bin = order[size - 2 - step if backwards else step]
                    # The last bin stands for all that lie beyond it.
                    bits |= (
                        KNOWN_BINS >> bin << bin if bin == size - 1 and not is_category[column] else 1 << bin
                    )
                    if not occupied >> bin & 1 or bits & occupied == occupied:
                        continue
                    for label in range(n_classes):
                        yes[label] += histogram[bin, label]
                    score = purity(yes, total)
                    if score > best + 1e-13 and may_join(bits, taken[column], occupied):
                        best, best_column, best_bits = score, column, bits
        if occupied >> MISSING & 1 and occupied & KNOWN_BINS and not taken[column]:
            for label in range(n_classes):
                yes[label] = passing[label] + histogram[MISSING, label]
            if purity(yes, total) > best + 1e-13:
                best, best_column, best_bits = purity(yes, total), column, 1 << MISSING
    return best, best_column, best_bits


@njit(nogil=True, cache=True)
def _order_bins(order: np.ndarray, histogram: np.ndarray, size: int, label: int) -> None:
    """The known bins by their share of a class, so that the best set is a prefix; as they are for label -1."""
    shares = np.zeros(size)
    for bin in range(1, size):
        if label >= 0:
            mass = 1e-300
            for other in range(histogram.shape[1]):
                mass += histogram[bin, other]
            shares[bin] = histogram[bin, label] / mass
        place = bin - 1
        while place and shares[order[place - 1]] > shares[bin]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = bin
