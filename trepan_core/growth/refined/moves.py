"""What refinement does to a subtree: grow it, tune its tests, and cut it down."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from trepan_core.binning.bins import Layout
from trepan_core.growth.refined.proposal import propose
from trepan_core.growth.search.ascent import HARD, SOFT, ascend, thin
from trepan_core.growth.search.gain import SplitSearch
from trepan_core.growth.search.subtrees import Fork, Leaf, Objective, Subtree, forks, grafted, walk
from trepan_core.tree.nodes import NO, YES

_SEARCHED_ROWS = 2_500
"""A search sees a sample of a node's rows; what it finds is then judged on all of them."""
_SETTLING_ROWS = 20_000


class Cut(NamedTuple):
    """A way to make a tree smaller."""

    loss: float
    """What it costs for each leaf, or each condition, that it saves."""
    path: str
    replacement: Subtree


@dataclass(frozen=True)
class Moves:
    """Each takes a subtree with the rows that reach it, and returns another."""

    objective: Objective
    layout: Layout
    most_conditions: int
    price: float
    rng: np.random.Generator

    def cost(self, subtree: Subtree, reach: np.ndarray) -> float:
        """The objective: the weight of the mistakes, plus the price of the conditions."""
        return self.objective.weigh(subtree.wrong, reach) + self.price * subtree.n_conditions

    def grow(
        self, subtree: Subtree, reach: np.ndarray, n_leaves: int, first: Layout | None = None
    ) -> Subtree:
        """Split the leaves with most mistakes. `first` narrows the columns that the top test starts from."""
        objective = self.objective
        leaves = ((path, node, rows) for path, node, rows in walk(subtree, reach) if isinstance(node, Leaf))
        mistakes = {path: (objective.weigh(leaf.wrong, rows), rows) for path, leaf, rows in leaves}
        while mistakes and subtree.n_leaves < n_leaves:
            path = max(mistakes, key=lambda path: mistakes[path][0])
            weight, rows = mistakes.pop(path)
            if weight <= self.price:
                break
            sample = thin(np.flatnonzero(rows), objective.costs, _SEARCHED_ROWS, self.rng.random())
            split = SplitSearch(objective.binned, objective.labels, *sample)
            if test := propose(split, self.layout, self.most_conditions, self.price, None if path else first):
                fork = objective.stump(test, rows)
                subtree = grafted(subtree, path, fork)
                for turn, leaf, side in (
                    (YES, fork.yes, rows & fork.passes),
                    (NO, fork.no, rows & ~fork.passes),
                ):
                    mistakes[path + turn] = objective.weigh(leaf.wrong, side), side
        return subtree

    def tune(self, node: Subtree, reach: np.ndarray, settle: bool = False) -> Subtree:
        """Revisit each test from the top, holding the rest still (tree alternating optimisation)."""
        objective = self.objective
        if isinstance(node, Leaf):
            return objective.leaf(reach)
        # Only a row that one side gets right and the other wrong cares where it is sent.
        caring = np.flatnonzero(reach & (node.yes.wrong ^ node.no.wrong))
        rows, weights = thin(
            caring, objective.costs, _SETTLING_ROWS if settle else _SEARCHED_ROWS, self.rng.random()
        )
        preferences = np.where(node.no.wrong[rows], weights, -weights)
        softness = (SOFT, HARD) if self.most_conditions > 1 and not settle else (HARD,)
        test = ascend(
            node.test,
            objective.binned,
            rows,
            preferences,
            self.layout,
            self.most_conditions,
            self.price,
            softness,
        )
        if test != node.test:
            trial = Fork(test, objective.passes(test), node.yes, node.no)
            node = trial if self.cost(trial, reach) < self.cost(node, reach) else node
        return node.over(
            self.tune(node.yes, reach & node.passes, settle), self.tune(node.no, reach & ~node.passes, settle)
        )

    def prune(self, subtree: Subtree, reach: np.ndarray, n_leaves: int) -> Subtree:
        """Replace nodes by one of their children, cheapest first, until the tree fits and every node pays."""
        while cuts := sorted(self._lifts(subtree, reach), key=lambda cut: cut.loss):
            excess = subtree.n_leaves - n_leaves
            chosen = [cut for cut in cuts if cut.loss <= 0] or cuts[: max(0, (excess + 3) // 4)]
            if not chosen:
                break
            subtree = _applied(subtree, chosen)
        return subtree

    def shorten(self, tree: Subtree, n_conditions: int) -> Subtree:
        """Drop conditions and nodes, cheapest first, until the whole tree is within a budget."""
        while (excess := tree.n_conditions - n_conditions) > 0:
            tree = _applied(tree, self._savings(tree)[: (excess + 3) // 4])
        return tree

    def _savings(self, tree: Subtree) -> list[Cut]:
        """The best way for each node to save conditions, cheapest first."""
        cuts = []
        for path, fork, rows in forks(tree, self.objective.everywhere):
            shorter = (
                Fork(test, self.objective.passes(test), fork.yes, fork.no) for test in fork.test.shorter()
            )
            mistakes = self.objective.weigh(fork.wrong, rows)
            options = (
                Cut(
                    (self.objective.weigh(other.wrong, rows) - mistakes)
                    / (fork.n_conditions - other.n_conditions),
                    path,
                    other,
                )
                for other in (fork.yes, fork.no, *shorter)
            )
            cuts.append(min(options, key=lambda cut: cut.loss))
        return sorted(cuts, key=lambda cut: cut.loss)

    def _lifts(self, subtree: Subtree, reach: np.ndarray) -> list[Cut]:
        cuts = []
        for path, fork, rows in forks(subtree, reach):
            cost = self.cost(fork, rows)
            for child in fork.yes, fork.no:
                cuts.append(
                    Cut((self.cost(child, rows) - cost) / (fork.n_leaves - child.n_leaves), path, child)
                )
        return cuts


def _applied(tree: Subtree, cuts: list[Cut]) -> Subtree:
    """Cuts in separate subtrees do not affect each other, so one scoring serves them all."""
    done: list[str] = []
    for _, path, replacement in cuts:
        if not any(path.startswith(other) or other.startswith(path) for other in done):
            tree = grafted(tree, path, replacement)
            done.append(path)
    return tree
