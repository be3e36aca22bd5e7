"""The widest short rule that a row meets and under which the model keeps its answer, by beam search."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit

from trepan_core.binning.bins import FIRST_NAMED, KNOWN_BINS, MISSING, WIDTH, Layout
from trepan_core.binning.masks import Mask, MaskTest

MOST_CONDITIONS, PROMISED = 4, 0.95
_SUFFICIENT, _MARGIN = 0.96, 0.15
"""The search finds the rules that luck favoured, so it asks for more, and for yet more of few rows."""
_BEAM = 8
_LENGTH = 0.9
"""What is left of a rule's worth for each condition that it takes."""
_WIDEST, _KINDS = 0, 3
_APPETITES = (0.0, 0.02, 0.1)
"""For each kind of candidate, the agreement that it gives up for a rule e times as wide."""
_PROMISE, _LAST_RESORT = 0.05, 0.005
"""The same in choosing the beam, and in choosing among rules of which none suffices."""


class Candidate(NamedTuple):
    masks: tuple[Mask, ...]
    mass: float
    agreement: float
    length: float
    """Its conditions, and what a pair costs besides."""

    @property
    def suffices(self) -> bool:
        return self.agreement >= _SUFFICIENT

    @property
    def worth(self) -> tuple[bool, float]:
        width = float(np.log(self.mass * _LENGTH**self.length + 1e-12))
        return self.suffices, width if self.suffices else self.agreement + _LAST_RESORT * width


@dataclass(frozen=True)
class Sufficiency:
    binned: np.ndarray
    weights: np.ndarray
    """They sum to 1."""
    layout: Layout
    agrees: np.ndarray
    """Whether the model gives each row of `binned` the answer that is to be explained."""
    own: np.ndarray
    """The bins of the row that is to be explained."""

    def best(self) -> Candidate:
        best = self._judged(())
        beam = [] if best.suffices else [best]
        for _ in range(MOST_CONDITIONS):
            longer = {frozenset(one.masks): one for rule in beam for one in self._longer(rule.masks)}.values()
            best = max([best, *longer], key=lambda one: one.worth)
            # A further condition can only narrow a rule.
            open_ones = [one for one in longer if not one.suffices and one.mass > best.mass * best.suffices]
            beam = sorted(open_ones, key=lambda one: -one.agreement - _PROMISE * np.log(one.mass))[:_BEAM]
        return self._polished(best)

    def _polished(self, rule: Candidate) -> Candidate:
        """Until no condition can go, or give way to a better one."""
        while True:
            rests = [rule.masks[:place] + rule.masks[place + 1 :] for place in range(len(rule.masks))]
            others = [*map(self._judged, rests), *(one for rest in rests for one in self._longer(rest))]
            better = max(others, key=lambda one: one.worth, default=rule)
            if better.worth <= (rule.suffices, rule.worth[1] + 1e-9):
                return rule
            rule = better

    def _rows(self, masks: tuple[Mask, ...]) -> np.ndarray:
        rows = np.arange(len(self.weights))
        return rows[MaskTest(len(masks), masks).passes(self.binned, rows)] if masks else rows

    @cached_property
    def _row_weight(self) -> float:
        """The weight of a usual row."""
        return float(np.square(self.weights).sum())

    def _judged(self, masks: tuple[Mask, ...]) -> Candidate:
        weights = self.weights[rows := self._rows(masks)]
        mass = float(weights.sum())
        return Candidate(
            masks,
            mass,
            assured(float(weights[self.agrees[rows]].sum()), mass, self._row_weight),
            self._length(masks),
        )

    def _length(self, masks: tuple[Mask, ...]) -> float:
        return len(masks) + sum(self.layout.surcharges.item(mask.column) for mask in masks)

    def _longer(self, masks: tuple[Mask, ...]) -> list[Candidate]:
        """The few best rules with one more condition."""
        sizes, is_category, *_ = self.layout
        sums = histograms(self.binned, self._rows(masks), self.weights, self.agrees)
        bits, masses, agreements, scores = best_conditions(
            sums, self.own, sizes, is_category, self._row_weight
        )
        return [
            Candidate(
                (*masks, Mask(column, int(bits[kind, column]))),
                masses[kind, column],
                agreements[kind, column],
                self._length(masks) + 1 + self.layout.surcharges.item(column),
            )
            for kind in range(_KINDS)
            for column in np.argsort(-scores[kind])[: 1 if kind == _WIDEST else _BEAM].tolist()
            if np.isfinite(scores[kind, column])
        ]


@njit(nogil=True, cache=True)
def assured(kept: float, mass: float, row_weight: float) -> float:
    """The share that agrees, less a margin for the luck of few rows."""
    return kept / (mass + row_weight + _MARGIN * np.sqrt(mass * row_weight))


@njit(nogil=True, cache=True)
def histograms(binned: np.ndarray, rows: np.ndarray, weights: np.ndarray, agrees: np.ndarray) -> np.ndarray:
    """The weight in each column's bins: of the rows that disagree, and of those that agree."""
    sums = np.zeros((2, binned.shape[1], WIDTH))
    for row in rows:
        side, bins, weight = sums[int(agrees[row])], binned[row], weights[row]
        for column in range(len(bins)):
            side[column, bins[column]] += weight
    return sums


@njit(nogil=True, cache=True)
def best_conditions(
    sums: np.ndarray, own: np.ndarray, sizes: np.ndarray, is_category: np.ndarray, row_weight: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each kind and column, the best condition that the row meets: bits, mass, agreement and score."""
    shape = _KINDS, len(sizes)
    bits, masses, agreements = np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape)
    scores = np.full(shape, -np.inf)
    for column in range(len(sizes)):
        wrong, right = sums[0, column], sums[1, column]
        whole = wrong.sum() + right.sum()
        for condition, lost, kept in _conditions(
            wrong, right, own[column], sizes[column], is_category[column]
        ):
            mass = lost + kept
            if not 0 < mass < whole * (1 - 1e-9):
                continue
            agreement, width = assured(kept, mass, row_weight), np.log(mass)
            for kind in range(_KINDS):
                score = agreement + _APPETITES[kind] * width
                if kind == _WIDEST:
                    score = width if agreement >= _SUFFICIENT else -np.inf
                if score > scores[kind, column]:
                    scores[kind, column], bits[kind, column] = score, condition
                    masses[kind, column], agreements[kind, column] = mass, agreement
    return bits, masses, agreements, scores


@njit(nogil=True, cache=True)
def _conditions(
    wrong: np.ndarray, right: np.ndarray, own: int, size: int, is_category: bool
) -> list[tuple[int, float, float]]:
    """Each with the weight that disagrees under it, and the weight that agrees."""
    found = [(1 << own, wrong[own], right[own])]
    if size == 0 or (own != MISSING and (own < FIRST_NAMED or not is_category)):
        found.clear()
    if size == 0 or own == MISSING:
        return found
    all_wrong, all_right = wrong[1:].sum(), right[1:].sum()
    if is_category:
        for other in range(FIRST_NAMED, size):
            if other != own:
                found.append((KNOWN_BINS ^ (1 << other), all_wrong - wrong[other], all_right - right[other]))
                if own >= FIRST_NAMED:
                    found.append(
                        (1 << own | 1 << other, wrong[own] + wrong[other], right[own] + right[other])
                    )
        return found
    below, lost, kept = 0, 0.0, 0.0
    for bin in range(1, size - 1):
        below, lost, kept = below | 1 << bin, lost + wrong[bin], kept + right[bin]
        found.append(
            (below, lost, kept) if own <= bin else (KNOWN_BINS ^ below, all_wrong - lost, all_right - kept)
        )
    return found
