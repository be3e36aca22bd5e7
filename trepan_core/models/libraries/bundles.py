"""A model kept in parts. This sorts out what each part is; a recipe then says where it goes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from trepan_core.errors import ModelError
from trepan_core.models.libraries import imported, lineage, predictor_of
from trepan_core.models.predictor import Output, Predictor
from trepan_core.phrases import listed

Parts = Mapping[str, Any]
_COLUMNS, _CLASSES = re.compile("(?i)feature|col|input"), re.compile("(?i)class|label|target")
_THRESHOLD = re.compile(r"(?i)thresh|cut.?off|(?<![a-z])(thr|thld|th)(?![a-z])")
_FIGURES = {
    figure: re.compile(rf"(?i)(?<![a-z])({words})(?![a-z])")
    for figure, words in {
        "mean": "means?|mu|center|centre",
        "sd": "stds?|stdev|sd|sigma|scale",
        "min": "mins?",
        "max": "maxs?",
    }.items()
}
_OF_THE_LABEL = re.compile(r"(?i)(?<![a-z])(y|target|label|output)(?![a-z])")
# Scores, epochs and optimisers are saved beside a model too, but only these would change its answers.
_MATTERS = re.compile(r"(?i)scaler|encod|imput|normali[sz]|vocab")


def bundle_predictor(bundle: Mapping[Any, Any] | Sequence[Any]) -> Predictor:
    parts: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, key, part in _parts(bundle):
        parts[_kind(name, key, part)][name] = part
    predictor = _with_column_names(predictor_of(_only_model(parts)), parts["columns"])
    signature, unused = predictor.signature, list(parts["unused"])
    scalers, label_scalers = _scalers(parts, unused)
    for undo in label_scalers:
        predictor = replace(predictor, run=partial(_in_label_units, predictor.run, undo))
        signature = replace(signature, outputs="number")

    adapter = "trepan_core.models.libraries.transformers:{}_part"
    transformers = [
        imported(adapter.format("figures" if isinstance(part, Mapping) else "transformer"))(name, part)
        for name, part in scalers.items()
    ]
    thresholds = {float(np.ravel(value)[0]) for value in parts["threshold"].values()}
    if len(thresholds) > 1 or signature.outputs == "number" or len(signature.classes or ()) > 2:
        unused, thresholds = [*unused, *parts["threshold"]], set()
    signature = replace(
        signature,
        parts=[part for part, _ in transformers],
        code_lists={name: _code_list(codes) for name, codes in parts["codes"].items()},
        class_lists=[
            name
            for name, codes in parts["codes"].items()
            if hasattr(codes, "classes_") or _CLASSES.search(name)
        ],
        threshold=next(iter(thresholds), signature.threshold),
        unused=unused,
    )
    return Predictor(signature, predictor.run, {part.name: run for part, run in transformers})


def _parts(bundle: Mapping[Any, Any] | Sequence[Any], within: str = "") -> Iterator[tuple[str, str, Any]]:
    """Each part with its full name and its own key."""
    for key, part in bundle.items() if isinstance(bundle, Mapping) else enumerate(bundle):
        name = f"{within}[{key}]" if within else str(key)
        is_nested = isinstance(part, list | tuple) and not all(map(np.isscalar, part))
        if is_nested or (isinstance(part, Mapping) and not _are_codes(part)):
            yield from _parts(part, name)
        else:
            yield name, str(key), part


def _kind(name: str, key: str, part: Any) -> str:
    if "sklearn.LabelEncoder" in lineage(part) or isinstance(part, Mapping):
        return "codes"
    if _are_names(part):
        return "columns" if _COLUMNS.search(key) else "codes"
    answers = callable(part) or hasattr(part, "predict") or hasattr(part, "predict_proba")
    if answers or isinstance(part, Predictor):
        return "model"
    if hasattr(part, "transform") and hasattr(part, "fit"):
        return "transformer"
    if part is None or isinstance(part, str | bool):
        return "other"
    are_numbers = np.asarray(part).dtype.kind in "iuf"
    if _THRESHOLD.search(key) and are_numbers:
        return "threshold" if np.size(part) == 1 and 0 < np.ravel(part)[0] < 1 else "unused"
    figure = next((figure for figure in _FIGURES if _FIGURES[figure].search(key)), None)
    # One number under such a key is a score, such as "cv_mean", unless it is the label's.
    if figure and are_numbers and (np.ndim(part) or _OF_THE_LABEL.search(name)):
        return figure
    matters = _MATTERS.search(name) and not np.isscalar(part)
    return "unused" if matters or key == "temperature" else "other"


def _are_names(part: Any) -> bool:
    is_flat = isinstance(part, list | tuple) or getattr(part, "ndim", 0) == 1
    return is_flat and all(isinstance(name, str) for name in part) and len(set(part)) == len(part) > 1


def _are_codes(part: Mapping[Any, Any]) -> bool:
    """Such as {"male": 0, "female": 1}, and unlike a table of settings or scores."""
    values = list(part.values())
    are_whole = all(isinstance(value, Real) and float(value).is_integer() for value in values)
    return len(values) > 1 and are_whole and all(-1 <= value <= len(values) for value in values)


def _code_list(codes: Any) -> list[tuple[Any, float]]:
    if isinstance(codes, Mapping):
        return [(getattr(key, "item", lambda key=key: key)(), float(code)) for key, code in codes.items()]
    return [
        (one, code) for code, one in enumerate(np.asarray(getattr(codes, "classes_", codes), object).tolist())
    ]


def _only_model(parts: Mapping[str, Parts]) -> Any:
    if len(parts["model"]) > 1:
        raise ModelError(f"{listed(parts['model'])} are each a model. Give one of them.")
    if not parts["model"]:
        found = [name for kind in parts.values() for name in kind]
        raise ModelError(
            f"There is no model in {listed(found) or 'what was given'}. "
            "Give the model together with any scaler or encoder."
        )
    return next(iter(parts["model"].values()))


def _scalers(parts: Mapping[str, Parts], unused: list[str]) -> tuple[Parts, list[Callable[[Any], Any]]]:
    """The transformers of the inputs, and what undoes those of the label. A lone figure joins `unused`."""
    scalers, undoings = {}, list[Callable[[Any], Any]]()
    for name, transformer in parts["transformer"].items():
        if getattr(transformer, "n_features_in_", None) == 1 and _OF_THE_LABEL.search(name):
            undoings.append(transformer.inverse_transform)
        else:
            scalers[name] = transformer
    for first, second in ("mean", "sd"), ("min", "max"):
        partners = {_FIGURES[second].sub("", name): name for name in parts[second]}
        for name, shift in parts[first].items():
            scale = parts[second].get(partners.pop(_FIGURES[first].sub("", name), ""))
            if scale is None or np.size(scale) != np.size(shift):
                unused.append(name)
                continue
            scale = np.subtract(scale, shift) if second == "max" else scale
            if np.size(shift) == 1 and _OF_THE_LABEL.search(name):
                undoings.append(partial(np.polyval, [np.ravel(scale)[0], np.ravel(shift)[0]]))
            else:
                scalers[name] = {"shift": shift, "scale": scale}
        unused += partners.values()
    # A scaler's other figures, such as its variance, say the same again.
    owners = {name.rpartition("[")[0] for name in scalers if _MATTERS.search(name.rpartition("[")[0])}
    unused[:] = [name for name in unused if name.rpartition("[")[0] not in owners]
    return scalers, undoings


def _in_label_units(run: Callable[..., Output], undo: Callable[[Any], Any], *arguments: Any) -> Output:
    return Output(np.asarray(undo(run(*arguments).values.reshape(-1, 1).astype(float))))


def _with_column_names(predictor: Predictor, lists: Parts) -> Predictor:
    signature = predictor.signature
    fitting = {tuple(names) for names in lists.values() if len(names) == signature.width}
    if signature.names is not None or signature.categories or len(fitting) != 1:
        return predictor
    return Predictor(replace(signature, names=list(fitting.pop())), partial(_without_names, predictor.run))


def _without_names(run: Callable[..., Output], rows: Any, *variant: Any) -> Output:
    return run(rows.to_numpy() if hasattr(rows, "to_numpy") else rows, *variant)
