"""Subtrees that know which rows they get wrong, so that any rearrangement is scored without routing a row."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd
from numba import njit

from trepan_core.binning.masks import MaskTest
from trepan_core.growth.search.ascent import thin
from trepan_core.sampling.evidence import Evidence
from trepan_core.tree.nodes import NO, ROOT, YES

_MOST_ROWS = 150_000


class Leaf:
    n_leaves, n_conditions = 1, 0

    def __init__(self, wrong: np.ndarray) -> None:
        self.wrong = wrong
        """For every row, whether it would get the wrong class if it came here."""


class Fork:
    def __init__(self, test: MaskTest, passes: np.ndarray, yes: "Subtree", no: "Subtree") -> None:
        self.test, self.passes, self.yes, self.no = test, passes, yes, no
        self.wrong: np.ndarray = select(passes, yes.wrong, no.wrong)
        self.n_leaves: int = yes.n_leaves + no.n_leaves
        self.n_conditions: int = test.n + yes.n_conditions + no.n_conditions

    def over(self, yes: "Subtree", no: "Subtree") -> "Fork":
        """The same test over other subtrees."""
        return self if yes is self.yes and no is self.no else Fork(self.test, self.passes, yes, no)


Subtree = Leaf | Fork


class Objective:
    """Builds and scores subtrees on some rows. A set of those rows is a boolean array over all of them."""

    def __init__(self, binned: np.ndarray, labels: np.ndarray, costs: np.ndarray) -> None:
        self.binned, self.labels, self.costs = binned, labels, costs
        self.everywhere = np.ones(len(labels), bool)
        self._short_costs = costs.astype(np.float32)
        self._n_classes = int(labels.max()) + 1
        columns = np.ascontiguousarray(binned.T)
        self._leaf = lru_cache(None)(lambda label: Leaf(labels != label))
        self._holds = lru_cache(1024)(lambda mask: holds(columns[mask.column], mask.bits))

    @classmethod
    def of(cls, evidence: Evidence, rng: np.random.Generator) -> Self:
        rows, costs = representatives(evidence, np.arange(len(evidence)), _MOST_ROWS, rng)
        return cls(evidence.binned[rows], evidence.labels[rows], costs)

    def weigh(self, rows: np.ndarray, among: np.ndarray) -> float:
        return weigh(self._short_costs, rows, among)

    def leaf(self, reach: np.ndarray) -> Leaf:
        """The best leaf for some rows."""
        return self._leaf(heaviest_class(np.flatnonzero(reach), self.labels, self.costs, self._n_classes))

    def passes(self, test: MaskTest) -> np.ndarray:
        met = self._holds(test.masks[0]).copy()
        for mask in test.masks[1:]:
            met += self._holds(mask)
        return met >= test.m

    def stump(self, test: MaskTest, reach: np.ndarray) -> Fork:
        passes = self.passes(test)
        return Fork(test, passes, self.leaf(reach & passes), self.leaf(reach & ~passes))

    def build(self, tests: dict[str, MaskTest], path: str = ROOT, reach: np.ndarray | None = None) -> Subtree:
        reach = self.everywhere if reach is None else reach
        if path not in tests:
            return self.leaf(reach)
        passes = self.passes(tests[path])
        yes, no = self.build(tests, path + YES, reach & passes), self.build(tests, path + NO, reach & ~passes)
        return Fork(tests[path], passes, yes, no)


def representatives(
    evidence: Evidence, rows: np.ndarray, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """About `most` rows at most to stand for these, with costs. Rows that no test can part become one."""
    kinds, _ = pd.factorize(row_keys(evidence.binned, evidence.labels)[rows])
    costs = np.bincount(kinds, evidence.costs(rows))
    examples = np.empty(len(costs), np.intp)
    examples[kinds] = rows
    kept, costs = thin(np.arange(len(costs)), costs, most, rng.random())
    return examples[kept], costs


def walk(subtree: Subtree, reach: np.ndarray, path: str = ROOT) -> Iterator[tuple[str, Subtree, np.ndarray]]:
    """Each node's path, the node, and the rows that reach it, in pre-order."""
    pending = [(path, subtree, reach)]
    while pending:
        path, subtree, reach = found = pending.pop()
        yield found
        if isinstance(subtree, Fork):
            pending += (
                (path + NO, subtree.no, reach & ~subtree.passes),
                (path + YES, subtree.yes, reach & subtree.passes),
            )


def forks(subtree: Subtree, reach: np.ndarray) -> Iterator[tuple[str, Fork, np.ndarray]]:
    return ((path, node, rows) for path, node, rows in walk(subtree, reach) if isinstance(node, Fork))


def grafted(root: Subtree, path: str, subtree: Subtree) -> Subtree:
    """The tree with another subtree at the path, or as near to it as the tree goes."""
    if not path or isinstance(root, Leaf):
        return subtree
    if path[0] == YES:
        return root.over(grafted(root.yes, path[1:], subtree), root.no)
    return root.over(root.yes, grafted(root.no, path[1:], subtree))


@njit(nogil=True, cache=True)
def row_keys(binned: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row with its class."""
    keys = np.empty(len(binned), np.int64)
    for row in range(len(binned)):
        key = labels[row]
        for column in range(binned.shape[1]):
            key = (key ^ key >> 29) * 0x5851F42D4C957F2D + binned[row, column]
        keys[row] = key
    return keys


@njit(nogil=True, cache=True)
def holds(bins: np.ndarray, bits: int) -> np.ndarray:
    held = np.empty(len(bins), np.int8)
    for row in range(len(bins)):
        held[row] = bits >> bins[row] & 1
    return held


@njit(nogil=True, cache=True)
def select(passes: np.ndarray, yes: np.ndarray, no: np.ndarray) -> np.ndarray:
    chosen = np.empty(len(passes), np.bool_)
    for row in range(len(passes)):
        chosen[row] = passes[row] & yes[row] | (not passes[row]) & no[row]
    return chosen


@njit(nogil=True, cache=True, fastmath=True)
def weigh(costs: np.ndarray, rows: np.ndarray, among: np.ndarray) -> float:
    total = 0.0
    for row in range(len(costs)):
        total += costs[row] * np.float32(rows[row] & among[row])
    return total


@njit(nogil=True, cache=True)
def heaviest_class(rows: np.ndarray, labels: np.ndarray, costs: np.ndarray, n_classes: int) -> int:
    masses = np.zeros(n_classes)
    for row in rows:
        masses[labels[row]] += costs[row]
    best = 0
    for label in range(n_classes):
        if masses[label] > masses[best]:
            best = label
    return best
