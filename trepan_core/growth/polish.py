"""Moves each threshold that a tree uses to the best readable number between its neighbours."""

import numpy as np

from trepan_core.sampling.evidence import Evidence
from trepan_core.tables.masks import MaskTest
from trepan_core.tables.thresholds import finer_thresholds
from trepan_core.tree.nodes import NO, ROOT, YES


def polish_thresholds(evidence: Evidence, tests: dict[str, MaskTest], price: float) -> None:
    """The tests stay as they are: it is the bins that move. An extra digit must buy a share of the price."""
    costs = evidence.costs(np.arange(len(evidence)))
    leaves = _leaves(tests, evidence.binned)
    masses = np.zeros((len(tests) + 1, evidence.n_classes))
    np.add.at(masses, (leaves, evidence.labels), costs)
    leaf_labels = masses.argmax(axis=1)

    is_category = evidence.bins.layout.is_category
    cuts = {
        (mask.column, mask.cut)
        for test in tests.values()
        for mask in test.masks
        if not is_category[mask.column]
    }
    for column, cut in sorted(cut for cut in cuts if cut[1] >= 0):
        sides = cut + 1, cut + 2
        bins = np.ascontiguousarray(evidence.binned[:, column])
        rows = np.flatnonzero((bins == sides[0]) | (bins == sides[1]))
        rows = rows[np.argsort(evidence.values[rows, column])]
        binned = np.tile(evidence.binned[rows], (2, 1))
        binned[:, column] = np.repeat(sides, len(rows))
        if_below, if_above = leaf_labels[_leaves(tests, binned)].reshape(2, -1) == evidence.labels[rows]
        gains = np.append(0, np.cumsum(costs[rows] * (if_below.astype(float) - if_above)))

        values, thresholds = evidence.values[rows, column], evidence.bins.thresholds[column]
        coding = evidence.coding.columns[column]
        low = thresholds[cut - 1] if cut else coding.column.low
        best = gains[np.searchsorted(values, thresholds[cut], side="right")]
        for grid in finer_thresholds(coding, low, min(thresholds[cut + 1], coding.column.high)):
            scores = gains[np.searchsorted(values, grid, side="right")]
            if scores.max() > best + price / 4:
                ties = grid[scores == scores.max()]
                best, thresholds[cut] = scores.max(), ties[0 if coding.has_gaps else len(ties) // 2]
        evidence.binned[rows, column] = np.where(values <= thresholds[cut], *sides)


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
