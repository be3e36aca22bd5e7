"""TREPAN as a scikit-learn estimator."""

from collections import deque
from collections.abc import Iterable, Iterator
from threading import Event
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from trepan_core.growth.loop import grow, refuse_excess
from trepan_core.growth.steps import Step
from trepan_core.models.oracle import Oracle
from trepan_core.sampling.evidence import enough_rows
from trepan_core.settings import DEFAULTS, SETTINGS, Settings
from trepan_core.tables.coding import checked_rows
from trepan_core.tables.schema import class_array
from trepan_core.tables.subsets import sample_positions


class TrepanClassifier(ClassifierMixin, BaseEstimator):
    """A small decision tree that imitates a trained classifier.

    `model` is a loaded model, a fitted scikit-learn estimator or pipeline, a torch module, any object with
    `predict`, or a function. `trepan_core.settings.Settings` describes the other parameters.
    """

    def __init__(
        self,
        model: Any,
        max_nodes: int = DEFAULTS.max_nodes,
        min_examples_per_node: int = DEFAULTS.min_examples_per_node,
        max_conditions: int = DEFAULTS.max_conditions,
        max_total_conditions: int | None = DEFAULTS.max_total_conditions,
        method: str = DEFAULTS.method,
        exclude: Iterable[str | int] = DEFAULTS.exclude,
        categorical: Iterable[str | int] = DEFAULTS.categorical,
        class_weight: str | None = DEFAULTS.class_weight,
        random_state: int | None = DEFAULTS.random_state,
    ) -> None:
        self.model = model
        self.max_nodes = max_nodes
        self.min_examples_per_node = min_examples_per_node
        self.max_conditions = max_conditions
        self.max_total_conditions = max_total_conditions
        self.method = method
        self.exclude = exclude
        self.categorical = categorical
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Grow the tree on all of X. The model supplies the classes, so y is ignored."""
        deque(self.grow(X), maxlen=0)
        return self

    def grow(self, X: Any, cancel: Event | None = None) -> Iterator[Step]:
        """`fit`, one step at a time. Stop early and the estimator keeps the tree so far."""
        settings = Settings(**{name: getattr(self, name) for name in SETTINGS})
        rows = checked_rows(X)
        refuse_excess(settings, rows.shape[1])
        oracle = Oracle(self.model)
        real = oracle.real_rows(rows, sample_positions(len(rows), enough_rows(rows.shape[1])))
        for step in grow(real, oracle, settings, cancel):
            # It keeps any scaling that was estimated from these rows.
            self._model = oracle.model
            self.tree_ = step.tree
            self.classes_ = class_array(step.tree.classes)
            self.n_queries_ = step.n_queries
            self.n_features_in_ = rows.shape[1]
            self._column_labels = rows.columns if isinstance(rows, pd.DataFrame) else None
            yield step

    @property
    def feature_names_in_(self) -> np.ndarray:
        if self._column_labels is None or not all(isinstance(label, str) for label in self._column_labels):
            raise AttributeError("The estimator was not fitted on named columns.")
        return np.array(self._column_labels, dtype=object)

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.tree_.predict(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        """How the model's answers divide in each row's leaf, with columns as in `classes_`."""
        check_is_fitted(self)
        return self.tree_.predict_proba(X)

    def fidelity(self, X: Any) -> float:
        """The share of rows on which tree and model agree. It is fair only on rows held out from `fit`."""
        check_is_fitted(self)
        return self.tree_.fidelity(X, self._model.answer(self._as_fitted(X))[1]).value

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Fidelity; or, given y, the tree's accuracy on it."""
        return self.fidelity(X) if y is None else super().score(X, y, sample_weight)

    def _as_fitted(self, X: Any) -> pd.DataFrame | np.ndarray:
        """The rows with the columns, and in the form, that the model had during `fit`."""
        schema = self.tree_.schema
        frame = schema.select(checked_rows(X), schema.names)
        if self._column_labels is None:
            return frame.to_numpy()
        return frame.infer_objects().set_axis(self._column_labels, axis=1)

    def __sklearn_clone__(self) -> Self:
        # scikit-learn's own clone would replace the model with an unfitted copy.
        return type(self)(**self.get_params(deep=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags
