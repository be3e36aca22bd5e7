"""What a skops file may hold without the user's trust."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from trepan_core.errors import ModelError

# Beyond what skops itself trusts: the parts of fitted scikit-learn classifiers, which only compute.
# A partial can hold only a function that is itself trusted.
TRUSTED_BY_MODULE = {
    "functools": "partial",
    "numpy": "dtype",
    "sklearn.calibration": "_CalibratedClassifier _SigmoidCalibration _TemperatureScaling",
    "sklearn.compose._column_transformer": "make_column_selector _RemainderColsList",
    "sklearn.ensemble._hist_gradient_boosting.predictor": "TreePredictor",
    "sklearn.feature_selection._mutual_info": "mutual_info_classif",
    "sklearn.feature_selection._univariate_selection": "chi2 f_classif",
    "sklearn.gaussian_process._gpc": "_BinaryGaussianProcessClassifierLaplace",
    "sklearn.gaussian_process.kernels": "ConstantKernel Matern Product RBF Sum WhiteKernel",
    "sklearn.metrics._classification": "accuracy_score balanced_accuracy_score f1_score log_loss "
    "precision_score recall_score",
    "sklearn.metrics._dist_metrics": "EuclideanDistance64 ManhattanDistance64 MinkowskiDistance64",
    "sklearn.metrics._ranking": "average_precision_score roc_auc_score",
    "sklearn.metrics._scorer": "_CurveScorer _PassthroughScorer _Scorer",
    "sklearn.model_selection._split": "KFold RepeatedStratifiedKFold StratifiedKFold StratifiedShuffleSplit",
    "sklearn.multiclass": "_ConstantPredictor",
    "sklearn.neighbors._ball_tree": "BallTree",
    "sklearn.neighbors._kd_tree": "KDTree",
    "sklearn.neural_network._stochastic_optimizers": "AdamOptimizer SGDOptimizer",
    "sklearn.tree._tree": "Tree",
    "sklearn.utils._bunch": "Bunch",
    "sklearn.utils._metadata_requests": "MetadataRequest MethodMetadataRequest",
    "sklearn.utils.validation": "check_array",
}
TRUSTED_TYPES = [f"{module}.{name}" for module, names in TRUSTED_BY_MODULE.items() for name in names.split()]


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
