"""A scikit-learn scaler or encoder in front of a model of any library."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import ModelError
from trepan_core.models.libraries.scikit import entrance_of
from trepan_core.models.messages import cannot_take_missing
from trepan_core.models.predictor import Output, Predictor
from trepan_core.phrases import counted
from trepan_core.tables.schema import named


def behind(transformer: Any, model: Predictor) -> Predictor:
    """The model, with the transformer before it."""
    (outer, admit), inner, kind = entrance_of(transformer), model.signature, type(transformer).__name__
    if outer.scaling == inner.scaling == "inside":
        raise ModelError(f"The model scales its own inputs, so the {kind} would do it twice. Leave that out.")
    scaling = "inside" if outer.scaling == "inside" else inner.scaling
    made, transform = _names_made(transformer), partial(_transformed, transformer, admit)
    wanted = inner.names or ()
    if inner.takes == "table" and made and made == outer.names and set(made) <= set(wanted):
        return Predictor(replace(inner, scaling=scaling), partial(_in_place, transform, made, model))
    if made and inner.width not in (None, len(made)):
        raise ModelError(
            f"The {kind} gives {counted(len(made), 'column')}, but the model takes {inner.width}. "
            "Save one ColumnTransformer that makes all of them, in the model's order."
        )
    signature = replace(
        outer, scaling=scaling, classes=inner.classes, outputs=inner.outputs, notes=inner.notes
    )
    order = [made.index(name) for name in wanted] if made and set(made) == set(wanted) else slice(None)
    return Predictor(signature, partial(_in_turn, transform, order, model))


def _transformed(transformer: Any, admit: Callable[[Any], Any], rows: Any) -> Any:
    return transformer.transform(admit(rows))


def _names_made(transformer: Any) -> list[str]:
    try:
        return list(map(str, transformer.get_feature_names_out()))
    except AttributeError:  # A step of the user's own need not say.
        return []


def _in_place(transform: Callable[[Any], Any], names: list[str], model: Predictor, rows: Any) -> Output:
    """As in `rows[names] = scaler.transform(rows[names])`."""
    changed = rows.copy()
    changed[names] = np.asarray(transform(rows[names]))
    return model.run(changed)


def _in_turn(
    transform: Callable[[Any], Any], order: list[int] | slice, model: Predictor, rows: Any
) -> Output:
    made, inner = transform(rows), model.signature
    if hasattr(made, "toarray"):
        # XGBoost reads a sparse zero as missing, so a booster gets just what the transformer gives.
        if inner.needs_category_dtype:
            return model.run(made.tocsr()[:, order])
        made = made.toarray()
    values = np.asarray(made, float)[:, order]
    if not inner.takes_missing and np.isnan(values).any():
        raise cannot_take_missing(name for name, cells in named(rows).items() if cells.hasnans)
    if inner.takes == "columns":
        return model.run(list(values.T))
    return model.run(pd.DataFrame(values, columns=inner.names) if inner.names else values)
