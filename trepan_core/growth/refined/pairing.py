"""Finds the pairs of columns that a test would gain by. Each becomes one more binned column."""

from collections.abc import Collection, Iterator

import numpy as np

from trepan_core.binning.bins import MOST_CUTS, PairColumn
from trepan_core.binning.masks import MaskTest
from trepan_core.binning.thresholds import readable_thresholds
from trepan_core.growth.refined.lines import Line, Plane
from trepan_core.growth.search.ascent import thin
from trepan_core.growth.search.objective import Objective
from trepan_core.growth.search.shortlist import best_sums, gather
from trepan_core.growth.search.tree import Fork, Subtree, nodes
from trepan_core.sampling.evidence import Evidence
from trepan_core.tables.coding import ColumnCoding
from trepan_core.tables.pairs import Pair, exact_decimals
from trepan_core.tables.schema import Column

SURCHARGE = 2.0
"""In items. A reader pays one, and the rest keeps out a pair that gains little over one column."""
_ROWS, _LEAST_ROWS, _TREE_ROWS = 2_000, 30, 60_000
_MOST_COLUMNS, _KEPT, _MOST_AT_ONCE = 64, 6, 80
"""Columns that a test's pairs are sought among, pairs kept for a test, and pairs kept for a tree."""
_SPREADS = (1e-12, 1e12)

Found = list[tuple[Line, np.ndarray]]
"""Each line with the rows that it was found on."""


class Pairing:
    def __init__(self, evidence: Evidence, rng: np.random.Generator) -> None:
        self._evidence, self._rng = evidence, rng
        self._numbers = np.array(
            [at for at in range(evidence.values.shape[1]) if self._is_amount(at)], np.intp
        )

    @property
    def has_columns(self) -> bool:
        return len(self._numbers) > 1

    def for_test(self, test: MaskTest, rows: np.ndarray, preferences: np.ndarray, price: float) -> bool:
        """Whether any pair was added."""
        return self._add(self._lines(test, rows, preferences, price), ())

    def for_tree(self, tree: Subtree, price: float) -> None:
        """New pairs take the place of those that the tree does not use."""
        evidence = self._evidence
        rows, costs = thin(
            evidence.everywhere, evidence.costs(evidence.everywhere), _TREE_ROWS, self._rng.random()
        )
        objective, found = (
            Objective(evidence.target, evidence.binned[rows], evidence.answers[rows], costs),
            Found(),
        )
        for _, fork, reach in objective.forks(tree, objective.everywhere):
            caring, preferences = objective.preferences(fork, reach)
            found += self._lines(fork.test, rows[caring], preferences, price)
        used = {mask.column for _, node in nodes(tree) if isinstance(node, Fork) for mask in node.test.masks}
        self._add(found, evidence.bins.pairs.keys() - used)

    def _is_amount(self, at: int) -> bool:
        coding = self._evidence.coding.columns[at]
        column, has_levels = coding.column, self._evidence.bins.layout.sizes[at] > 3
        return column.kind == "number" and has_levels and _SPREADS[0] < column.high - column.low < _SPREADS[1]

    def _lines(self, test: MaskTest, rows: np.ndarray, preferences: np.ndarray, price: float) -> Found:
        if not self.has_columns or np.count_nonzero(preferences) < _LEAST_ROWS:
            return []
        kept, stakes = thin(np.arange(len(rows)), np.abs(preferences), _ROWS, self._rng.random())
        rows, stakes, evidence = rows[kept], np.copysign(stakes, preferences[kept]), self._evidence
        columns = self._telling_columns(rows, stakes)
        plane = Plane(columns, evidence.values[np.ix_(rows, columns)], np.abs(stakes))
        found: dict[frozenset[int], Line] = {}
        for is_open in _openings(test, evidence.binned, rows):
            alone = self._alone(rows[is_open], stakes[is_open], columns).max()
            for line in plane.lines(is_open, stakes[is_open], alone):
                key = frozenset(line[:2])
                found[key] = max(found.get(key, line), line, key=lambda one: one.gain)
        best = sorted(found.values(), key=lambda line: -line.gain)[:_KEPT]
        return [(line, rows) for line in best if line.gain > SURCHARGE * price]

    def _alone(self, rows: np.ndarray, stakes: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """What the best condition on each column gains."""
        return best_sums(gather(self._evidence.binned, rows, columns), stakes, np.zeros(len(columns), bool))

    def _telling_columns(self, rows: np.ndarray, stakes: np.ndarray) -> np.ndarray:
        if len(self._numbers) <= _MOST_COLUMNS:
            return self._numbers
        centred = stakes - np.abs(stakes) * stakes.sum() / np.abs(stakes).sum()
        return self._numbers[
            np.argsort(-self._alone(rows, centred, self._numbers), kind="stable")[:_MOST_COLUMNS]
        ]

    def _add(self, found: Found, retired: Collection[int]) -> bool:
        bins = self._evidence.bins
        in_use = (
            one for place, one in bins.pairs.items() if bins.layout.sizes[place] and place not in retired
        )
        known, new = {(one.own, one.other, one.pair.factor) for one in in_use}, []
        for line, rows in sorted(found, key=lambda one: -one[0].gain)[:_MOST_AT_ONCE]:
            if line[:3] not in known:
                known.add(line[:3])
                new.append(self._column(line, rows))
        self._evidence.add_pairs(new, SURCHARGE, retired)
        return bool(new)

    def _column(self, line: Line, rows: np.ndarray) -> tuple[PairColumn, np.ndarray]:
        """With its thresholds, which crowd where the rows are. A ratio's only one is 0, and stays there."""
        evidence = self._evidence
        own, other = (evidence.coding.columns[at].column for at in line[:2])
        pair = Pair.of(own, other, line.factor)
        values = pair.difference(*evidence.values[np.ix_(rows, line[:2])].T)
        low, high = (0.0, 0.0) if line.is_ratio else (float(np.nanmin(values)), float(np.nanmax(values)))
        decimals = (
            recorded if (recorded := exact_decimals(own, other, line.factor)) is not None else pair.decimals
        )
        coding = ColumnCoding(
            Column("", "number", low=low, high=high, decimals=min(decimals, pair.decimals)), float
        )
        cuts = readable_thresholds(coding, values, MOST_CUTS) if low < high else np.array([low])
        return PairColumn(line.own, line.other, pair, coding), cuts


def _openings(test: MaskTest, binned: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """The rows that a new condition would decide: alone, in place of each, or added at either m."""
    yield np.ones(len(rows), bool)
    met = test.met(binned, rows)
    others = [met - MaskTest(1, (mask,)).met(binned, rows) for mask in test.masks] if test.n > 1 else []
    for short in *(test.m - 1 - one for one in others), test.m - 1 - met, test.m - met:
        yield short == 0
