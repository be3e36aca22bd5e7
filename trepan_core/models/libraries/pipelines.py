"""Following a model's inputs through pipelines and wrappers, to the estimators that read them."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from trepan_core.models.libraries import lineage

_SCALERS = "MaxAbsScaler MinMaxScaler PowerTransformer QuantileTransformer RobustScaler StandardScaler"
SCALERS = {f"sklearn.{name}" for name in _SCALERS.split()}
# Each hands its rows as they are to the fitted models in this attribute.
WRAPPERS = {
    "sklearn.CalibratedClassifierCV": "calibrated_classifiers_",
    "sklearn.FixedThresholdClassifier": "estimator_",
    "sklearn.TunedThresholdClassifierCV": "estimator_",
    **{
        f"sklearn.{kind}{task}": "estimators_"
        for kind in ("Voting", "Stacking", "Bagging")
        for task in ("Classifier", "Regressor")
    },
    "sklearn.OneVsRestClassifier": "estimators_",
}


@dataclass(frozen=True)
class Source:
    """The model's input that a column comes from, and what has been done to it on the way."""

    label: str
    is_scaled: bool = False
    is_filled: bool = False


Columns = Sequence[Source | None]
"""None stands for a column that was computed in some other way."""


class Arrival(NamedTuple):
    """An estimator that does more to its columns than to scale, fill or pass them on."""

    estimator: Any
    columns: Columns


def steps_of(model: Any) -> list[Any]:
    """The estimators that a row passes through, with searches and nested pipelines opened."""
    if isinstance(model, Pipeline):
        return [one for _, step in model.steps if step not in (None, "passthrough") for one in steps_of(step)]
    if lineage(model)[0] == "sklearn.FrozenEstimator":
        return steps_of(model.estimator)
    if lineage(model)[0] == "sklearn.TransformedTargetRegressor" and hasattr(model, "regressor_"):
        return steps_of(model.regressor_)
    return steps_of(model.best_estimator_) if hasattr(model, "best_estimator_") else [model]


def members_of(wrapper: Any) -> list[Any]:
    """The fitted models inside a wrapper. Any other estimator has none."""
    kind = lineage(wrapper)[0]
    if kind not in WRAPPERS:
        return []
    # FixedThresholdClassifier needs no fitting if its model is fitted.
    inside = getattr(wrapper, WRAPPERS[kind], None) or wrapper.estimator
    members = inside if isinstance(inside, list) else [inside]
    if kind == "sklearn.CalibratedClassifierCV":
        return [member.estimator for member in members]
    return [member for member in members if member != "drop"]


def reads_beside_members(wrapper: Any) -> bool:
    """Whether a wrapper makes an array of all its columns, rather than only handing them on."""
    return hasattr(wrapper, "estimators_features_") or getattr(wrapper, "passthrough", False)


def first_step(model: Any) -> Any:
    """The estimator that knows the names and the number of the inputs."""
    first = steps_of(model)[0]
    members = [] if reads_beside_members(first) else members_of(first)
    return first_step(members[0]) if members else first


def names_used(model: Any) -> set[str] | None:
    """None for all of them. What a ColumnTransformer drops is often the label or an identifier."""
    first = steps_of(model)[0]
    if isinstance(first, ColumnTransformer) and hasattr(first, "feature_names_in_"):
        return {str(first.feature_names_in_[one]) for _, _, chosen in _branches(first) for one in chosen}
    used = [] if reads_beside_members(first) else [names_used(member) for member in members_of(first)]
    return set().union(*filter(None, used)) if used and None not in used else None


def arrivals(model: Any, columns: Columns) -> Generator[Arrival, None, Columns]:
    """Returns the columns that come out, or none if that cannot be told."""
    for step in steps_of(model):
        if not any(columns):
            return []
        columns = yield from _through(step, columns)
    return columns


def _through(step: Any, columns: Columns) -> Generator[Arrival, None, Columns]:
    kind = lineage(step)[0]
    if step == "passthrough" or (kind == "sklearn.FunctionTransformer" and step.func is None):
        return columns
    if kind in SCALERS:
        return [one and replace(one, is_scaled=True) for one in columns]
    if kind == "sklearn.SimpleImputer" and (step.keep_empty_features or not pd.isna(step.statistics_).any()):
        indicators = [None] * len(step.indicator_.features_) if step.add_indicator else []
        return [*(one and replace(one, is_filled=True) for one in columns), *indicators]
    if isinstance(step, ColumnTransformer):
        return (yield from _through_branches(step, columns))
    yield from _into_members(step, columns) if members_of(step) else [Arrival(step, columns)]
    return []


def _through_branches(transformer: ColumnTransformer, columns: Columns) -> Generator[Arrival, None, Columns]:
    made: list[Source | None] = []
    for name, branch, chosen in _branches(transformer):
        outputs = yield from arrivals(branch, [columns[position] for position in chosen])
        place = transformer.output_indices_[name]
        made += outputs if len(outputs) == place.stop - place.start else [None] * (place.stop - place.start)
    return made


def _into_members(wrapper: Any, columns: Columns) -> Iterator[Arrival]:
    subsets = getattr(wrapper, "estimators_features_", None)
    for number, member in enumerate(members_of(wrapper)):
        yield from arrivals(member, [columns[one] for one in subsets[number]] if subsets else columns)
    if getattr(wrapper, "passthrough", False):
        n_answers = wrapper.final_estimator_.n_features_in_ - len(columns)
        yield from arrivals(wrapper.final_estimator_, [*[None] * n_answers, *columns])


def _branches(transformer: ColumnTransformer) -> list[tuple[str, Any, list[int]]]:
    """Each fitted branch that is not dropped, with the positions of its columns."""
    positions = pd.Series(range(transformer.n_features_in_), getattr(transformer, "feature_names_in_", None))
    return [
        (name, one, _selected(positions, columns))
        for name, one, columns in transformer.transformers_
        if one != "drop"
    ]


def _selected(positions: pd.Series, columns: Any) -> list[int]:
    keys = [columns.start, columns.stop] if isinstance(columns, slice) else np.atleast_1d(columns).tolist()
    by_name = any(isinstance(key, str) for key in keys)
    return list(
        (positions.loc if by_name else positions.iloc)[columns if isinstance(columns, slice) else keys]
    )
