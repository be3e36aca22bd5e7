"""What refinement does to a subtree: grow it, tune its tests, and cut it down."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from trepan_core.binning.bins import Layout
from trepan_core.growth.refined.proposal import propose
from trepan_core.growth.search.ascent import HARD, ascend, thin
from trepan_core.growth.search.draft import Draft
from trepan_core.growth.search.gain import SplitSearch
from trepan_core.growth.search.items import total_reading_cost
from trepan_core.growth.search.objective import Objective
from trepan_core.growth.search.tree import Fork, Leaf, Subtree, grafted

_SEARCHED_ROWS = 2_500
"""A search sees a sample of a node's rows; what it finds is then judged on all of them."""
_SETTLING_ROWS = 20_000
_SLIGHTLY_SOFT = 0.75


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
        """The loss, plus the price of reading."""
        return self.objective.loss(subtree, reach) + self.price * total_reading_cost(subtree, self.layout)

    def grow(
        self, subtree: Subtree, reach: np.ndarray, n_leaves: int, first: Layout | None = None
    ) -> Subtree:
        """Split the leaves with most loss. `first` narrows the columns that the top test starts from."""
        objective, draft = self.objective, Draft(self.objective, subtree, reach)
        while draft.tree.n_leaves < n_leaves and (leaf := draft.most_promising_leaf(above=self.price)):
            sample = thin(np.flatnonzero(leaf.rows), objective.costs, _SEARCHED_ROWS, self.rng.random())
            search = SplitSearch(objective.target, objective.binned, objective.answers, *sample)
            if test := propose(
                search, self.layout, self.most_conditions, self.price, None if leaf.path else first
            ):
                draft.split(leaf, test)
        return draft.tree

    def tune(self, node: Subtree, reach: np.ndarray, settle: bool = False) -> Subtree:
        """Revisit each test from the top, holding the rest still (tree alternating optimisation)."""
        objective = self.objective
        if isinstance(node, Leaf):
            return node if (answer := objective.best_answer(reach)) == node.answer else Leaf(answer)
        rows, preferences = objective.preferences(node, reach)
        most_rows = _SETTLING_ROWS if settle else _SEARCHED_ROWS
        kept, stakes = thin(np.arange(len(rows)), np.abs(preferences), most_rows, self.rng.random())
        test = ascend(
            node.test,
            objective.binned,
            rows[kept],
            np.copysign(stakes, preferences[kept]),
            self.layout,
            self.most_conditions,
            self.price,
            (_SLIGHTLY_SOFT, HARD) if self.most_conditions > 1 and not settle else (HARD,),
        )
        if test != node.test:
            node = min(node, Fork(test, node.yes, node.no), key=lambda fork: self.cost(fork, reach))
        yes, no = objective.divide(node.test, reach)
        return node.over(self.tune(node.yes, yes, settle), self.tune(node.no, no, settle))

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
        for path, fork, rows in self.objective.forks(tree, self.objective.everywhere):
            shorter = (Fork(test, fork.yes, fork.no) for test in fork.test.shorter())
            loss = self.objective.loss(fork, rows)
            options = (
                Cut(
                    (self.objective.loss(other, rows) - loss) / (fork.n_conditions - other.n_conditions),
                    path,
                    other,
                )
                for other in (fork.yes, fork.no, *shorter)
            )
            cuts.append(min(options, key=lambda cut: cut.loss))
        return sorted(cuts, key=lambda cut: cut.loss)

    def _lifts(self, subtree: Subtree, reach: np.ndarray) -> list[Cut]:
        cuts = []
        for path, fork, rows in self.objective.forks(subtree, reach):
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
