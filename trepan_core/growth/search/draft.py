"""Best-first growth: of the whole tree as the user watches, and of each subtree that refinement regrows."""

import numpy as np

from trepan_core.binning.masks import MaskTest
from trepan_core.growth.search.objective import Objective
from trepan_core.growth.search.tree import Fork, Leaf, Place, Subtree, grafted, walk
from trepan_core.sampling.evidence import Evidence
from trepan_core.tree.nodes import NO, YES, Stop


class Draft:
    """A search tree, with the leaves that may yet be split. Each change returns the nodes that it made."""

    def __init__(self, sample: Evidence | Objective, tree: Subtree, rows: np.ndarray) -> None:
        self.tree, self._sample = tree, sample
        self._open: dict[str, tuple[float, Place]] = {}
        for place in walk(tree, rows, sample.divide):
            self._offer(place)

    def most_promising_leaf(self, above: float = -np.inf) -> Place | None:
        """The one with most loss, if that is above a bound. It is offered only once."""
        path = max(self._open, key=lambda path: self._open[path][0], default=None)
        return self._open.pop(path)[1] if path is not None and self._open[path][0] > above else None

    def split(self, leaf: Place, test: MaskTest) -> list[Place]:
        sides = self._sample.divide(test, leaf.rows)
        yes, no = (
            Place(leaf.path + turn, Leaf(self._sample.best_answer(rows)), rows)
            for turn, rows in zip((YES, NO), sides, strict=True)
        )
        self._offer(yes)
        self._offer(no)
        return [self._replace(leaf, Fork(test, yes.node, no.node)), yes, no]

    def close(self, leaf: Place, stop: Stop) -> list[Place]:
        return [self._replace(leaf, Leaf(self._sample.best_answer(leaf.rows), stop))]

    def _offer(self, place: Place) -> None:
        if isinstance(place.node, Leaf):
            self._open[place.path] = self._sample.loss_of(place.node.answer, place.rows), place

    def _replace(self, leaf: Place, node: Subtree) -> Place:
        self.tree = grafted(self.tree, leaf.path, node)
        return leaf._replace(node=node)
