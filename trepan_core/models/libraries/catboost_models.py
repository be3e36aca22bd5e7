"""CatBoost's models. They keep hashes of their categories, not the categories, and so can list none."""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from trepan_core.errors import ModelError
from trepan_core.models.libraries.entrance import Entrance
from trepan_core.models.messages import cannot_take_missing, several_targets
from trepan_core.models.predictor import Output, Predictor, Signature
from trepan_core.tables.schema import as_category

SEVERAL_TARGETS = {
    *("MultiLogloss", "MultiCrossEntropy", "MultiRMSE", "MultiRMSEWithMissingValues"),
    *("MultiQuantile", "RMSEWithUncertainty"),
}
# CatBoostRegressor.predict undoes the logarithm of these.
LOGARITHMIC = {"Poisson", "Tweedie"}


def catboost_predictor(model: Any) -> Predictor:
    entrance = catboost_entrance(model)
    if entrance.signature.classes:
        # The class is asked for too, as it follows the threshold that was set.
        kinds = ["Class", "Probability"]
    else:
        kinds = ["Exponent" if _loss(model) in LOGARITHMIC else "RawFormulaVal"]
    return Predictor(entrance.signature, partial(_run, model, entrance, kinds))


def _run(model: Any, entrance: Entrance, kinds: list[str], rows: Any) -> Output:
    rows = entrance.prepared(rows)
    if entrance.signature.names is None and hasattr(rows, "columns"):
        rows = rows.set_axis(model.feature_names_, axis=1)
    return Output(*(np.asarray(model.predict(rows, prediction_type=kind)) for kind in kinds))


def refuse_unusable(model: Any) -> None:
    if not model.is_fitted():
        raise ModelError(f"The {type(model).__name__} is not fitted. Call its fit method first.")
    if (loss := _loss(model)) in SEVERAL_TARGETS:
        raise several_targets(f"its loss is {loss}")


def catboost_entrance(model: Any) -> Entrance:
    refuse_unusable(model)
    names = list(model.feature_names_)
    is_unnamed = all(name in ("", str(position)) for position, name in enumerate(names))
    text = sorted([*model.get_cat_feature_indices(), *model.get_text_feature_indices()])
    classes = [as_category(label) for label in model.classes_]
    signature = Signature(
        "table" if text or not is_unnamed else "matrix",
        None if is_unnamed else names,
        len(names),
        text_inputs=text,
        without_gaps=_without_gaps(model),
        classes=classes or None,
        outputs="labels" if classes else "number",
    )
    return Entrance(signature, dict.fromkeys(text, _as_hashed))


def _loss(model: Any) -> str:
    parameters = json.loads(dict(model.get_metadata()).get("params", "{}"))
    return parameters.get("loss_function", {}).get("type", "")


def _as_hashed(cells: Any) -> Any:
    """CatBoost hashes a category's text. It takes no float, so training saw 3 where the table has 3.0."""
    # Nor does it take a missing one, and what stood in for those in training is not saved.
    if cells.hasnans:
        raise cannot_take_missing([cells.name])
    codes, found = cells.factorize()
    plain = map(as_category, found)
    texts = [str(int(one) if isinstance(one, float) and one.is_integer() else one) for one in plain]
    return np.array(texts, object)[codes]


def _without_gaps(model: Any) -> list[int]:
    # Only the JSON form tells, and a model with text or embeddings has none.
    if model.get_text_feature_indices() or model.get_embedding_feature_indices():
        return []
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save_model(str(path), format="json")
        features = json.loads(path.read_bytes())["features_info"].get("float_features", [])
    return [
        one["flat_feature_index"]
        for one in features
        if one["nan_value_treatment"] == "AsIs" and one.get("borders")
    ]
