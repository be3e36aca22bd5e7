"""What a scaler or an encoder that was saved beside a model takes and gives."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import ModelError
from trepan_core.models.libraries import imported, lineage
from trepan_core.models.predictor import Part, Signature
from trepan_core.phrases import listed

Transform = Callable[[Any], list[np.ndarray]]
IMPUTER, ENCODER, SCALER, OTHER = range(4)
_STAGES = {"Imputer": IMPUTER, "Encoder": ENCODER, "ColumnTransformer": ENCODER, "Scaler": SCALER}
_CENTRES = ("mean_", "center_", "statistics_", "data_min_")


def transformer_part(name: str, transformer: Any) -> tuple[Part, Transform]:
    signature, admit = imported("trepan_core.models.libraries.scikit:entrance_of")(transformer)
    steps = imported("trepan_core.models.libraries.pipelines:steps_of")(transformer)
    if signature.width is None:
        raise ModelError(
            f"{listed([name])} does not say what columns it takes. Fit it, or join it to the model in one "
            "pipeline."
        )
    stage = next((stage for word, stage in _STAGES.items() if lineage(steps[0])[0].endswith(word)), OTHER)
    centres = next((one for key in _CENTRES if (one := getattr(steps[0], key, None)) is not None), ())
    part = Part(
        name,
        signature,
        stage,
        [] if (gives := _names_made(steps)) == signature.labels else gives,
        np.asarray(centres).tolist() if np.asarray(centres).dtype.kind == "f" else (),
        any(getattr(steps[-1], key, False) for key in ("sparse_output_", "sparse_output")),
    )
    return part, partial(_transformed, transformer, admit)


def figures_part(name: str, figures: Mapping[str, Any]) -> tuple[Part, Transform]:
    """A scaler that was saved as its "shift" and "scale" for each column."""
    shift, scale = (np.ravel(figures[key]).astype(float) for key in ("shift", "scale"))
    names = list(map(str, figures["shift"].index)) if isinstance(figures["shift"], pd.Series) else None
    signature = Signature("matrix", names, len(shift), text_inputs=(), scaling="inside")
    return Part(name, signature, SCALER, [], shift.tolist()), partial(_scaled, shift, scale)


def _names_made(steps: list[Any]) -> list[str]:
    names = None
    for step in steps:
        # A step of the user's own need not say, and is taken to keep its columns.
        if hasattr(step, "get_feature_names_out"):
            own = getattr(step, "feature_names_in_", names)
            names = step.get_feature_names_out(own)
    return [] if names is None else list(map(str, names))


def _transformed(transformer: Any, admit: Callable[[Any], Any], rows: Any) -> list[np.ndarray]:
    made = transformer.transform(admit(rows))
    if isinstance(made, pd.DataFrame):
        return [cells.to_numpy() for _, cells in made.items()]
    return list(np.asarray(made.toarray() if hasattr(made, "toarray") else made).T)


def _scaled(shift: np.ndarray, scale: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    return list(((rows - shift) / np.where(scale, scale, 1)).T)
