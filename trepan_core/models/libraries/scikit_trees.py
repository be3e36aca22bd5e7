"""Where scikit-learn's trees show that training had no missing value.

A split that met none sends gaps to its larger child. One that met some sends them where they fit best.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

# A small node seldom holds a gap, so a split counts for its share of the rows. A forest needs more, as it
# looks for gaps node by node, and boosting once for all.
ENOUGH_IN_FORESTS = 6
ENOUGH_IN_BOOSTING = 1


class Nodes(NamedTuple):
    is_split: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    gaps_go_left: np.ndarray
    left: np.ndarray
    right: np.ndarray
    size: np.ndarray


def forest_without_gaps(model: Any) -> list[int]:
    """For a single tree too."""
    trees = (one.tree_ for one in getattr(model, "estimators_", [model]))
    nodes = (
        Nodes(
            tree.children_left >= 0,
            tree.feature,
            tree.threshold,
            tree.missing_go_to_left,
            tree.children_left,
            tree.children_right,
            tree.n_node_samples,
        )
        for tree in trees
    )
    return _following_size(nodes, model.n_features_in_, ENOUGH_IN_FORESTS).tolist()


def boosting_without_gaps(model: Any) -> list[int]:
    """Among the numbers of a HistGradientBoosting model, whose trees have no public form."""
    fields = ("feature_idx", "num_threshold", "missing_go_to_left", "left", "right", "count")
    nodes = (
        Nodes(
            (tree.nodes["is_leaf"] | tree.nodes["is_categorical"]) == 0, *(tree.nodes[one] for one in fields)
        )
        for trees in getattr(model, "_predictors", ())
        for tree in trees
    )
    found = _following_size(nodes, model.n_features_in_, ENOUGH_IN_BOOSTING)
    if model.is_categorical_ is not None:  # Its trees number the categorical inputs first.
        found = np.argsort(~model.is_categorical_, kind="stable")[found]
    return found.tolist()


def _following_size(trees: Iterable[Nodes], width: int, enough: int) -> np.ndarray:
    """`enough` splits must lean each way: gaps that act as low values go left whichever child is larger."""
    n_splits, n_against = np.zeros((2, width)), np.zeros(width)
    for nodes in trees:
        splits = nodes.is_split
        left_is_larger = nodes.size[nodes.left[splits]] > nodes.size[nodes.right[splits]]
        against = (nodes.gaps_go_left[splits] != left_is_larger) | np.isinf(nodes.threshold[splits])
        np.add.at(
            n_splits, (left_is_larger.astype(int), nodes.feature[splits]), nodes.size[splits] / nodes.size[0]
        )
        n_against += np.bincount(nodes.feature[splits], against, width)
    return np.flatnonzero((n_splits.min(axis=0) >= enough) & (n_against == 0))
