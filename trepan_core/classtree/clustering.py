"""A shape in which the classes that a model confuses are siblings."""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import ClusterNode, linkage, to_tree
from scipy.spatial.distance import squareform

from trepan_core.classtree.checks import checked_table
from trepan_core.classtree.shape import balanced_branches

_LEAST_COSINE = 1e-30
"""Forests give exact zeros, and some classes are never predicted."""


def cluster(probabilities: Any) -> tuple[list[int], list[int]]:
    """The split points and the class order."""
    table = checked_table(probabilities)
    if table.shape[1] == 1:
        return [], [0]
    distances = _distances(table) + 1e-9 * _balanced_distances(table.shape[1])
    root, nodes = to_tree(linkage(squareform(distances, checks=False), "complete"), rd=True)

    first_class: dict[int, int] = {}
    for node in nodes:
        first_class[node.id] = (
            node.id if node.is_leaf() else min(first_class[node.left.id], first_class[node.right.id])
        )
    split_points, order = [], []
    pending: list[ClusterNode] = [root]
    while pending:
        node = pending.pop()
        if node.is_leaf():
            order.append(node.id)
        else:
            left, right = sorted([node.left, node.right], key=lambda side: first_class[side.id])
            split_points.append(left.count)
            pending += [right, left]
    return split_points, order


def _distances(table: np.ndarray) -> np.ndarray:
    """Minus the log of the cosine between each two classes' columns."""
    peaks = table.max(axis=0)
    columns = table / np.where(peaks > 0, peaks, 1)
    overlaps = columns.T @ columns
    lengths = np.sqrt(overlaps.diagonal()).clip(min=1)
    return -np.log((overlaps / np.outer(lengths, lengths)).clip(_LEAST_COSINE, 1))


def _balanced_distances(n_classes: int) -> np.ndarray:
    """A trace of these settles ties, which would otherwise string the never-confused classes into a chain."""
    distances = np.zeros((n_classes, n_classes))
    for _, start, middle, stop in balanced_branches(n_classes):
        distances[start:middle, middle:stop] = stop - start
    return distances
