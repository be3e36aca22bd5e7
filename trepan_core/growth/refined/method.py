"""The refined method: sample near the data, search each test by ascent, then refine the whole tree."""

from threading import Event

import numpy as np

from trepan_core.binning.masks import MaskTest, Region
from trepan_core.growth.refined.calibration import best_real_share
from trepan_core.growth.refined.proposal import propose
from trepan_core.growth.refined.refinement import Refinement
from trepan_core.growth.search.ascent import thin
from trepan_core.growth.search.gain import SplitSearch
from trepan_core.growth.search.thresholds import polish_thresholds
from trepan_core.growth.search.tidying import tidied
from trepan_core.growth.search.tree import Leaf, Subtree
from trepan_core.sampling.evidence import Evidence
from trepan_core.sampling.nearby import NearbySampler
from trepan_core.settings import Settings

_PRICE = 5e-5
_PRICE_IN_ROWS = 0.6
_SEARCHED_ROWS = 4_000


class Refined:
    refines = True

    def __init__(self, evidence: Evidence, settings: Settings, rng: np.random.Generator) -> None:
        self._evidence, self._settings, self._rng = evidence, settings, rng
        self._sampler = NearbySampler(evidence, rng)

    def prepare(self) -> None:
        evidence = self._evidence
        self._sampler.draw_pool(self._settings.min_examples_per_node)
        if len(evidence) > evidence.n_real and (
            share := best_real_share(evidence, self._settings.max_conditions, self._rng)
        ):
            evidence.give_real_rows(share)

    def top_up(self, region: Region, rows: np.ndarray) -> np.ndarray:
        return self._sampler.top_up(region, rows, self._settings.min_examples_per_node)

    def is_settled(self, rows: np.ndarray) -> bool:
        return self._evidence.loss_of(self._evidence.best_answer(rows), rows) <= self._price

    def best_test(self, region: Region, rows: np.ndarray, most_conditions: int) -> MaskTest | None:
        evidence, most_rows = self._evidence, max(_SEARCHED_ROWS, self._settings.min_examples_per_node)
        kept, costs = thin(np.arange(len(rows)), evidence.costs(rows), most_rows, self._rng.random())
        search = SplitSearch(evidence.target, evidence.binned, evidence.answers, rows[kept], costs)
        return propose(search, evidence.bins.layout, most_conditions, self._price)

    def finish(self, tree: Subtree, cancel: Event) -> Subtree:
        if isinstance(tree, Leaf):
            return tree
        evidence = self._evidence
        polish_thresholds(evidence, tree, self._price)
        tree = self._refinement().search(tree, cancel)
        if cancel.is_set():
            return tree
        tree = tidied(tree, evidence, self.top_up)
        polish_thresholds(evidence, tree, self._price)
        tree = tidied(
            self._refinement().settle(tree), evidence, self.top_up, self._settings.min_examples_per_node
        )
        return tidied(tree, evidence, may_turn=True)

    @property
    def _price(self) -> float:
        """The loss that a condition must save. Few rows cannot vouch for a small gain."""
        return max(_PRICE, _PRICE_IN_ROWS * float(np.square(self._evidence.weights).sum()))

    def _refinement(self) -> Refinement:
        return Refinement(self._evidence, self._settings, self._price, self._rng)
