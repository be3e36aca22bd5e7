"""Looking inside a scikit-learn pipeline for the columns and categories that it knows."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from trepan_core.models.libraries import lineage

ENCODERS = {"sklearn.OneHotEncoder", "sklearn.OrdinalEncoder", "sklearn.TargetEncoder"}


def steps_of(model: Any) -> list[Any]:
    """The estimators that a row passes through, with searches and nested pipelines opened."""
    if isinstance(model, Pipeline):
        return [one for _, step in model.steps if step not in (None, "passthrough") for one in steps_of(step)]
    if lineage(model)[0] == "sklearn.FrozenEstimator":
        return steps_of(model.estimator)
    if lineage(model)[0] == "sklearn.TransformedTargetRegressor" and hasattr(model, "regressor_"):
        return steps_of(model.regressor_)
    return steps_of(model.best_estimator_) if hasattr(model, "best_estimator_") else [model]


def names_taken(first_step: Any) -> list[str] | None:
    """Without those that a ColumnTransformer drops, which are often the label or an identifier."""
    if not hasattr(first_step, "feature_names_in_"):
        return None
    names = list(map(str, first_step.feature_names_in_))
    if not isinstance(first_step, ColumnTransformer):
        return names
    used = {name for _, columns in _branches(first_step) for name in columns}
    return [name for name in names if name in used]


def encoded_categories(steps: list[Any], names: list[str]) -> dict[str, np.ndarray]:
    """What the encoders know of the columns that reach them unchanged."""
    step = next((step for step in steps if lineage(step)[0] != "sklearn.SimpleImputer"), None)
    if isinstance(step, ColumnTransformer) and hasattr(step, "feature_names_in_"):
        found = [encoded_categories(steps_of(one), columns) for one, columns in _branches(step) if columns]
        return {name: known for part in found for name, known in part.items()}
    if step is not None and lineage(step)[0] in ENCODERS and len(step.categories_) == len(names):
        return dict(zip(names, step.categories_, strict=True))
    return {}


def _branches(transformer: ColumnTransformer) -> list[tuple[Any, list[str]]]:
    """Each fitted branch that is not dropped, with the names of its columns."""
    names = pd.Series(transformer.feature_names_in_, index=transformer.feature_names_in_)
    return [
        (one, _selected(names, columns)) for _, one, columns in transformer.transformers_ if one != "drop"
    ]


def _selected(names: pd.Series, columns: Any) -> list[str]:
    keys = [columns.start, columns.stop] if isinstance(columns, slice) else np.atleast_1d(columns).tolist()
    by_name = any(isinstance(key, str) for key in keys)
    return list((names.loc if by_name else names.iloc)[columns if isinstance(columns, slice) else keys])
