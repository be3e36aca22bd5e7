"""scikit-learn estimators and pipelines, among them the wrappers of the boosters."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from trepan_core.errors import ModelError
from trepan_core.models.libraries import lineage, predictor_of
from trepan_core.models.libraries.catboost_models import refuse_unusable
from trepan_core.models.libraries.entrance import Entrance
from trepan_core.models.libraries.pipelines import steps_of
from trepan_core.models.libraries.plain import as_array, classes_of, plain_predictor
from trepan_core.models.libraries.scikit_inputs import inputs_of
from trepan_core.models.libraries.xgboost_models import refuse_several_targets
from trepan_core.models.messages import several_targets
from trepan_core.models.predictor import Output, Predictor, Signature

# For these, predict is the most probable class, so one call gives both. Any other is asked twice: an SVC or a
# tuned threshold departs from it only near the boundary, where a probe could miss it and a tree would not.
_PLAIN_CLASSIFIERS = """
    AdaBoostClassifier BaggingClassifier CalibratedClassifierCV DecisionTreeClassifier ExtraTreeClassifier
    ExtraTreesClassifier GaussianNB GradientBoostingClassifier HistGradientBoostingClassifier
    KNeighborsClassifier LinearDiscriminantAnalysis LogisticRegression LogisticRegressionCV MLPClassifier
    RandomForestClassifier
"""
PREDICTS_MOST_PROBABLE = {
    *(f"sklearn.{name}" for name in _PLAIN_CLASSIFIERS.split()),
    "lightgbm.LGBMClassifier",
    "xgboost.XGBClassifier",
    "xgboost.XGBRFClassifier",
}


def estimator_predictor(model: Any) -> Predictor:
    if not hasattr(model, "predict") and hasattr(model, "fit_transform"):
        return predictor_of({type(model).__name__: model})  # which says that the model is lacking
    if not hasattr(model, "predict") or not hasattr(model, "fit"):
        return plain_predictor(model)
    steps = steps_of(model)
    last = steps[-1]
    if lineage(last)[0].startswith(("sklearn.", "xgboost.", "lightgbm.")):
        _require_fitted(last)
    _refuse_several_labels(last)
    inputs, admit = entrance_of(model)
    if "catboost.CatBoostRegressor" in lineage(last) or (
        "sklearn.BaseEstimator" in lineage(last) and is_regressor(last)
    ):
        return Predictor(
            replace(inputs, classes=None, outputs="number"), partial(_run, model, ["predict"], admit)
        )

    classes = classes_of(model)
    if classes is None or not hasattr(model, "predict_proba"):
        methods = ["predict"]
    elif lineage(last)[0] in PREDICTS_MOST_PROBABLE:
        methods = ["predict_proba"]
    else:
        methods = ["predict", "predict_proba"]

    signature = replace(
        inputs, classes=classes, outputs="labels" if classes and "predict" in methods else None
    )
    return Predictor(signature, partial(_run, model, methods, admit))


def _run(model: Any, methods: list[str], admit: Callable[[Any], Any], rows: Any) -> Output:
    return Output(*(as_array(getattr(model, method)(admit(rows))) for method in methods))


def entrance_of(estimator: Any) -> tuple[Signature, Callable[[Any], Any]]:
    """What a model or a transformer takes, and a function that puts rows in that form."""
    entrance = inputs_of(estimator)
    return entrance.signature, partial(_admitted, entrance)


def _admitted(entrance: Entrance, rows: Any) -> Any:
    signature, rows = entrance.signature, entrance.prepared(rows)
    # An estimator that was fitted on an array warns when it is given names.
    is_unnamed = signature.names is None and signature.width is not None
    if (
        is_unnamed
        and isinstance(rows, pd.DataFrame)
        and not (signature.needs_category_dtype and signature.categories)
    ):
        # A prepared column holds its own kind of blank.
        rows = rows.to_numpy() if entrance.preparations else rows.to_numpy(na_value=np.nan)
    return rows.copy()  # A transformer made with copy=False writes to its input.


def _refuse_several_labels(estimator: Any) -> None:
    """These would pass their labels off as the probabilities of one label's classes."""
    if "xgboost.XGBModel" in lineage(estimator):
        refuse_several_targets(estimator.get_booster())
    if "catboost.CatBoost" in lineage(estimator):
        refuse_unusable(estimator)
    if getattr(estimator, "out_activation_", None) == "logistic" and estimator.n_outputs_ > 1:
        raise several_targets(f"it was trained on {estimator.n_outputs_}")


def _require_fitted(estimator: Any) -> None:
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        raise ModelError(
            f"The {type(estimator).__name__} is not fitted. Call its fit method first."
        ) from None
