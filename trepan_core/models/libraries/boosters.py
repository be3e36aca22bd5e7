"""XGBoost and LightGBM boosters. Both take categories as codes, which must be the codes of training."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from trepan_core.models.messages import several_targets
from trepan_core.models.predictor import Output, Predictor, Signature
from trepan_core.phrases import listed

# By objective. Any other gives a number.
XGBOOST_OUTPUTS = {
    "binary:logistic": "probabilities",
    "binary:logitraw": "logit",
    "binary:hinge": "labels",
    "reg:logistic": "probabilities",
    "multi:softprob": "probabilities",
    "multi:softmax": "labels",
}
LIGHTGBM_OUTPUTS = {
    "binary": "probabilities",
    "cross_entropy": "probabilities",
    "multiclass": "probabilities",
    "multiclassova": "scores",
    "custom": None,
}


def xgboost_predictor(booster: Any) -> Predictor:
    learner = json.loads(booster.save_config())["learner"]
    objective = learner["objective"]["name"]
    if (n_targets := int(learner["learner_model_param"]["num_target"])) > 1:
        raise several_targets(f"it was trained on {n_targets}")
    is_regressor = '"regressor"' in (booster.attr("scikit_learn") or "")
    outputs = "number" if is_regressor else XGBOOST_OUTPUTS.get(objective, "number")
    names, kinds = booster.feature_names, booster.feature_types or []
    categories: dict[str, Sequence[Any]] = {
        name: [] for name, kind in zip(names or [], kinds, strict=False) if kind == "c"
    }
    # Files from before XGBoost 3.1 do not hold their categories.
    if categories and not booster.get_categories().empty():
        saved = booster.get_categories(export_to_arrow=True).to_arrow()
        categories |= {name: known.to_pylist() for name, known in saved if known is not None}
    n_classes = max(int(learner["learner_model_param"]["num_class"]), 2)
    # After early stopping, XGBClassifier predicts with the best trees, and a plain Booster with all of them.
    best = booster.attr("best_iteration") if booster.attr("scikit_learn") else None
    return Predictor(
        _signature(names, booster.num_features(), categories, n_classes, outputs),
        partial(_run_xgboost, booster, int(best) + 1 if best else 0),
    )


def _run_xgboost(booster: Any, n_rounds: int, rows: Any) -> Output:
    from xgboost import DMatrix

    matrix = DMatrix(rows, enable_categorical=True)
    return Output(booster.predict(matrix, iteration_range=(0, n_rounds), validate_features=False))


def lightgbm_predictor(booster: Any) -> Predictor:
    description = booster.dump_model(num_iteration=1)
    objective = description.get("objective", "custom").split()[0]
    names = booster.feature_name()
    is_unnamed = all(re.fullmatch(r"Column_\d+", name) for name in names)
    # The lists of categories are saved in column order, but without names.
    saved = booster.pandas_categorical or []
    marked = booster.params.get("categorical_column") or booster.params.get("categorical_feature") or []
    columns = [name for position, name in enumerate(names) if position in marked or name in marked]
    categories = dict(zip(columns, saved, strict=True)) if len(columns) == len(saved) else {}
    n_classes = max(description["num_class"], 2)
    signature = _signature(
        None if is_unnamed else names,
        len(names),
        categories,
        n_classes,
        LIGHTGBM_OUTPUTS.get(objective, "number"),
    )
    if saved and not categories:
        # Ordered categories are saved but not marked. LightGBM then goes by the table's own dtypes, or fails.
        signature = replace(signature, text_inputs=None, needs_category_dtype=False)
    return Predictor(signature, partial(_run_lightgbm, booster))


def _run_lightgbm(booster: Any, rows: Any) -> Output:
    return Output(np.asarray(booster.predict(rows)))


def _signature(
    names: list[str] | None,
    width: int,
    categories: Mapping[str, Sequence[Any]],
    n_classes: int,
    outputs: str | None,
) -> Signature:
    unlisted = [name for name, known in categories.items() if not known]
    note = (
        f"The model does not list the categories of {listed(unlisted)}, so they are coded in sorted order. "
        "That is right only if the table has every category of training; XGBoost 3.1 and later save them."
    )
    return Signature(
        "table" if names else "matrix",
        names,
        width,
        text_inputs=[position for position, name in enumerate(names or []) if name in categories],
        categories=categories,
        needs_category_dtype=True,
        classes=None
        if outputs == "number" or (outputs is None and n_classes == 2)
        else list(range(n_classes)),
        outputs=outputs,
        notes=[note] if unlisted else [],
    )
