"""TREPAN's own sampler: independent columns, drawn exactly from within a node's region."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, kolmogorov

from trepan_core.binning.bins import WIDTH
from trepan_core.binning.masks import MaskTest, Region
from trepan_core.sampling.evidence import Evidence
from trepan_core.sampling.marginals import Marginal, fit_marginal

_SIGNIFICANCE = 0.10


@dataclass(frozen=True)
class _LocalModel:
    real_rows: np.ndarray
    marginals: list[Marginal]


class IndependentSampler:
    def __init__(self, evidence: Evidence, rng: np.random.Generator) -> None:
        self._evidence = evidence
        self._rng = rng
        self._models: dict[Region, _LocalModel] = {}

    def top_up(self, region: Region, rows: np.ndarray, floor: int) -> np.ndarray:
        """The region's rows, with synthetic ones added until there are `floor`."""
        if len(rows) >= floor:
            return rows
        # A local model gives no weight to values that its few real rows lack; an ancestor's may.
        for depth in range(len(region), -1, -1):
            values = draw_within(region, self.model(region[:depth]).marginals, floor - len(rows), self._rng)
            if values is not None:
                return self._evidence.add(values, rows)
        return rows

    def model(self, region: Region) -> _LocalModel:
        """The distribution at a node: its parent's, unless its own real rows differ from that."""
        if region not in self._models:
            evidence = self._evidence
            inherited = self.model(region[:-1]) if region else None
            rows = np.arange(evidence.n_real) if inherited is None else inherited.real_rows
            for test in region:
                rows = rows[test.passes(evidence.binned, rows)]
            if inherited is None or self._differ(rows, inherited.real_rows, region):
                inherited = _LocalModel(
                    rows, [fit_marginal(evidence, group, rows) for group in evidence.groups]
                )
            self._models[region] = inherited
        return self._models[region]

    def _differ(self, rows: np.ndarray, others: np.ndarray, region: Region) -> bool:
        evidence = self._evidence
        constrained = {mask.column for test in region for mask in test.masks}
        free = [column for group in evidence.groups if constrained.isdisjoint(group) for column in group]
        if not free or not len(rows):
            return False
        ours, theirs = evidence.binned[rows], evidence.binned[others]
        for column in free:
            counts = np.array([np.bincount(part[:, column], minlength=WIDTH) for part in (ours, theirs)])
            compare = kolmogorov_smirnov if evidence.coding.columns[column].levels is None else chi_squared
            if compare(counts) < _SIGNIFICANCE / len(free):
                return True
        return False


def kolmogorov_smirnov(counts: np.ndarray) -> float:
    """The p-value that two rows of counts over ordered bins come from one distribution."""
    sizes = counts.sum(axis=1)
    first, second = counts.cumsum(axis=1) / sizes[:, None]
    return float(kolmogorov(np.abs(first - second).max() * np.sqrt(sizes.prod() / sizes.sum())))


def chi_squared(counts: np.ndarray) -> float:
    """The same for unordered bins. scipy's `chi2_contingency` takes twenty times as long to say it."""
    counts = counts[:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = counts.shape[1] - 1
    return float(chdtrc(freedom, ((counts - expected) ** 2 / expected).sum())) if freedom else 1.0


def draw_within(
    region: Region, marginals: Sequence[Marginal], count: int, rng: np.random.Generator
) -> np.ndarray | None:
    """Rows from the marginals, given that they pass the region's tests; None if no row can.

    No two m-of-n tests of a region share a marginal, so each test can be met on its own.
    """
    chances = [marginal.chances.copy() for marginal in marginals]
    for test in region:
        if test.n == 1:
            for index, met in _conditions_met(test, marginals).items():
                chances[index] *= met
    if not all(chance.any() for chance in chances):
        return None

    states: dict[int, np.ndarray] = {}
    for test in region:
        if test.n > 1:
            drawn = _draw_passing(test.m, _conditions_met(test, marginals), chances, count, rng)
            if drawn is None:
                return None
            states |= drawn

    values = np.empty((count, sum(len(marginal.columns) for marginal in marginals)))
    for index, marginal in enumerate(marginals):
        chosen = states[index] if index in states else _choose(chances[index], count, rng)
        values[:, marginal.columns] = marginal.values(chosen, rng)
    return values


def _conditions_met(test: MaskTest, marginals: Sequence[Marginal]) -> dict[int, np.ndarray]:
    """For each marginal that the test touches, how many conditions each of its states meets."""
    met: dict[int, np.ndarray] = {}
    for index, marginal in enumerate(marginals):
        for mask in test.masks:
            if mask.column in marginal.columns:
                met[index] = met.get(index, 0) + mask.holds(
                    marginal.bins[:, marginal.columns.index(mask.column)]
                )
    return met


def _draw_passing(
    m: int, met: dict[int, np.ndarray], chances: list[np.ndarray], count: int, rng: np.random.Generator
) -> dict[int, np.ndarray] | None:
    """Draw the marginals in turn, each weighted by the chance that the rest can still make up m."""
    lacking = np.arange(m + 1)
    rest_suffices = (lacking == 0).astype(float)
    weighted = {}
    for index in reversed(met):
        weighted[index] = chances[index] * rest_suffices[(lacking[:, None] - met[index]).clip(0)]
        rest_suffices = weighted[index].sum(axis=1)
    if not rest_suffices[m]:
        return None

    needed = np.full(count, m)
    states = {index: np.empty(count, np.intp) for index in met}
    for index, chosen in states.items():
        for need in np.unique(needed):
            chosen[needed == need] = _choose(weighted[index][need], int(np.sum(needed == need)), rng)
        needed = (needed - met[index][chosen]).clip(0)
    return states


def _choose(chances: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(len(chances), count, p=chances / chances.sum())
