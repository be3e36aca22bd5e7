"""A model kept in parts: the model, the scaler or encoder before it, and the names of its classes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from trepan_core.errors import ModelError
from trepan_core.models.libraries import imported, lineage, predictor_of
from trepan_core.models.predictor import Predictor
from trepan_core.phrases import listed

_NAMES = {"columns": re.compile("(?i)feature|col"), "classes": re.compile("(?i)class|label|target")}
"""What a list of names is, by its key."""
# Scores, epochs and optimisers are saved beside a model too, but only these would change its answers.
_MATTERS = re.compile("(?i)thresh|cut.?off|mean|std|scal|encod")


def bundle_predictor(bundle: Mapping[Any, Any] | Sequence[Any]) -> Predictor:
    parts: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, key, part in _parts(bundle):
        parts[_kind(key, part)][name] = part
    _refuse_doubt(parts)

    [model] = parts["model"].values()
    predictor = predictor_of(model)
    for transformer in parts["transformer"].values():
        predictor = imported("trepan_core.models.libraries.transformers:behind")(transformer, predictor)
    predictor = _with_column_names(predictor, parts["columns"].values())
    signature = predictor.signature
    classes = list(signature.classes or ())
    for names in parts["classes"].values() if classes == list(range(len(classes))) else ():
        signature = replace(signature, class_names=np.asarray(getattr(names, "classes_", names)).tolist())
    if unused := parts["unusable"]:
        note = f"{listed(unused)} came with the model, but cannot be applied. If it matters, pass a function."
        signature = replace(signature, notes=[*signature.notes, note])
    return replace(predictor, signature=signature)


def _with_column_names(predictor: Predictor, lists: Iterable[Sequence[str]]) -> Predictor:
    signature = predictor.signature
    fitting = [names for names in lists if len(names) == signature.width]
    if signature.names is not None or len(fitting) != 1:
        return predictor
    return Predictor(replace(signature, names=list(fitting[0])), partial(_without_names, predictor.run))


def _parts(bundle: Mapping[Any, Any] | Sequence[Any], within: str = "") -> Iterator[tuple[str, str, Any]]:
    """Each part with its full name and its own key."""
    for key, part in bundle.items() if isinstance(bundle, Mapping) else enumerate(bundle):
        name = f"{within}[{key}]" if within else str(key)
        if isinstance(part, Mapping | list | tuple) and not _are_plain(part):
            yield from _parts(part, name)
        else:
            yield name, str(key), part


def _kind(key: str, part: Any) -> str:
    if "sklearn.LabelEncoder" in lineage(part):
        return "classes"
    if _are_names(part) and (kind := next((kind for kind in _NAMES if _NAMES[kind].search(key)), None)):
        return kind
    answers = callable(part) or hasattr(part, "predict") or hasattr(part, "predict_proba")
    if answers or isinstance(part, Predictor):
        return "model"
    if hasattr(part, "fit_transform"):
        return "transformer"
    return "unusable" if _MATTERS.search(key) and part is not None else "other"


def _are_plain(part: Any) -> bool:
    return not isinstance(part, Mapping) and all(map(np.isscalar, part))


def _are_names(part: Any) -> bool:
    is_flat = isinstance(part, list | tuple) or getattr(part, "ndim", 0) == 1
    return is_flat and all(isinstance(name, str) for name in part) and len(set(part)) == len(part) > 1


def _refuse_doubt(parts: Mapping[str, Mapping[str, Any]]) -> None:
    if not parts["model"]:
        found = [name for kind in parts.values() for name in kind]
        raise ModelError(
            f"There is no model in {listed(found) or 'what was given'}. "
            "Give the model together with any scaler or encoder."
        )
    ways_out = {
        "model": "are each a model. Give one of them",
        "transformer": "each change the columns, in an order that is not saved. Join them in a pipeline",
        "classes": "could each name the classes. Give only that of the label",
    }
    for kind, way_out in ways_out.items():
        if len(parts[kind]) > 1:
            raise ModelError(f"{listed(parts[kind])} {way_out}.")


def _without_names(run: Callable[[Any], Any], rows: Any) -> Any:
    return run(rows.to_numpy() if hasattr(rows, "to_numpy") else rows)
