"""The refined method: sample near the data, search each test by ascent, then refine the whole tree."""

from threading import Event

import numpy as np

from trepan_core.binning.bins import Layout
from trepan_core.binning.masks import MaskTest, Region
from trepan_core.growth.refined.calibration import synthetic_trust
from trepan_core.growth.refined.pairing import Pairing, pairable_columns
from trepan_core.growth.refined.pricing import item_price, least_price
from trepan_core.growth.refined.proposal import propose
from trepan_core.growth.refined.refinement import Refinement
from trepan_core.growth.search.ascent import thin
from trepan_core.growth.search.gain import SplitSearch
from trepan_core.growth.search.items import SHORT_TEST
from trepan_core.growth.search.thresholds import polish_thresholds
from trepan_core.growth.search.tidying import tidied
from trepan_core.growth.search.tree import Leaf, Subtree, walk
from trepan_core.sampling.evidence import Evidence
from trepan_core.sampling.nearby import NearbySampler
from trepan_core.settings import Settings

_SEARCHED_ROWS = 4_000
_PAIRING_ROUNDS = 2
_EXPECTED_LOSS = 0.3
"""Of a single leaf's. It sets the price of an item until there is a tree."""


class Refined:
    refines = True

    def __init__(self, evidence: Evidence, settings: Settings, rng: np.random.Generator) -> None:
        self._evidence, self._settings, self._rng = evidence, settings, rng
        self._sampler = NearbySampler(evidence, rng)
        # A number rises by degrees, and graded tests follow it markedly better.
        self._may_grade = evidence.target.kind == "numbers" and settings.max_conditions > SHORT_TEST
        columns = pairable_columns(evidence) if settings.pairs else []
        self._pairing = Pairing(evidence, columns, rng) if len(columns) > 1 else None
        self._price = least_price(evidence)

    def prepare(self) -> None:
        evidence = self._evidence
        self._sampler.draw_pool(self._settings.min_examples_per_node)
        if len(evidence) > evidence.n_real:
            evidence.reweigh_synthetic_rows(
                synthetic_trust(evidence, self._settings.max_conditions, self._rng)
            )
        self._price = self._price_in(Leaf(0), _EXPECTED_LOSS)

    def top_up(self, region: Region, rows: np.ndarray) -> np.ndarray:
        return self._sampler.top_up(region, rows, self._settings.min_examples_per_node)

    def is_settled(self, rows: np.ndarray) -> bool:
        return self._evidence.loss_of(self._evidence.best_answer(rows), rows) <= least_price(self._evidence)

    def best_test(self, region: Region, rows: np.ndarray, most_conditions: int) -> MaskTest | None:
        evidence, most_rows = self._evidence, max(_SEARCHED_ROWS, self._settings.min_examples_per_node)
        kept, costs = thin(np.arange(len(rows)), evidence.costs(rows), most_rows, self._rng.random())
        search = SplitSearch(evidence.target, evidence.binned, evidence.answers, rows[kept], costs)
        test = propose(search, self._layout, most_conditions, self._price)
        if test and self._pairing:
            preferences = search.target.preferences(search.statistics, search.passes(test))
            if self._pairing.for_test(test, search.rows, preferences, self._price):
                search.binned = evidence.binned  # It may have grown wider.
                return propose(search, self._layout, most_conditions, self._price)
        return test

    def pair_up(self, tree: Subtree | None = None) -> None:
        """Offer the pairs that a tree would gain by, or else a first test, if pairs are wanted."""
        if self._pairing and tree:
            self._pairing.for_tree(tree, self._price_in(tree))
        elif self._pairing:
            self.best_test((), self._evidence.everywhere, SHORT_TEST)

    def finish(self, tree: Subtree, cancel: Event) -> Subtree:
        if isinstance(tree, Leaf):
            return tree
        evidence = self._evidence
        if self._pairing:
            polish_thresholds(evidence, tree, least_price(evidence))  # or pairs would stand in for them
            self.pair_up(tree)
        tree = self._refinement(tree).search(tree, cancel)
        for _ in range(_PAIRING_ROUNDS if self._pairing else 0):
            if not cancel.is_set():
                self.pair_up(tree)
                tree = self._refinement(tree).tuned(tree)
        if cancel.is_set():
            return tree
        tree = tidied(tree, evidence, self.top_up)
        polish_thresholds(evidence, tree, self._price_in(tree))
        tree = self._refinement(tree).settle(tree)
        tree = tidied(tree, evidence, self.top_up, self._settings.min_examples_per_node)
        return tidied(tree, evidence, may_turn=True)

    @property
    def _layout(self) -> Layout:
        return self._evidence.bins.layout._replace(may_grade=self._may_grade)

    def _price_in(self, tree: Subtree, share_left: float = 1.0) -> float:
        evidence = self._evidence
        leaves = (
            rows
            for _, node, rows in walk(tree, evidence.everywhere, evidence.divide)
            if isinstance(node, Leaf)
        )
        loss = sum(evidence.loss_of(evidence.best_answer(rows), rows) for rows in leaves)
        return item_price(evidence, self._settings, share_left * loss)

    def _refinement(self, tree: Subtree) -> Refinement:
        return Refinement(self._evidence, self._settings, self._layout, self._price_in(tree), self._rng)
