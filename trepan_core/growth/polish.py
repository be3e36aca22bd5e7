"""Moves each threshold that a tree uses to the best readable number between its neighbours."""

import numpy as np

from trepan_core.sampling.evidence import Evidence
from trepan_core.tables.masks import MaskTest
from trepan_core.tables.thresholds import finer_thresholds
from trepan_core.tree.nodes import NO, ROOT, YES


def polish_thresholds(evidence: Evidence, tests: dict[str, MaskTest], price: float) -> None:
    """The tests stay as they are: it is the bins that move. Another digit must buy a quarter of the price."""
    costs = evidence.costs(np.arange(len(evidence)))
    leaves = _leaves(tests, evidence.binned)
    masses = np.zeros((len(tests) + 1, evidence.n_classes))
    np.add.at(masses, (leaves, evidence.labels), costs)
    leaf_labels = masses.argmax(axis=1)

    numbers = ~evidence.bins.layout.is_category
    masks = {mask for test in tests.values() for mask in test.masks if numbers[mask.column] and mask.cut >= 0}
    for column, cut in sorted({(mask.column, mask.cut) for mask in masks}):
        # Only the rows in the two bins beside the threshold can change sides.
        below, above = cut + 1, cut + 2
        bins = np.ascontiguousarray(evidence.binned[:, column])
        rows = np.flatnonzero((bins == below) | (bins == above))
        rows = rows[np.argsort(evidence.values[rows, column], kind="stable")]
        values = evidence.values[rows, column]
        both_ways = np.tile(evidence.binned[rows], (2, 1))
        both_ways[:, column] = np.repeat([below, above], len(rows))
        reached = _leaves(tests, both_ways).reshape(2, -1)
        right_below, right_above = costs[rows] * (leaf_labels[reached] == evidence.labels[rows])
        threshold = _best_threshold(evidence, column, cut, values, right_below - right_above, price / 4)

        moved = leaves.copy()
        moved[rows] = np.where(values <= threshold, *reached)
        if np.bincount(moved, minlength=len(masses)).all():
            leaves = moved
            evidence.bins.thresholds[column, cut] = threshold
            evidence.binned[rows, column] = np.where(values <= threshold, below, above)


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


def _leaves(tests: dict[str, MaskTest], binned: np.ndarray) -> np.ndarray:
    """The number, in pre-order, of the leaf that each row reaches."""
    leaves = np.empty(len(binned), np.intp)
    pending, number = [(ROOT, np.arange(len(binned)))], 0
    while pending:
        path, rows = pending.pop()
        if path in tests:
            passes = tests[path].passes(binned, rows)
            pending += (path + NO, rows[~passes]), (path + YES, rows[passes])
        else:
            leaves[rows], number = number, number + 1
    return leaves
