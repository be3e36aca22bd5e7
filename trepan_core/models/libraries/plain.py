"""Functions, and objects of no known library that have `predict` or `predict_proba`."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import ModelError
from trepan_core.models.messages import several_targets
from trepan_core.models.predictor import Output, Predictor, Signature
from trepan_core.tables.schema import Category, as_category


def plain_predictor(model: Any) -> Predictor:
    predict, predict_proba = getattr(model, "predict", None), getattr(model, "predict_proba", None)
    if not (first := predict or predict_proba or (model if callable(model) else None)):
        raise ModelError(
            f"The model, of type {type(model).__name__}, has no predict method and is not a function. "
            "Pass the model itself."
        )
    classes, names = classes_of(model), getattr(model, "feature_names_in_", None)
    signature = Signature(
        "table",
        names=None if names is None else list(map(str, names)),
        width=getattr(model, "n_features_in_", None),
        classes=classes,
    )
    # Without classes_, nothing says which probability belongs to which label.
    second = predict_proba if predict and classes else None
    return Predictor(signature, Methods(_quiet(first), second))


class Methods:
    """Calls with a DataFrame if the model takes one, and otherwise with an array. The first call decides."""

    def __init__(self, first: Callable[[Any], Any], second: Callable[[Any], Any] | None) -> None:
        self.first, self.second = first, second
        self.takes_frames: bool | None = None

    def __call__(self, rows: Any) -> Output:
        if not isinstance(rows, pd.DataFrame):
            return self._call(rows)
        if self.takes_frames is not None:
            return self._call(rows if self.takes_frames else rows.to_numpy())
        try:
            output, self.takes_frames = self._call(rows), True
        except Exception:
            with suppress(Exception):
                output, self.takes_frames = self._call(rows.to_numpy()), False
                return output
            raise
        return output

    def _call(self, rows: Any) -> Output:
        # A copy, as a function that scales its argument in place would corrupt the caller's rows.
        values = as_array(self.first(rows.copy()))
        gave_labels = values.size == len(values) if values.ndim else True
        return Output(values, as_array(self.second(rows.copy())) if self.second and gave_labels else None)


def classes_of(model: Any) -> list[Category] | None:
    classes = getattr(model, "classes_", None)
    if classes is None:
        return None
    if any(np.ndim(entry) for entry in classes):
        raise several_targets(f"it lists classes for {len(classes)}")
    return [as_category(label) for label in classes]


def as_array(returned: Any) -> np.ndarray:
    if hasattr(returned, "detach"):
        tensor = returned.detach().cpu()
        return (tensor.double() if tensor.is_floating_point() else tensor).numpy()
    values = np.asarray(returned)
    if values.dtype == object and values.ndim and pd.api.types.infer_dtype(values.ravel()) == "floating":
        return values.astype(float)
    return values


def _quiet(method: Callable[..., Any]) -> Callable[..., Any]:
    """Keras, and wrappers of it, draw a progress bar unless they are told not to."""
    with suppress(TypeError, ValueError):
        if "verbose" in inspect.signature(method).parameters:
            return partial(method, verbose=0)
    return method
