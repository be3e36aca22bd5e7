"""The refined method: sample near the data, search each test by ascent, then refine the whole tree."""

from collections.abc import Iterator
from threading import Event

import numpy as np

from trepan_core.growth.draft import Draft
from trepan_core.growth.proposal import propose
from trepan_core.growth.refinement import Refinement
from trepan_core.growth.steps import Step
from trepan_core.sampling.evidence import Evidence
from trepan_core.sampling.nearby import NearbySampler
from trepan_core.settings import Settings
from trepan_core.tables.masks import MaskTest, Region

PRICE = 1e-4


class Refined:
    def __init__(self, evidence: Evidence, settings: Settings, rng: np.random.Generator) -> None:
        self._evidence, self._settings, self._rng = evidence, settings, rng
        self.sampler = NearbySampler(evidence, rng)

    @property
    def _price(self) -> float:
        """What a condition must buy, as a share of all rows. Few rows cannot vouch for a small gain."""
        return max(PRICE, 0.6 / len(self._evidence))

    def is_settled(self, rows: np.ndarray) -> bool:
        masses = np.bincount(self._evidence.labels[rows], self._evidence.costs(rows))
        return bool(masses.sum() - masses.max() <= self._price)

    def best_test(self, region: Region, rows: np.ndarray, most_conditions: int) -> MaskTest | None:
        costs = self._evidence.costs(np.arange(len(self._evidence)))
        return propose(self._evidence, costs, rows, most_conditions, self._price, self._rng)[1]

    def finish(self, draft: Draft, cancel: Event) -> Iterator[Step]:
        if not draft.tests:
            return
        tests = Refinement(self._evidence, self._settings, self._price, cancel).run(draft.tests, self._rng)
        draft.replant(tests)
        yield draft.report_refinement()
