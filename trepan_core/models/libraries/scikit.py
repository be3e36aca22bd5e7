"""scikit-learn estimators and pipelines, among them the wrappers of XGBoost and LightGBM."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from trepan_core.errors import ModelError
from trepan_core.models.libraries import lineage, predictor_of
from trepan_core.models.libraries.plain import as_array, classes_of, plain_predictor
from trepan_core.models.messages import regression
from trepan_core.models.predictor import Output, Predictor, Signature
from trepan_core.tables.schema import Category, as_category

# For these, predict is the most probable class, so one call gives both. Any other is asked twice: an SVC or a
# tuned threshold departs from it only near the boundary, where a probe could miss it and a tree would not.
PREDICTS_MOST_PROBABLE = {
    *(
        f"sklearn.{name}Classifier"
        for name in (
            *("AdaBoost", "Bagging", "DecisionTree", "ExtraTree", "ExtraTrees", "GradientBoosting"),
            *("HistGradientBoosting", "KNeighbors", "MLP", "RandomForest"),
        )
    ),
    *("sklearn.CalibratedClassifierCV", "sklearn.GaussianNB", "sklearn.LinearDiscriminantAnalysis"),
    *("sklearn.LogisticRegression", "sklearn.LogisticRegressionCV"),
    *("lightgbm.LGBMClassifier", "xgboost.XGBClassifier", "xgboost.XGBRFClassifier"),
}
SCALERS = {
    f"sklearn.{name}"
    for name in (
        "MaxAbsScaler",
        "MinMaxScaler",
        "PowerTransformer",
        "QuantileTransformer",
        "RobustScaler",
        "StandardScaler",
    )
}
ENCODERS = {"sklearn.OneHotEncoder", "sklearn.OrdinalEncoder", "sklearn.TargetEncoder"}


def estimator_predictor(model: Any) -> Predictor:
    steps = _steps(model)
    first, last = steps[0], steps[-1]
    if is_regressor(last):
        raise regression(f"it is a {type(last).__name__}")
    if not hasattr(model, "predict") or not hasattr(model, "fit"):
        return plain_predictor(model)
    if lineage(last)[0].partition(".")[0] in ("sklearn", "xgboost", "lightgbm"):
        _require_fitted(last)

    classes = classes_of(model)
    has_probabilities = classes is not None and hasattr(model, "predict_proba")
    one_call = has_probabilities and lineage(last)[0] in PREDICTS_MOST_PROBABLE
    scales = any(lineage(part)[0] in SCALERS for step in steps for part in _parts(step))
    signature = replace(
        _inputs_of(first, is_alone=first is last),
        scaling="inside"
        if scales
        else "likely"
        if lineage(last)[0] == "sklearn.MLPClassifier"
        else "possible",
        classes=classes,
        outputs=None if one_call or classes is None else "labels",
    )
    if signature.names is not None and not signature.categories:
        signature = replace(signature, categories=_categories(steps, list(signature.names)))
    methods = (
        ["predict_proba"] if one_call else ["predict", "predict_proba"] if has_probabilities else ["predict"]
    )
    wants_array = signature.names is None and signature.width is not None
    return Predictor(signature, partial(_run, model, methods, wants_array))


def _run(model: Any, methods: list[str], wants_array: bool, rows: Any) -> Output:
    # An estimator fitted on an array warns when it is given names; one made with copy=False writes to its input.
    rows = rows.to_numpy(na_value=np.nan) if wants_array and isinstance(rows, pd.DataFrame) else rows
    return Output(*(as_array(getattr(model, method)(rows.copy())) for method in methods))


def _require_fitted(estimator: Any) -> None:
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        raise ModelError(
            f"The {type(estimator).__name__} is not fitted. Call its fit method first."
        ) from None


def _steps(model: Any) -> list[Any]:
    """The estimators that a row passes through, with searches and nested pipelines opened."""
    if isinstance(model, Pipeline):
        return [
            inner for _, step in model.steps if step not in (None, "passthrough") for inner in _steps(step)
        ]
    if lineage(model)[0] == "sklearn.FrozenEstimator":
        return _steps(model.estimator)
    return _steps(model.best_estimator_) if hasattr(model, "best_estimator_") else [model]


def _parts(estimator: Any) -> list[Any]:
    return [estimator, *(estimator.get_params().values() if hasattr(estimator, "get_params") else ())]


def _inputs_of(first: Any, is_alone: bool) -> Signature:
    if "xgboost.XGBModel" in lineage(first):
        return predictor_of(first.get_booster()).signature
    if "lightgbm.LGBMModel" in lineage(first):
        return predictor_of(first.booster_).signature
    names = list(map(str, first.feature_names_in_)) if hasattr(first, "feature_names_in_") else None
    if names and isinstance(first, ColumnTransformer):
        used = {name for _, columns in _branches(first) for name in columns}
        names = [name for name in names if name in used]
    width = len(names) if names else getattr(first, "n_features_in_", None)
    if lineage(first)[0] == "sklearn.HistGradientBoostingClassifier" and first.is_categorical_ is not None:
        return Signature("table", names, width)
    wraps_another = any(hasattr(first, name) for name in ("estimator", "estimators"))
    is_numeric = lineage(first)[0] in SCALERS or (
        is_alone
        and lineage(first)[0].startswith("sklearn.")
        and (not wraps_another or hasattr(first, "max_depth"))
        and lineage(first)[0] != "sklearn.DummyClassifier"
    )
    return Signature("table", names, width, text_inputs=() if is_numeric else None)


def _branches(transformer: ColumnTransformer) -> list[tuple[Any, list[str]]]:
    """Each fitted branch that is not dropped, with the names of its columns."""
    names = pd.Series(transformer.feature_names_in_, index=transformer.feature_names_in_)
    branches = []
    for _, branch, columns in transformer.transformers_:
        by_name = (
            isinstance(columns.start or columns.stop, str)
            if isinstance(columns, slice)
            else any(isinstance(column, str) for column in np.atleast_1d(columns).tolist())
        )
        if branch != "drop":
            branches.append((branch, np.atleast_1d((names.loc if by_name else names.iloc)[columns]).tolist()))
    return branches


def _categories(steps: list[Any], names: list[str]) -> dict[str, list[Category]]:
    """What the encoders know of the columns that reach them unchanged."""
    step = next((step for step in steps if lineage(step)[0] != "sklearn.SimpleImputer"), None)
    if isinstance(step, ColumnTransformer) and hasattr(step, "feature_names_in_"):
        found = [_categories(_steps(branch), columns) for branch, columns in _branches(step) if columns]
        return {name: known for part in found for name, known in part.items()}
    if step is not None and lineage(step)[0] in ENCODERS and len(step.categories_) == len(names):
        return {
            name: [as_category(category) for category in known if not pd.isna(category)]
            for name, known in zip(names, step.categories_, strict=True)
        }
    return {}
