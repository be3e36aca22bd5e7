"""XGBoost's boosters."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from trepan_core.errors import ModelError
from trepan_core.models.libraries.boosters import booster_signature
from trepan_core.models.libraries.entrance import Entrance
from trepan_core.models.messages import several_targets
from trepan_core.models.predictor import Output, Predictor
from trepan_core.phrases import counted, listed, quoted

# By objective. Any other gives a number.
OUTPUTS = {
    "binary:logistic": "probabilities",
    "binary:logitraw": "logit",
    "binary:hinge": "labels",
    "reg:logistic": "probabilities",
    "multi:softprob": "probabilities",
    "multi:softmax": "labels",
}
ENOUGH_SPLITS = 30


def xgboost_predictor(booster: Any) -> Predictor:
    entrance = xgboost_entrance(booster)
    # After early stopping, XGBClassifier predicts with the best trees, and a plain Booster with all of them.
    best = booster.attr("best_iteration") if booster.attr("scikit_learn") else None
    return Predictor(entrance.signature, partial(_run, booster, entrance, int(best) + 1 if best else 0))


def _run(booster: Any, entrance: Entrance, n_rounds: int, rows: Any) -> Output:
    from xgboost import DMatrix

    matrix = DMatrix(entrance.prepared(rows), enable_categorical=True)
    return Output(booster.predict(matrix, iteration_range=(0, n_rounds), validate_features=False))


def refuse_several_targets(booster: Any) -> None:
    if (
        n_targets := int(json.loads(booster.save_config())["learner"]["learner_model_param"]["num_target"])
    ) > 1:
        raise several_targets(f"it was trained on {n_targets}")


def xgboost_entrance(booster: Any) -> Entrance:
    refuse_several_targets(booster)
    learner = json.loads(booster.save_raw("json"))["learner"]
    n_classes = int(learner["learner_model_param"]["num_class"])
    is_regressor = '"regressor"' in (booster.attr("scikit_learn") or "")
    outputs = "number" if is_regressor else OUTPUTS.get(learner["objective"]["name"], "number")
    model = learner["gradient_booster"].get("gbtree", learner["gradient_booster"])["model"]  # dart wraps one.
    names, width = booster.feature_names, booster.num_features()

    # Files from before XGBoost 3.1 do not hold their categories, nor does a model that was given codes.
    saved = dict(enumerate(model.get("cats", {}).get("enc", [])))
    coded = [position for position, kind in enumerate(booster.feature_types or []) if kind == "c" and names]
    categories = {position: _categories(saved.get(position, {})) for position in coded}
    cut = [position for position in coded if _is_cut(saved.get(position, {}))]
    signature = booster_signature(names, width, categories, n_classes, outputs)
    unlisted = [names[position] for position in coded if not categories[position]]
    note = (
        f"The model does not list the categories of {listed(unlisted)}, so they are taken from the table. "
        "That is right only if it has every category of training; XGBoost 3.1 and later save them "
        "whole if they are ASCII."
    )
    return Entrance(
        replace(
            signature,
            without_gaps=_without_gaps(model.get("trees", []), width),
            sparse_zero_is_missing=True,
            notes=[note] if unlisted else [],
        ),
        {position: partial(_matching_remnant, saved[position]) for position in cut},
    )


def _text(saved: Mapping[str, Any]) -> bytes:
    return bytes(value % 256 for value in saved["values"])


def _is_cut(saved: Mapping[str, Any]) -> bool:
    """XGBoost counts the characters of pandas' categories, and then keeps only that many bytes of them."""
    return "offsets" in saved and not _text(saved).isascii()


def _categories(saved: Mapping[str, Any]) -> list[Any]:
    if "offsets" not in saved:
        return saved.get("values", [])
    text = _text(saved)
    return [] if _is_cut(saved) else [text[start:stop].decode() for start, stop in pairwise(saved["offsets"])]


def _matching_remnant(saved: Mapping[str, Any], cells: Any) -> Any:
    """What is left of a cut list, its start and each category's length, is enough to check a whole one."""
    cells = cells.astype("category")
    given = [str(one) for one in cells.cat.categories]
    offsets = [0, *accumulate(map(len, given))]
    if offsets == saved["offsets"] and "".join(given).encode().startswith(_text(saved)):
        return cells
    raise ModelError(
        f"XGBoost saved only a part of the categories of {quoted(cells.name)}, as some are not ASCII, and "
        f"{listed(given)} do not fit that part. Give a table with just the "
        f"{counted(len(saved['offsets']) - 1, 'value')} of training, or train on categories in ASCII."
    )


def _without_gaps(trees: list[dict[str, Any]], width: int) -> list[int]:
    """Where no value was missing, "hist" and "approx" send gaps right at every split, and "exact" left."""
    n_splits, n_left = np.zeros(width), np.zeros(width)
    for tree in trees:
        splits = (np.array(tree["left_children"]) >= 0) & (np.array(tree["split_type"]) == 0)
        features = np.array(tree["split_indices"])[splits]
        np.add.at(n_splits, features, 1)
        np.add.at(n_left, features, np.array(tree["default_left"])[splits])
    # A file does not name the method. Gaps that act as low values would send most of one input's splits left,
    # but not those of every input.
    used = n_splits >= ENOUGH_SPLITS
    all_left, all_right = used & (n_left == n_splits), used & (n_left == 0)
    is_exact = all_left.sum() > max(all_right.sum(), 1)
    is_binned = all_right.sum() > all_left.sum()
    return np.flatnonzero((all_left & is_exact) | (all_right & is_binned)).tolist()
