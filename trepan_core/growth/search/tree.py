"""The tree that every search works on. It is immutable, so a trial change shares all that it leaves alone."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from trepan_core.binning.masks import MaskTest, Region
from trepan_core.targets.target import Answer
from trepan_core.tree.nodes import NO, ROOT, YES, Stop


class Leaf:
    n_leaves, n_conditions = 1, 0

    def __init__(self, answer: Answer, stop: Stop | None = None) -> None:
        self.answer, self.stop = answer, stop


class Fork:
    def __init__(self, test: MaskTest, yes: "Subtree", no: "Subtree") -> None:
        self.test, self.yes, self.no = test, yes, no
        self.n_leaves: int = yes.n_leaves + no.n_leaves
        self.n_conditions: int = test.n + yes.n_conditions + no.n_conditions
        self.reading_cost: float | None = None
        """Kept here by `total_reading_cost`."""

    def over(self, yes: "Subtree", no: "Subtree") -> "Fork":
        """The same test over other subtrees."""
        return self if yes is self.yes and no is self.no else Fork(self.test, yes, no)


Subtree = Leaf | Fork
Divide = Callable[[MaskTest, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""From a test and some rows to those that pass and those that fail."""


class Place(NamedTuple):
    """A node with the rows that reach it."""

    path: str
    node: Subtree
    rows: np.ndarray


def walk(subtree: Subtree, rows: np.ndarray, divide: Divide, path: str = ROOT) -> Iterator[Place]:
    """In pre-order, down to the nodes that no row reaches."""
    pending = [Place(path, subtree, rows)]
    while pending:
        path, node, rows = place = pending.pop()
        yield place
        if isinstance(node, Fork) and len(rows):
            yes, no = divide(node.test, rows)
            pending += Place(path + NO, node.no, no), Place(path + YES, node.yes, yes)


def nodes(subtree: Subtree) -> Iterator[tuple[str, Subtree]]:
    """Each with its path, in pre-order."""
    return (place[:2] for place in walk(subtree, np.zeros(1), lambda _, rows: (rows, rows)))


def region(tree: Subtree, path: str) -> Region:
    tests = []
    for turn in path:
        assert isinstance(tree, Fork)
        tests.append(tree.test if turn == YES else tree.test.negated())
        tree = tree.yes if turn == YES else tree.no
    return tuple(tests)


def grafted(root: Subtree, path: str, subtree: Subtree) -> Subtree:
    """The tree with another subtree at the path, or as near to it as the tree goes."""
    if not path or isinstance(root, Leaf):
        return subtree
    if path[0] == YES:
        return root.over(grafted(root.yes, path[1:], subtree), root.no)
    return root.over(root.yes, grafted(root.no, path[1:], subtree))
