"""TREPAN as Craven and Shavlik published it: independent columns, and m-of-n tests by beam search."""

from threading import Event

import numpy as np
from scipy.special import chdtrc

from trepan_core.binning.bins import Layout
from trepan_core.binning.masks import MaskTest, Region
from trepan_core.growth.search.gain import EMPTY, SplitSearch
from trepan_core.growth.search.thresholds import polish_thresholds
from trepan_core.growth.search.tidying import tidied
from trepan_core.growth.search.tree import Subtree
from trepan_core.growth.stopping import is_pure
from trepan_core.sampling.evidence import Evidence
from trepan_core.sampling.independent import IndependentSampler
from trepan_core.settings import Settings

_BEAM_WIDTH = 2
_SIGNIFICANCE = 0.05
_NOTHING = 1e-9


class Paper:
    refines = False

    def __init__(self, evidence: Evidence, settings: Settings, rng: np.random.Generator) -> None:
        self._evidence, self._floor = evidence, settings.min_examples_per_node
        self._rng, self._sampler = rng, IndependentSampler(evidence, rng)

    def prepare(self) -> None:
        """The root is topped up like any other node."""

    def top_up(self, region: Region, rows: np.ndarray) -> np.ndarray:
        return self._sampler.top_up(region, rows, self._floor)

    def is_settled(self, rows: np.ndarray) -> bool:
        masses = np.bincount(self._evidence.answers[rows], self._evidence.costs(rows))
        return is_pure(masses.max() / masses.sum(), len(rows))

    def best_test(self, region: Region, rows: np.ndarray, most_conditions: int) -> MaskTest | None:
        evidence = self._evidence
        search = SplitSearch(evidence.target, evidence.binned, evidence.answers, rows, evidence.costs(rows))
        gain, single = search.extended(EMPTY, 1, evidence.bins.layout)
        if not single.n or len(search.total) == 1:
            return None
        # The m-of-n tests on a path share no column, which is what lets the sampler meet each on its own.
        used = {mask.column for test in region if test.n > 1 for mask in test.masks}
        layout = evidence.bins.layout._replace(may_grade=True).without(
            [column for group in evidence.groups if used.intersection(group) for column in group]
        )
        seed_gain, seed = search.extended(EMPTY, 1, layout) if used else (gain, single)
        if not seed.n:
            return single
        best = _trimmed(search, _beam_search(search, seed_gain, seed, layout, most_conditions))
        return best if search.gain(best) > gain + _NOTHING else single

    def finish(self, tree: Subtree, cancel: Event) -> Subtree:
        # The paper tries every threshold; this gives back what searching on bins lost.
        polish_thresholds(self._evidence, tree, 1 / len(self._evidence))
        # Rows have changed sides, and the sampler's distributions are in the old bins.
        self._sampler = IndependentSampler(self._evidence, self._rng)
        return tidied(tree, self._evidence, self.top_up, self._floor)


def _beam_search(
    search: SplitSearch, gain: float, seed: MaskTest, layout: Layout, most_conditions: int
) -> MaskTest:
    # Keyed by gain: a move from a test and the opposite move from its negation are one split.
    beam = {round(gain, 9): seed}
    fresh = [seed, seed.negated()]
    while fresh:
        moves = {
            round(gain, 9): longer
            for test in reversed(fresh)
            if test.n < most_conditions
            for gain, longer in (search.extended(test, m, layout) for m in (test.m, test.m + 1))
            if _differs(search, test, longer)
        }
        # A move need not beat the test that it came from: the way from 2-of-3 to 3-of-5 leads downhill first.
        widened = dict(sorted((moves | beam).items(), reverse=True)[:_BEAM_WIDTH])
        beam, fresh = widened, [test for gain, test in widened.items() if gain not in beam]
    return beam[max(beam)]


def _differs(search: SplitSearch, first: MaskTest, second: MaskTest) -> bool:
    """Whether the second test shifts some class significantly: McNemar's χ², as the rows are the same."""
    before, after = search.passes(first), search.passes(second)
    joined, left = (
        np.bincount(search.statistics.slots[moved, 0], minlength=len(search.total))
        for moved in (after & ~before, before & ~after)
    )
    moved = joined + left
    statistic = np.sum((joined - left) ** 2 / moved.clip(1))
    return bool(moved.any() and chdtrc(np.count_nonzero(moved), statistic) < _SIGNIFICANCE)


def _trimmed(search: SplitSearch, test: MaskTest) -> MaskTest:
    """Without the conditions that add nothing."""
    shorter = max(test.shorter(), key=search.gain, default=None)
    return (
        _trimmed(search, shorter)
        if shorter and search.gain(shorter) >= search.gain(test) - _NOTHING
        else test
    )
