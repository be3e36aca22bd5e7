"""The refined method: sample near the data, search each test by ascent, then refine the whole tree."""

from collections.abc import Iterator
from threading import Event

import numpy as np

from trepan_core.binning.masks import MaskTest, Region
from trepan_core.growth.draft import Draft
from trepan_core.growth.refined.calibration import calibrate
from trepan_core.growth.refined.proposal import propose
from trepan_core.growth.refined.refinement import Refinement
from trepan_core.growth.search.ascent import thin
from trepan_core.growth.search.gain import SplitSearch
from trepan_core.growth.search.thresholds import polish_thresholds
from trepan_core.growth.steps import Step
from trepan_core.sampling.evidence import Evidence
from trepan_core.sampling.nearby import NearbySampler
from trepan_core.settings import Settings

_PRICE = 5e-5
_PRICE_IN_ROWS = 0.6
_SEARCHED_ROWS = 4_000


class Refined:
    def __init__(self, evidence: Evidence, settings: Settings, rng: np.random.Generator) -> None:
        self._evidence, self._settings, self._rng = evidence, settings, rng
        self._sampler = NearbySampler(evidence, rng)

    def top_up(self, region: Region, rows: np.ndarray, floor: int) -> np.ndarray:
        had_none = len(self._evidence) == self._evidence.n_real
        rows = self._sampler.top_up(region, rows, floor)
        if had_none and not region and len(self._evidence) > self._evidence.n_real:
            calibrate(self._evidence, self._settings.max_conditions, self._rng)
        return rows

    @property
    def _price(self) -> float:
        """What a condition must buy, as a share of all rows. Few rows cannot vouch for a small gain."""
        return max(_PRICE, _PRICE_IN_ROWS * float(np.square(self._evidence.weights).sum()))

    def is_settled(self, rows: np.ndarray) -> bool:
        masses = np.bincount(self._evidence.labels[rows], self._evidence.costs(rows))
        return bool(masses.sum() - masses.max() <= self._price)

    def best_test(self, region: Region, rows: np.ndarray, most_conditions: int) -> MaskTest | None:
        evidence = self._evidence
        kept, weights = thin(
            np.arange(len(rows)),
            evidence.costs(rows),
            max(_SEARCHED_ROWS, self._settings.min_examples_per_node),
            self._rng.random(),
        )
        split = SplitSearch(evidence.binned, evidence.labels, rows[kept], weights)
        return propose(split, evidence.bins.layout, most_conditions, self._price)

    def finish(self, draft: Draft, cancel: Event) -> Iterator[Step]:
        if not draft.tests:
            return
        polish_thresholds(self._evidence, draft.tests, self._price)
        tests = self._refinement().search(draft.tests, cancel)
        if cancel.is_set():
            return
        draft.replant(tests)
        polish_thresholds(self._evidence, draft.tests, self._price)
        draft.replant(self._refinement().settle(draft.tests))
        yield draft.report_refinement()

    def _refinement(self) -> Refinement:
        return Refinement(self._evidence, self._settings, self._price, self._rng)
