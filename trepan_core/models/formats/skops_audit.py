"""What a skops file may hold without the user's trust."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from trepan_core.errors import ModelError

# Beyond what skops itself trusts. Each holds only data, and building one runs no code of the file's choosing.
TRUSTED_TYPES = ("numpy.dtype",)


def check_trees(model: Any) -> None:
    """Compiled prediction follows a tree's indices unchecked, so a damaged one would read stray memory."""
    for part in _parts(model, set()):
        if type(part).__name__ == "Tree" and hasattr(part, "children_left"):
            if not 0 < part.node_count <= part.capacity:
                raise _damaged()
            _check(
                part.children_left != -1,
                part.children_left,
                part.children_right,
                part.feature,
                part.n_features,
            )
        for tree in (tree for trees in getattr(part, "_predictors", ()) for tree in trees):
            nodes = tree.nodes
            splits = nodes["is_leaf"] == 0
            _check(splits, nodes["left"], nodes["right"], nodes["feature_idx"], part.n_features_in_)
            if (
                nodes["bitset_idx"][splits & (nodes["is_categorical"] != 0)] >= len(tree.raw_left_cat_bitsets)
            ).any():
                raise _damaged()


def _check(splits: np.ndarray, left: np.ndarray, right: np.ndarray, feature: np.ndarray, width: int) -> None:
    # Children come after their parent, which also rules out a loop.
    parents = np.flatnonzero(splits)
    children_fit = all(
        ((parents < side[splits]) & (side[splits] < len(splits))).all() for side in (left, right)
    )
    if not (len(splits) and children_fit and ((feature[splits] >= 0) & (feature[splits] < width)).all()):
        raise _damaged()


def _damaged() -> ModelError:
    return ModelError("A tree in the model points outside itself, so the file is damaged. Save it again.")


def _parts(value: Any, seen: set[int]) -> Iterator[Any]:
    if id(value) in seen or isinstance(value, type):
        return
    seen.add(id(value))
    yield value
    if isinstance(value, np.ndarray):
        children = list(value.flat) if value.dtype == object else []
    elif isinstance(value, Mapping):
        children = list(value.values())
    else:
        children = list(value if isinstance(value, list | tuple) else getattr(value, "__dict__", {}).values())
    for child in children:
        yield from _parts(child, seen)
