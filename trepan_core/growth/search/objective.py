"""What refinement lowers. Each subtree's loss is kept for every row, so a rearrangement routes no row."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numba import njit

from trepan_core.binning.masks import Mask, MaskTest
from trepan_core.growth.search.ascent import thin
from trepan_core.growth.search.tree import Fork, Leaf, Subtree, walk
from trepan_core.sampling.evidence import Evidence
from trepan_core.targets.target import Answer, Target

_MOST_BYTES = 150_000
"""Of one subtree's losses."""


class Objective:
    """Scores subtrees on some fixed rows. A set of those rows is a boolean array over all of them."""

    def __init__(self, target: Target, binned: np.ndarray, answers: np.ndarray, costs: np.ndarray) -> None:
        self.target, self.binned, self.answers, self.costs = target, binned, answers, costs
        self.everywhere = np.ones(len(answers), bool)
        self._short_costs = costs.astype(np.float32)
        column = lru_cache(256)(lambda at: np.ascontiguousarray(binned[:, at]))
        held = lru_cache(256)(lambda mask: holds(column(mask.column), mask.bits))
        self.passes = lru_cache(1024)(partial(_passes, held))
        self.losses_of = lru_cache(256)(partial(target.losses, answers))
        self._fork_losses: WeakKeyDictionary[Fork, np.ndarray] = WeakKeyDictionary()

    @classmethod
    def of(cls, evidence: Evidence, rng: np.random.Generator, most: int | None = None) -> Self:
        most = most or _MOST_BYTES // evidence.target.losses(evidence.answers[:1], 0).itemsize
        rows, costs = representatives(evidence, evidence.everywhere, most, rng)
        return cls(evidence.target, evidence.binned[rows], evidence.answers[rows], costs)

    def sample(self, most: int, rng: np.random.Generator) -> Self:
        return self._thinned(rng.permutation(len(self.costs)), most, rng)

    def within(self, reach: np.ndarray, most: int, rng: np.random.Generator) -> Self:
        """About `most` of some rows. Work on a subtree is far quicker on these alone."""
        return self._thinned(np.flatnonzero(reach), most, rng)

    def _thinned(self, rows: np.ndarray, most: int, rng: np.random.Generator) -> Self:
        rows, costs = thin(rows, self.costs, most, rng.random())
        return type(self)(self.target, self.binned.take(rows, axis=0), self.answers.take(rows), costs)

    def losses(self, node: Subtree) -> np.ndarray:
        """For every row, its loss if it came here."""
        if isinstance(node, Leaf):
            return self.losses_of(node.answer)
        if (losses := self._fork_losses.get(node)) is None:
            losses = select(self.passes(node.test), self.losses(node.yes), self.losses(node.no))
            self._fork_losses[node] = losses
        return losses

    def loss(self, node: Subtree, rows: np.ndarray) -> float:
        return self.weighed(self.losses(node), rows)

    def weighed(self, losses: np.ndarray, rows: np.ndarray) -> float:
        return weigh(self._short_costs, losses, rows)

    def saved(self, losses: np.ndarray, answer: Answer, rows: np.ndarray) -> np.ndarray:
        """What each of the rows would save of its loss by this answer; 0 for the others."""
        return savings(self._short_costs, losses, self.losses_of(answer), rows)

    def weight(self, rows: np.ndarray) -> float:
        return self.weighed(self.everywhere.view(np.int8), rows)

    def loss_of(self, answer: Answer, rows: np.ndarray) -> float:
        return self.weighed(self.losses_of(answer), rows)

    def preferences(self, fork: Fork, reach: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows that care where a test sends them, and the loss that each saves on the yes side."""
        saved = self.losses(fork.no) - self.losses(fork.yes)
        rows = np.flatnonzero(reach & (saved != 0))
        return rows, self.costs.take(rows) * saved.take(rows)

    def best_answer(self, rows: np.ndarray) -> Answer:
        chosen = np.flatnonzero(rows)
        return self.target.best_answer(self.answers.take(chosen), self.costs.take(chosen))

    def divide(self, test: MaskTest, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        yes = rows & self.passes(test)
        return yes, rows ^ yes

    def forks(self, subtree: Subtree, rows: np.ndarray) -> Iterator[tuple[str, Fork, np.ndarray]]:
        places = walk(subtree, rows, self.divide)
        return ((path, node, reach) for path, node, reach in places if isinstance(node, Fork))

    def refitted(self, node: Subtree, rows: np.ndarray) -> Subtree:
        """The same tests, with the best answer in each leaf."""
        if isinstance(node, Leaf):
            return Leaf(self.best_answer(rows))
        yes, no = self.divide(node.test, rows)
        return Fork(node.test, self.refitted(node.yes, yes), self.refitted(node.no, no))


def _passes(held: Callable[[Mask], np.ndarray], test: MaskTest) -> np.ndarray:
    met = held(test.masks[0]).copy()
    for mask in test.masks[1:]:
        met += held(mask)
    return met >= test.m


def representatives(
    evidence: Evidence, rows: np.ndarray, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """About `most` rows at most to stand for these, with costs. Rows that no test can part become one."""
    kinds, _ = pd.factorize(row_keys(evidence.binned, pd.factorize(evidence.answers)[0])[rows])
    costs = np.bincount(kinds, evidence.costs(rows))
    examples = np.empty(len(costs), np.intp)
    examples[kinds] = rows
    kept, costs = thin(np.arange(len(costs)), costs, most, rng.random())
    return examples[kept], costs


@njit(nogil=True, cache=True)
def row_keys(binned: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row with the code of its answer."""
    keys = np.empty(len(binned), np.int64)
    for row in range(len(binned)):
        key = answers[row]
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
    chosen = np.empty_like(yes)
    for row in range(len(passes)):
        # Both are read first, so that the choice needs no branch.
        if_yes, if_no = yes[row], no[row]
        chosen[row] = if_yes if passes[row] else if_no
    return chosen


@njit(nogil=True, cache=True, fastmath=True)
def weigh(costs: np.ndarray, losses: np.ndarray, among: np.ndarray) -> float:
    total = 0.0
    for row in range(len(costs)):
        total += costs[row] * np.float32(losses[row]) * np.float32(among[row])
    return total


@njit(nogil=True, cache=True, fastmath=True)
def savings(costs: np.ndarray, before: np.ndarray, after: np.ndarray, among: np.ndarray) -> np.ndarray:
    saved = np.empty(len(costs), np.float32)
    for row in range(len(costs)):
        saved[row] = costs[row] * np.float32(before[row] - after[row]) * np.float32(among[row])
    return saved
