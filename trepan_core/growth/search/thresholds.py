"""Moves each threshold that a tree uses to the best readable number between its neighbours."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numba import njit

from trepan_core.binning.masks import Mask, MaskTest
from trepan_core.binning.thresholds import finer_thresholds
from trepan_core.sampling.evidence import Evidence
from trepan_core.tree.nodes import NO, ROOT, YES


def polish_thresholds(evidence: Evidence, tests: dict[str, MaskTest], price: float) -> None:
    """The tests stay as they are: it is the bins that move. Another digit must buy a quarter of the price."""
    costs = evidence.costs(np.arange(len(evidence)))
    ends, route = router(tests)
    leaves = route(evidence.binned)
    masses = np.bincount(leaves * evidence.n_classes + evidence.labels, costs, len(ends) * evidence.n_classes)
    leaf_labels, sizes = (
        masses.reshape(len(ends), -1).argmax(axis=1),
        np.bincount(leaves, minlength=len(ends)),
    )

    for column, users in _users(tests, evidence.bins.layout.is_category).items():
        bins = np.ascontiguousarray(evidence.binned[:, column])
        for cut, paths in sorted(users.items()):
            # Only rows in the two bins beside the threshold, and below a test that uses it, can move.
            below, above = cut + 1, cut + 2
            beside = np.flatnonzero((bins == below) | (bins == above))
            rows = beside[np.array([end.startswith(paths) for end in ends])[leaves[beside]]]
            rows = rows[np.argsort(evidence.values[rows, column], kind="stable")]
            values = evidence.values[rows, column]
            both_ways = np.tile(evidence.binned[rows], (2, 1))
            both_ways[:, column] = np.repeat([below, above], len(rows))
            reached = route(both_ways).reshape(2, -1)
            right_below, right_above = costs[rows] * (leaf_labels[reached] == evidence.labels[rows])
            threshold = _best_threshold(evidence, column, cut, values, right_below - right_above, price / 4)

            moved = np.where(values <= threshold, *reached)
            resized = (
                sizes
                + np.bincount(moved, minlength=len(ends))
                - np.bincount(leaves[rows], minlength=len(ends))
            )
            if resized.all():
                leaves[rows], sizes = moved, resized
                evidence.bins.thresholds[column, cut] = threshold
                bins[beside] = np.where(evidence.values[beside, column] <= threshold, below, above)
                evidence.binned[beside, column] = bins[beside]


def _users(tests: dict[str, MaskTest], is_category: np.ndarray) -> dict[int, dict[int, tuple[str, ...]]]:
    """The paths of the tests that use each threshold, by column and cut."""
    users: dict[int, dict[int, tuple[str, ...]]] = {}
    for mask, path in sorted((mask, path) for path, test in tests.items() for mask in test.masks):
        if not is_category[mask.column] and mask.cut >= 0:
            cuts = users.setdefault(mask.column, {})
            cuts[mask.cut] = (*cuts.get(mask.cut, ()), path)
    return users


def _best_threshold(
    evidence: Evidence, column: int, cut: int, values: np.ndarray, gains: np.ndarray, price: float
) -> float:
    """`gains` holds what each of the sorted values gains by falling below the threshold."""
    coding, thresholds = evidence.coding.columns[column], evidence.bins.thresholds[column]
    totals = np.append(0, gains.cumsum())
    low, high = (
        thresholds[cut - 1] if cut else coding.column.low,
        min(thresholds[cut + 1], coding.column.high),
    )
    best = thresholds[cut]
    best_total = totals[np.searchsorted(values, best, side="right")]
    for grid in finer_thresholds(coding, low, high):
        scores = totals[np.searchsorted(values, grid, side="right")]
        if scores.max() > best_total + price:
            ties = grid[scores == scores.max()]
            best, best_total = ties[len(ties) // 2], scores.max()
    return float(best)


def router(tests: dict[str, MaskTest]) -> tuple[list[str], Callable[[np.ndarray], np.ndarray]]:
    """The paths of the leaves, and a function from binned rows to their places in that list."""
    ends = [child for path in tests for child in (path + YES, path + NO) if child not in tests] or [ROOT]
    place = {path: index for index, path in enumerate(tests)} | {
        path: ~index for index, path in enumerate(ends)
    }
    masks: list[Mask] = []
    nodes = []
    for path, test in tests.items():
        nodes.append((len(masks), len(masks) + test.n, test.m, place[path + YES], place[path + NO]))
        masks += test.masks
    return ends, partial(
        _descend,
        place[ROOT],
        np.array(nodes, np.int64).reshape(-1, 5),
        np.array(masks, np.int64).reshape(-1, 2),
    )


@njit(nogil=True, cache=True)
def _descend(root: int, nodes: np.ndarray, masks: np.ndarray, binned: np.ndarray) -> np.ndarray:
    leaves = np.empty(len(binned), np.intp)
    for row in range(len(binned)):
        at = root
        while at >= 0:
            met = 0
            for index in range(nodes[at, 0], nodes[at, 1]):
                met += masks[index, 1] >> binned[row, np.uintp(masks[index, 0])] & 1
            at = nodes[at, 3] if met >= nodes[at, 2] else nodes[at, 4]
        leaves[row] = ~at
    return leaves
