"""Improves a whole tree: overgrow and prune it, then regrow one subtree at a time and keep what pays."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import numpy as np
from numba import config

from trepan_core.binning.bins import Layout
from trepan_core.growth.refined.moves import Moves
from trepan_core.growth.refined.simplifying import joined_up, main_rule_first, without_padding
from trepan_core.growth.search.objective import Objective
from trepan_core.growth.search.tree import Fork, Leaf, Subtree, grafted
from trepan_core.sampling.evidence import Evidence
from trepan_core.settings import Settings

_BATCH = 2
"""Subtrees regrown side by side. It is fixed, so that the tree does not depend on the number of threads."""
_REGROWTHS = {"classes": 20, "numbers": 28}
_REGROWTHS_WITH_PAIRS, _MOST_REGROWTHS = 56, 128
_LARGEST_REGROWN = 16
_OTHER_COLUMNS = 48
_PROMOTE = 0.85
_BAN = 0.6
_REGROWTH_ROWS = 12_000


class Refinement:
    def __init__(
        self, evidence: Evidence, settings: Settings, layout: Layout, price: float, rng: np.random.Generator
    ) -> None:
        self._objective = Objective.of(evidence, rng)
        self._everywhere = self._objective.everywhere
        self._most_leaves = (settings.max_nodes + 1) // 2
        self._n_regrowths = _REGROWTHS_WITH_PAIRS if settings.pairs else _REGROWTHS[evidence.target.kind]
        self._budget = settings.max_total_conditions
        self._moves = Moves(self._objective, layout, settings.max_conditions, price, rng)

    def cost(self, tree: Subtree) -> float:
        return self._moves.cost(tree, self._everywhere)

    def search(self, tree: Subtree, cancel: Event) -> Subtree:
        """A tree that is within the limits, and no worse than this one."""
        moves, everywhere = self._moves, self._everywhere
        tree = self._objective.refitted(tree, self._everywhere)
        overgrown = moves.grow(moves.tune(tree, everywhere), everywhere, self._most_leaves * 3 // 2 + 1)
        overgrown = moves.prune(moves.tune(overgrown, everywhere), everywhere, self._most_leaves)
        tree = self._better(tree, overgrown)
        if (given_up := overgrown.n_conditions - tree.n_conditions) > 0:
            # Under a budget, a new condition must be worth as much as those that had to go.
            moves = replace(
                moves, price=moves.price + max(0, self.cost(tree) - self.cost(overgrown)) / given_up
            )

        used = {
            mask.column
            for one in (tree, overgrown)
            for _, fork, _ in self._objective.forks(one, everywhere)
            for mask in fork.test.masks
        }
        n_regrowths = min(4 * self._most_leaves, max(self._n_regrowths, self._most_leaves), _MOST_REGROWTHS)
        with ThreadPoolExecutor(min(_BATCH, config.NUMBA_NUM_THREADS)) as pool:  # type: ignore[attr-defined]
            for batch in range(n_regrowths // _BATCH):
                if batch % 2 == 0:
                    tree = self._better(tree, moves.tune(tree, everywhere))
                places = [
                    place
                    for place in self._objective.forks(tree, everywhere)
                    if place[1].n_leaves <= _LARGEST_REGROWN
                ]
                if cancel.is_set() or not places:
                    break
                paths, subtrees, reaches = zip(
                    *(places[i] for i in moves.rng.integers(len(places), size=_BATCH)), strict=True
                )
                lanes = [
                    replace(moves, rng=rng, layout=_some_columns(moves.layout, used, rng))
                    for rng in moves.rng.spawn(_BATCH)
                ]
                for path, regrown in zip(paths, pool.map(_regrown, lanes, subtrees, reaches), strict=True):
                    tree = self._better(tree, grafted(tree, path, regrown))
        return tree

    def tuned(self, tree: Subtree) -> Subtree:
        """The same shape with better tests, at a small part of a search's cost."""
        tree = self._objective.refitted(tree, self._everywhere)
        for settle in False, True:
            tree = self._better(tree, self._moves.tune(tree, self._everywhere, settle))
        return tree

    def settle(self, tree: Subtree) -> Subtree:
        """A last look at each test, on many more rows than the search could afford, and as a reader would."""
        tree = self._objective.refitted(tree, self._everywhere)
        moves, everywhere = self._moves, self._everywhere
        raised = main_rule_first(moves, tree, everywhere)
        tree = raised if self._budget is None or raised.n_conditions <= self._budget else tree
        tree = self._better(tree, moves.tune(tree, everywhere, settle=True))
        tree = moves.prune(without_padding(moves, tree, everywhere), everywhere, self._most_leaves)
        return joined_up(moves, self._objective.refitted(tree, everywhere))

    def _better(self, tree: Subtree, other: Subtree) -> Subtree:
        """The other tree, cut down to the limits, if it is then the better one."""
        # Cutting a tree down seldom improves it, so one that is already worse is not worth the time.
        if self.cost(other) > self.cost(tree):
            return tree
        other = self._moves.prune(other, self._everywhere, self._most_leaves)
        if self._budget is not None:
            other = self._moves.shorten(other, self._budget)
        return min(other, tree, key=self.cost)


def _some_columns(layout: Layout, used: set[int], rng: np.random.Generator) -> Layout:
    """On a wide table, a regrowth tries the columns that have proved useful and a few others."""
    others = np.setdiff1d(np.flatnonzero(layout.sizes), [*used])
    return (
        layout if len(others) <= _OTHER_COLUMNS else layout.without(rng.permutation(others)[_OTHER_COLUMNS:])
    )


def _regrown(moves: Moves, fork: Fork, reach: np.ndarray) -> Subtree:
    """A subtree with one more leaf, from another start: a child's test, or one on other columns."""
    rng, start = moves.rng, Leaf(0)
    moves = replace(moves, objective=moves.objective.within(reach, _REGROWTH_ROWS, rng))
    reach = moves.objective.everywhere
    below = [child.test for child in (fork.yes, fork.no) if isinstance(child, Fork)]
    promoted = (
        Fork(below[rng.integers(len(below))], start, start) if below and rng.random() < _PROMOTE else None
    )
    banned = [mask.column for mask in fork.test.masks if rng.random() < _BAN]
    n_leaves = fork.n_leaves + 1
    subtree = moves.objective.refitted(promoted or start, reach)
    subtree = moves.tune(moves.grow(subtree, reach, n_leaves + 1, moves.layout.without(banned)), reach)
    return moves.tune(moves.prune(subtree, reach, n_leaves), reach)
