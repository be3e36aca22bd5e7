"""scikit-learn estimators and pipelines, among them the wrappers of XGBoost and LightGBM."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from trepan_core.errors import ModelError
from trepan_core.models.libraries import lineage, predictor_of
from trepan_core.models.libraries.pipelines import encoded_categories, names_taken, steps_of
from trepan_core.models.libraries.plain import as_array, classes_of, plain_predictor
from trepan_core.models.messages import several_targets
from trepan_core.models.predictor import Output, Predictor, Signature
from trepan_core.tables.schema import as_category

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
_SCALERS = "MaxAbsScaler MinMaxScaler PowerTransformer QuantileTransformer RobustScaler StandardScaler"
SCALERS = {f"sklearn.{name}" for name in _SCALERS.split()}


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
    if "sklearn.BaseEstimator" in lineage(last) and is_regressor(last):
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
    steps = steps_of(estimator)
    inputs = _inputs_of(steps)
    encoded = encoded_categories(steps, list(inputs.names)) if inputs.names else {}
    categories = {
        name: [as_category(one) for one in known if not pd.isna(one)] for name, known in encoded.items()
    }
    signature = replace(inputs, categories={**categories, **inputs.categories}, scaling=_scaling(steps))
    blanks = {name: _blank(known) for name, known in encoded.items() if known.dtype == object}
    return signature, partial(_admitted, signature, blanks)


def _admitted(signature: Signature, blanks: dict[str, Any], rows: Any) -> Any:
    # An estimator that was fitted on an array warns when it is given names.
    if signature.names is None and signature.width is not None and isinstance(rows, pd.DataFrame):
        rows = rows.to_numpy(na_value=np.nan)
    for name, blank in blanks.items():
        if rows[name].hasnans:
            rows = rows.assign(**{name: rows[name].astype(object).where(rows[name].notna(), blank)})
    return rows.copy()  # A transformer made with copy=False writes to its input.


def _blank(known: np.ndarray) -> Any:
    """An encoder tells None from NaN, and would take the one that it did not see for an unknown category."""
    return next((one for one in known[::-1] if pd.isna(one)), np.nan)


def _scaling(steps: list[Any]) -> Literal["inside", "possible", "likely"]:
    if any(lineage(part)[0] in SCALERS for step in steps for part in _parts(step)):
        return "inside"
    return (
        "likely" if lineage(steps[-1])[0] in ("sklearn.MLPClassifier", "sklearn.MLPRegressor") else "possible"
    )


def _refuse_several_labels(estimator: Any) -> None:
    """These two would pass their labels off as the probabilities of one label's classes."""
    if "xgboost.XGBModel" in lineage(estimator):
        predictor_of(estimator.get_booster())
    if getattr(estimator, "out_activation_", None) == "logistic" and estimator.n_outputs_ > 1:
        raise several_targets(f"it was trained on {estimator.n_outputs_}")


def _require_fitted(estimator: Any) -> None:
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        raise ModelError(
            f"The {type(estimator).__name__} is not fitted. Call its fit method first."
        ) from None


def _parts(estimator: Any) -> list[Any]:
    return [estimator, *(estimator.get_params().values() if hasattr(estimator, "get_params") else ())]


def _inputs_of(steps: list[Any]) -> Signature:
    first = steps[0]
    if "xgboost.XGBModel" in lineage(first):
        return predictor_of(first.get_booster()).signature
    if "lightgbm.LGBMModel" in lineage(first):
        return predictor_of(first.booster_).signature
    names = names_taken(first)
    width = len(names) if names else getattr(first, "n_features_in_", None)
    return Signature("table", names, width, text_inputs=() if _takes_only_numbers(steps) else None)


def _takes_only_numbers(steps: list[Any]) -> bool:
    """True where that is certain: a scaler, or a model of scikit-learn's with no pipeline inside."""
    kind = lineage(steps[0])[0]
    if kind in SCALERS or len(steps) > 1:
        return kind in SCALERS
    may_encode = kind.startswith("sklearn.Dummy") or getattr(steps[0], "is_categorical_", None) is not None
    wraps_others = any(hasattr(part, "fit") for part in _parts(steps[0])[1:])
    return kind.startswith("sklearn.") and not may_encode and not wraps_others
