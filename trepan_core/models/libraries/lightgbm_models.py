"""LightGBM's boosters."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from trepan_core.models.libraries.boosters import booster_signature
from trepan_core.models.libraries.entrance import Entrance
from trepan_core.models.predictor import Output, Predictor
from trepan_core.tables.schema import as_category

# By objective. Any other gives a number.
OUTPUTS = {
    "binary": "probabilities",
    "cross_entropy": "probabilities",
    "multiclass": "probabilities",
    "multiclassova": "scores",
    "custom": None,
}
MISSING_TYPE_BITS = 0b1100
"""Of a split's decision_type. They are 0 for the missing_type None."""


def lightgbm_predictor(booster: Any) -> Predictor:
    return Predictor(lightgbm_entrance(booster).signature, partial(_run, booster))


def _run(booster: Any, rows: Any) -> Output:
    return Output(np.asarray(booster.predict(rows)))


def lightgbm_entrance(booster: Any) -> Entrance:
    description = booster.dump_model(num_iteration=1)
    outputs = OUTPUTS.get(description.get("objective", "custom").split()[0], "number")
    names = booster.feature_name()
    is_unnamed = all(re.fullmatch(r"Column_\d+", name) for name in names)
    # The lists of categories are saved in column order, but without names, and ordered ones are not marked.
    saved = [list(map(as_category, known)) for known in booster.pandas_categorical or []]
    marked = booster.params.get("categorical_column") or booster.params.get("categorical_feature") or []
    positions = [position for position, name in enumerate(names) if position in marked or name in marked]
    categories = dict(zip(positions, saved, strict=True)) if len(positions) == len(saved) else {}
    signature = booster_signature(
        None if is_unnamed else names, len(names), categories, description["num_class"], outputs
    )
    if saved and not categories:
        signature = replace(signature, takes="table", text_inputs=None, unplaced_categories=saved)
    return Entrance(replace(signature, without_gaps=_without_gaps(booster.model_to_string())))


def _without_gaps(text: str) -> list[int]:
    """LightGBM settles an input's missing_type once, from all of training, so one split is enough."""
    if "\n[use_missing: 1]" not in text:
        return []
    features, kinds = (
        np.array(" ".join(re.findall(rf"\n{field}=(.*)", text)).split(), int)
        for field in ("split_feature", "decision_type")
    )
    return np.setdiff1d(features, features[kinds & MISSING_TYPE_BITS != 0]).tolist()
