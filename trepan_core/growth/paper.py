"""TREPAN as Craven and Shavlik published it: independent columns, and m-of-n tests by beam search."""

from collections.abc import Iterator
from threading import Event

import numpy as np

from trepan_core.growth.draft import Draft
from trepan_core.growth.information import EMPTY, Split
from trepan_core.growth.steps import Step
from trepan_core.growth.stopping import is_pure
from trepan_core.sampling.evidence import Evidence
from trepan_core.sampling.independent import IndependentSampler, chi_squared
from trepan_core.settings import Settings
from trepan_core.tables.bins import Layout
from trepan_core.tables.masks import MaskTest, Region

_BEAM_WIDTH = 2
_SIGNIFICANCE = 0.05
_NOTHING = 1e-9


class Paper:
    def __init__(self, evidence: Evidence, settings: Settings, rng: np.random.Generator) -> None:
        self._evidence = evidence
        self.sampler = IndependentSampler(evidence, rng)

    def is_settled(self, rows: np.ndarray) -> bool:
        masses = np.bincount(self._evidence.labels[rows], self._evidence.costs(rows))
        return is_pure(masses.max() / masses.sum(), len(rows))

    def best_test(self, region: Region, rows: np.ndarray, most_conditions: int) -> MaskTest | None:
        evidence = self._evidence
        split = Split(evidence.binned, evidence.labels, rows, evidence.costs(rows))
        gain, single = split.extended(EMPTY, 1, evidence.bins.layout)
        if not single.n or len(split.masses) == 1:
            return None
        # The m-of-n tests on a path share no column, which is what lets the sampler meet each on its own.
        used = {mask.column for test in region if test.n > 1 for mask in test.masks}
        layout = evidence.bins.layout.without(
            [column for group in evidence.groups if used.intersection(group) for column in group]
        )
        seed_gain, seed = split.extended(EMPTY, 1, layout) if used else (gain, single)
        if not seed.n:
            return single
        best = _trimmed(split, _beam_search(split, seed_gain, seed, layout, most_conditions))
        return best if split.gain(best) > gain + _NOTHING else single

    def finish(self, draft: Draft, cancel: Event) -> Iterator[Step]:
        yield from ()


def _beam_search(split: Split, gain: float, seed: MaskTest, layout: Layout, most_conditions: int) -> MaskTest:
    beam = fresh = [(gain, seed), (gain, seed.negated())]
    while fresh:
        moves = [
            (better_gain, better)
            for gain, test in fresh
            if test.n < most_conditions
            for better_gain, better in (split.extended(test, m, layout) for m in (test.m, test.m + 1))
            if better_gain > gain + _NOTHING and _differs(split, test, better)
        ]
        # A move from a test and the opposite move from its negation give one split, with one gain.
        distinct = {round(gain, 9): (gain, test) for gain, test in reversed(beam + moves)}
        beam = sorted(distinct.values(), key=lambda scored: -scored[0])[:_BEAM_WIDTH]
        fresh = [scored for scored in beam if scored in moves]
    return beam[0][1]


def _differs(split: Split, first: MaskTest, second: MaskTest) -> bool:
    """Whether two tests send significantly different numbers of each class to each side."""
    sides = (test.passes(split.binned, split.rows) for test in (first, second))
    counts = [np.bincount(2 * split.labels + side, minlength=2 * len(split.masses)) for side in sides]
    return chi_squared(np.array(counts)) < _SIGNIFICANCE


def _trimmed(split: Split, test: MaskTest) -> MaskTest:
    """Without the conditions that add nothing."""
    shorter = max(test.shorter(), key=split.gain, default=None)
    return (
        _trimmed(split, shorter) if shorter and split.gain(shorter) >= split.gain(test) - _NOTHING else test
    )
