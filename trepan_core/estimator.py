"""TREPAN as scikit-learn estimators."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from threading import Event
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from trepan_core.errors import ModelError, TrepanWarning
from trepan_core.growth.loop import grow, refuse_excess
from trepan_core.growth.steps import Step
from trepan_core.models.answers import Answers
from trepan_core.models.feeding.guesses import guess_words
from trepan_core.models.model import Model, as_model
from trepan_core.models.oracle import Oracle
from trepan_core.phrases import listed
from trepan_core.sampling.evidence import enough_rows
from trepan_core.settings import DEFAULTS, SETTINGS, Settings
from trepan_core.tables.coding import checked_rows
from trepan_core.tables.schema import Category, class_array
from trepan_core.tables.subsets import sample_positions


class _Trepan(BaseEstimator):
    """What the two estimators share."""

    model: Any

    def fit(self, X: Any, y: Any = None) -> Self:
        """Grow the tree on all of X. The model supplies the answers, so y is ignored."""
        deque(self.grow(X), maxlen=0)
        return self

    def grow(self, X: Any, cancel: Event | None = None) -> Iterator[Step]:
        """`fit`, one step at a time. Stop early and the estimator keeps the tree so far."""
        settings = Settings(
            **{name: value for name, value in self.get_params(deep=False).items() if name in SETTINGS}
        )
        rows = checked_rows(X)
        refuse_excess(settings, rows.shape[1])
        oracle = Oracle(self._as_model())
        real = oracle.real_rows(rows, sample_positions(len(rows), enough_rows(rows.shape[1])))
        self._refuse_other_kind(real.answers)
        if (recipe := oracle.model.recipe) and not recipe.is_confirmed:
            warnings.warn(f"The feeding is unconfirmed: {guess_words(recipe)}.", TrepanWarning, stacklevel=3)
        for step in grow(real, oracle, settings, cancel):
            # It keeps any scaling that was estimated from these rows.
            self._model = oracle.model
            self.tree_ = step.tree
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

    def fidelity(self, X: Any) -> float:
        """Agreement with the model, or R² against it. It is fair only on rows held out from `fit`."""
        check_is_fitted(self)
        return self.tree_.fidelity(X, self._model.answer(self._as_fitted(X))[1]).value

    def _as_model(self) -> Model:
        raise NotImplementedError

    def _refuse_other_kind(self, answers: Answers) -> None:
        raise NotImplementedError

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


class TrepanClassifier(ClassifierMixin, _Trepan):
    """A small decision tree that imitates a trained classifier.

    `model` is a loaded model, a fitted scikit-learn estimator or pipeline, a torch module, any object with
    `predict`, or a function. `outputs` says what it returns, where that is in doubt.
    `trepan_core.settings.Settings` describes the other parameters.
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
        threshold: float | None = None,
        positive: Category | None = None,
        outputs: str | None = None,
        shape: str = DEFAULTS.shape,
        pairs: bool = DEFAULTS.pairs,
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
        self.threshold = threshold
        self.positive = positive
        self.outputs = outputs
        self.shape = shape
        self.pairs = pairs

    @property
    def classes_(self) -> np.ndarray:
        return class_array(self.tree_.classes)

    def predict_proba(self, X: Any) -> np.ndarray:
        """How the model's answers divide in each row's leaf, with columns as in `classes_`."""
        check_is_fitted(self)
        return self.tree_.predict_proba(X)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Fidelity; or, given y, the tree's accuracy on it."""
        return self.fidelity(X) if y is None else super().score(X, y, sample_weight)

    def _as_model(self) -> Model:
        return as_model(self.model, outputs=self.outputs)

    def _refuse_other_kind(self, answers: Answers) -> None:
        if answers.are_numbers:
            raise ModelError("The model gives a number, not a class. Use TrepanRegressor.")


class TrepanRegressor(RegressorMixin, _Trepan):
    """The same for a model that gives a number, or for a classifier's `probability_of` one class."""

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
        random_state: int | None = DEFAULTS.random_state,
        probability_of: Category | None = None,
        shape: str = DEFAULTS.shape,
        pairs: bool = DEFAULTS.pairs,
    ) -> None:
        self.model = model
        self.max_nodes = max_nodes
        self.min_examples_per_node = min_examples_per_node
        self.max_conditions = max_conditions
        self.max_total_conditions = max_total_conditions
        self.method = method
        self.exclude = exclude
        self.categorical = categorical
        self.random_state = random_state
        self.probability_of = probability_of
        self.shape = shape
        self.pairs = pairs

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Fidelity; or, given y, the tree's R² on it."""
        return self.fidelity(X) if y is None else super().score(X, y, sample_weight)

    def _as_model(self) -> Model:
        model = as_model(self.model)
        is_open = not (model.signature.classes or model.signature.outputs or model.options.outputs)
        return model.with_options(outputs="number") if is_open and self.probability_of is None else model

    def _refuse_other_kind(self, answers: Answers) -> None:
        if not answers.are_numbers and self.probability_of is None:
            raise ModelError(
                f"The model gives the classes {listed(answers.classes)}. Use TrepanClassifier, or name one "
                f"of them in probability_of."
            )
