"""A tree as index arrays, with which whole batches go up or down it in a few steps whatever its depth."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from trepan_core.classtree.shape import Branch


class Paths(NamedTuple):
    """Edges are numbered: all the left ones, all the right ones, and last a dummy that leads to the root."""

    order: Any
    starts: Any
    stops: Any
    """The leaves below each edge."""
    edge_to_branch: Any
    edge_to_class: Any
    branch_of_class: Any
    ancestors: Any
    """Row r holds each branch's ancestor 2**r levels up, or the root."""

    @classmethod
    def of(cls, branches: Sequence[Branch], order: Sequence[int]) -> Self:
        sides = [branch.sides[turn] for turn in (0, 1) for branch in branches]
        # A lone class hangs from a root that is no branch.
        n_branches = max(len(branches), 1)
        edge_to_branch, edge_to_class = np.full(n_branches, len(sides)), np.full(len(order), len(sides))
        for edge, side in enumerate(sides):
            if side.branch is None:
                edge_to_class[order[side.start]] = edge
            else:
                edge_to_branch[side.branch] = edge
        ancestors, above = [], edge_to_branch % n_branches
        while above.any():
            ancestors.append(above)
            above = above[above]
        return cls(
            order=np.array(order),
            starts=np.array([side.start for side in sides], int),
            stops=np.array([side.stop for side in sides], int),
            edge_to_branch=edge_to_branch,
            edge_to_class=edge_to_class,
            branch_of_class=edge_to_class % n_branches,
            ancestors=np.array(ancestors, int).reshape(-1, n_branches),
        )

    def side_totals(self, values: Any, add: Callable[[Any, Any], Any] = operator.add) -> tuple[Any, Any]:
        """From one row a class, the total on the left and on the right of each branch. Arrays or tensors.

        A side is a run of leaves, and so a few blocks of 1, 2, 4, … leaves. The difference of two running
        totals would be shorter to write, but would lose a small side beside a large one.
        """
        blocks = values[self.order]
        totals, low, high = blocks[self.starts], self.starts + 1, self.stops
        while (unfinished := low < high).any():
            for is_odd, block in ((low % 2 == 1, low), (high % 2 == 1, high - 1)):
                edges = np.flatnonzero(unfinished & is_odd)
                totals[edges] = add(totals[edges], blocks[block[edges]])
            blocks, low, high = add(blocks[:-1:2], blocks[1::2]), (low + 1) // 2, high // 2
        return totals[: len(totals) // 2], totals[len(totals) // 2 :]
