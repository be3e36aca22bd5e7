"""Finds the pairs of columns that a test would gain by. Each becomes one more binned column."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from trepan_core.binning.bins import MOST_CUTS, PairColumn
from trepan_core.binning.masks import MaskTest
from trepan_core.binning.thresholds import readable_thresholds
from trepan_core.growth.refined.lines import Line, Plane, sharpened
from trepan_core.growth.search.ascent import thin
from trepan_core.growth.search.objective import Objective
from trepan_core.growth.search.shortlist import best_sums, centred, gather
from trepan_core.growth.search.tree import Fork, Subtree, nodes
from trepan_core.sampling.evidence import Evidence
from trepan_core.tables.coding import ColumnCoding
from trepan_core.tables.pairs import Pair, exact_decimals
from trepan_core.tables.schema import Column

SURCHARGE = 2.0
"""In items. A reader pays one, and the rest keeps out a pair that gains little over one column."""
_ROWS, _LEAST_ROWS, _TREE_ROWS = 2_000, 30, 60_000
_MOST_COLUMNS, _KEPT, _MOST_AT_ONCE = 64, 4, 48
"""Columns that a test's pairs are sought among, pairs kept for a test, and pairs kept for a tree."""
_SPREADS = (1e-12, 1e12)


class Found(NamedTuple):
    line: Line
    rows: np.ndarray
    stakes: np.ndarray
    """Of the rows that it would decide."""


def pairable_columns(evidence: Evidence) -> list[int]:
    """Amounts that the tree may test, but no flags and no dates."""
    columns, sizes = evidence.coding.schema.columns, evidence.bins.layout.sizes
    return [
        at
        for at, column in enumerate(columns)
        if column.kind == "number" and sizes[at] > 3 and _SPREADS[0] < column.high - column.low < _SPREADS[1]
    ]


class Pairing:
    def __init__(self, evidence: Evidence, columns: list[int], rng: np.random.Generator) -> None:
        self._evidence, self._numbers, self._rng = evidence, np.array(columns), rng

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
            list[Found](),
        )
        for _, fork, reach in objective.forks(tree, objective.everywhere):
            caring, preferences = objective.preferences(fork, reach)
            found += self._lines(fork.test, rows[caring], preferences, price)
        used = {mask.column for _, node in nodes(tree) if isinstance(node, Fork) for mask in node.test.masks}
        self._add(found, evidence.bins.pairs.keys() - used)

    def _lines(self, test: MaskTest, rows: np.ndarray, preferences: np.ndarray, price: float) -> list[Found]:
        if np.count_nonzero(preferences) < _LEAST_ROWS:
            return []
        kept, stakes = thin(np.arange(len(rows)), np.abs(preferences), _ROWS, self._rng.random())
        rows, stakes, evidence = rows[kept], np.copysign(stakes, preferences[kept]), self._evidence
        columns = self._telling_columns(rows, stakes)
        plane = Plane(columns, evidence.values[np.ix_(rows, columns)], np.abs(stakes))
        found: dict[frozenset[int], Found] = {}
        for is_open in _openings(test, evidence.binned, rows):
            alone = self._alone(rows[is_open], stakes[is_open], columns).max()
            for line in plane.lines(is_open, stakes[is_open], alone):
                if (key := frozenset(line[:2])) not in found or line.gain > found[key].line.gain:
                    found[key] = Found(line, rows[is_open], stakes[is_open])
        return [one for one in _best(found.values(), _KEPT) if one.line.gain > SURCHARGE * price]

    def _alone(self, rows: np.ndarray, stakes: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """What the best condition on each column gains."""
        return best_sums(gather(self._evidence.binned, rows, columns), stakes, np.zeros(len(columns), bool))

    def _telling_columns(self, rows: np.ndarray, stakes: np.ndarray) -> np.ndarray:
        if len(self._numbers) <= _MOST_COLUMNS:
            return self._numbers
        gains = self._alone(rows, centred(stakes), self._numbers)
        return self._numbers[np.argsort(-gains, kind="stable")[:_MOST_COLUMNS]]

    def _add(self, found: list[Found], retired: Collection[int]) -> bool:
        bins = self._evidence.bins
        new = {
            column[:3]: (column, cuts)
            for column, cuts in map(self._column, _best(found, _MOST_AT_ONCE)[::-1])
        }
        for place, column in bins.pairs.items():
            if bins.layout.sizes[place] and place not in retired:
                new.pop(column[:3], None)
        self._evidence.add_pairs(new.values(), SURCHARGE, retired)
        return bool(new)

    def _column(self, found: Found) -> tuple[PairColumn, np.ndarray]:
        """With its thresholds, which crowd where the rows are. A ratio's only one is 0, and stays there."""
        line, evidence = found.line, self._evidence
        own, other = (evidence.coding.columns[at].column for at in line[:2])
        first, second = (evidence.values[found.rows, at] for at in line[:2])
        factor, best = (
            (line.factor, 0.0) if line.is_ratio else sharpened(first, second, line.factor, found.stakes)
        )
        pair, exact = Pair.of(own, other, factor), exact_decimals(own, other, factor)
        values, decimals = (
            pair.difference(first, second),
            pair.decimals if exact is None else min(exact, pair.decimals),
        )
        low, high = (0.0, 0.0) if line.is_ratio else (float(np.nanmin(values)), float(np.nanmax(values)))
        coding = ColumnCoding(Column("", "number", low=low, high=high, decimals=decimals), float)
        cuts = readable_thresholds(coding, values, MOST_CUTS - 1) if low < high else np.zeros(0)
        return PairColumn(line.own, line.other, pair, coding), np.union1d(cuts, [round(best, decimals)])


def _best(found: Iterable[Found], most: int) -> list[Found]:
    return sorted(found, key=lambda one: -one.line.gain)[:most]


def _openings(test: MaskTest, binned: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """The rows that a new condition would decide: alone, in place of each, or added at either m."""
    yield np.ones(len(rows), bool)
    met = test.met(binned, rows)
    others = [met - MaskTest(1, (mask,)).met(binned, rows) for mask in test.masks] if test.n > 1 else []
    for short in *(test.m - 1 - one for one in others), test.m - 1 - met, test.m - met:
        yield short == 0
