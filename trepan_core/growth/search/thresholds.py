"""Moves each threshold that a tree uses to the best readable number between its neighbours."""

from functools import partial

import numpy as np

from trepan_core.binning.masks import MaskTest
from trepan_core.binning.thresholds import finer_thresholds
from trepan_core.growth.search.tree import Fork, Leaf, Subtree, nodes, walk
from trepan_core.sampling.evidence import Evidence


def polish_thresholds(evidence: Evidence, tree: Subtree, price: float) -> None:
    """The masks stay as they are: it is the bins that move. Another digit must buy a quarter of the price."""
    ends = {
        path: place for place, path in enumerate(path for path, node in nodes(tree) if isinstance(node, Leaf))
    }
    leaves = leaves_reached(tree, ends, evidence.binned)
    answers = np.array([evidence.best_answer(np.flatnonzero(leaves == place)) for place in ends.values()])
    count = partial(np.bincount, minlength=len(ends))
    sizes = count(leaves)

    for (column, cut), paths in _users(tree, evidence.bins.layout.is_category).items():
        # Only rows in the two bins beside the threshold, and below a test that uses it, can move.
        below, above, bins = cut + 1, cut + 2, np.ascontiguousarray(evidence.binned[:, column])
        beside = np.flatnonzero((bins == below) | (bins == above))
        rows = beside[np.array([end.startswith(paths) for end in ends])[leaves[beside]]]
        rows = rows[np.argsort(evidence.values_of(column, rows), kind="stable")]
        values = evidence.values_of(column, rows)
        both_ways = np.tile(evidence.binned[rows], (2, 1))
        both_ways[:, column] = np.repeat([below, above], len(rows))
        reached = leaves_reached(tree, ends, both_ways).reshape(2, -1)
        if_below, if_above = evidence.costs(rows) * evidence.target.losses(
            evidence.answers[rows], answers[reached]
        )
        threshold = _best_threshold(evidence, column, cut, values, if_above - if_below, price / 4)

        moved = np.where(values <= threshold, *reached)
        if (resized := sizes + count(moved) - count(leaves[rows])).all():
            leaves[rows], sizes = moved, resized
            evidence.move_threshold(column, cut, threshold, beside)


def leaves_reached(tree: Subtree, ends: dict[str, int], binned: np.ndarray) -> np.ndarray:
    """For each row, the number that `ends` gives the path of its leaf."""
    leaves = np.empty(len(binned), np.intp)
    for path, _, rows in walk(tree, np.arange(len(binned)), partial(MaskTest.divide, binned=binned)):
        if path in ends:
            leaves[rows] = ends[path]
    return leaves


def _users(tree: Subtree, is_category: np.ndarray) -> dict[tuple[int, int], tuple[str, ...]]:
    """The paths of the tests that use each threshold, by column and cut."""
    users: dict[tuple[int, int], tuple[str, ...]] = {}
    for path, node in nodes(tree):
        for mask in node.test.masks if isinstance(node, Fork) else ():
            if not is_category[mask.column] and mask.cut >= 0:
                users[mask.column, mask.cut] = (*users.get((mask.column, mask.cut), ()), path)
    return dict(sorted(users.items()))


def _best_threshold(
    evidence: Evidence, column: int, cut: int, values: np.ndarray, gains: np.ndarray, price: float
) -> float:
    """`gains` holds what each of the sorted values gains by falling below the threshold."""
    coding, thresholds = evidence.coding_of(column), evidence.bins.thresholds[column]
    totals = np.append(0, gains.cumsum())
    low, high = (
        thresholds[cut - 1] if cut else coding.column.low,
        min(thresholds[cut + 1], coding.column.high),
    )
    best = thresholds[cut]
    grids = finer_thresholds(coding, low, high)
    # One day is as easy to read as another.
    own = (
        0 if coding.column.dates else next((at for at, grid in enumerate(grids) if best in grid), len(grids))
    )
    best_total = totals[np.searchsorted(values, best, side="right")] - price * own
    for fineness, grid in enumerate(grids):
        scores = totals[np.searchsorted(values, grid, side="right")] - price * fineness
        if scores.max() > best_total:
            ties = grid[scores == scores.max()]
            best, best_total = ties[len(ties) // 2], scores.max()
    return float(best)
