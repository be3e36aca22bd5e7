"""What a whole scikit-learn model takes, put together from what the estimators inside it say."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from trepan_core.models.libraries import lineage
from trepan_core.models.libraries.entrance import Entrance
from trepan_core.models.libraries.pipelines import (
    SCALERS,
    Source,
    arrivals,
    first_step,
    members_of,
    names_used,
    steps_of,
)
from trepan_core.models.libraries.scikit_readers import is_booster, reading_of
from trepan_core.models.predictor import Signature


class Use(NamedTuple):
    """What one estimator says of one input."""

    reader: Signature
    known: Sequence[Any] | None
    prepare: Callable[[Any], Any] | None
    shows_no_gaps: bool
    takes_text: bool | None

    @property
    def needs_category_dtype(self) -> bool:
        return self.known is not None and self.reader.needs_category_dtype


def inputs_of(model: Any) -> Entrance:
    steps = steps_of(model)
    if is_booster(steps[0]):
        entrance = reading_of(steps[0])
        return replace(entrance, signature=replace(entrance.signature, scaling=_scaling(model)))
    declared = _declared(model)
    used = names_used(model)
    labels = [label for label in declared.labels if used is None or label in used]
    uses = _uses(model, declared.labels)
    by_position = [uses[label] for label in labels]
    readers = [use.reader for found in by_position for use in found]
    unplaced = next((one.unplaced_categories for one in readers if one.unplaced_categories), ())
    signature = Signature(
        "table",
        labels if declared.names else None,
        len(labels) or None,
        text_inputs=_text_inputs(model, by_position),
        categories={label: known for label in labels if (known := _categories(uses[label])) is not None},
        unplaced_categories=unplaced,
        needs_category_dtype=bool(unplaced)
        or any(use.needs_category_dtype for found in by_position for use in found),
        without_gaps=[
            position
            for position, found in enumerate(by_position)
            if found and all(use.shows_no_gaps for use in found)
        ],
        sparse_zero_is_missing=_is_all_xgboost(model),
        scaling=_scaling(model),
        notes=list(dict.fromkeys(note for reader in readers for note in reader.notes)),
    )
    preparations = {position: _preparation(found) for position, found in enumerate(by_position)}
    return Entrance(signature, {position: one for position, one in preparations.items() if one})


def _declared(model: Any) -> Signature:
    first = first_step(model)
    if is_booster(first):
        return reading_of(first).signature
    names = list(map(str, first.feature_names_in_)) if hasattr(first, "feature_names_in_") else None
    return Signature("table", names, len(names) if names else getattr(first, "n_features_in_", None))


def _uses(model: Any, labels: list[str]) -> dict[str, list[Use]]:
    uses = defaultdict(list)
    for estimator, columns in arrivals(model, [Source(label) for label in labels]):
        entrance = reading_of(estimator)
        reader, own_labels = entrance.signature, dict(enumerate(entrance.signature.labels))
        gapless, text = set(reader.without_gaps), reader.text_inputs
        for position, source in enumerate(columns):
            if source is None:
                continue
            uses[source.label].append(
                Use(
                    reader,
                    None if source.is_scaled else reader.categories.get(own_labels.get(position, "")),
                    None if source.is_scaled else entrance.preparations.get(position),
                    position in gapless and not source.is_filled,
                    None if text is None else position in text,
                )
            )
    return uses


def _categories(uses: list[Use]) -> Sequence[Any] | None:
    """A booster needs its own list exactly. The encoders of different folds may each lack a rare category."""
    if exact := next((use for use in uses if use.needs_category_dtype), None):
        return exact.known
    lists = [use.known for use in uses if use.known is not None]
    return list(dict.fromkeys(one for known in lists for one in known)) if lists else None


def _preparation(uses: list[Use]) -> Callable[[Any], Any] | None:
    deciding = [use for use in uses if use.needs_category_dtype] or uses
    return next((use.prepare for use in deciding if use.prepare), None)


def _text_inputs(model: Any, by_position: list[list[Use]]) -> list[int] | None:
    if _takes_only_numbers(model):
        return []
    if by_position and all(found and None not in [use.takes_text for use in found] for found in by_position):
        return [
            position for position, found in enumerate(by_position) if any(use.takes_text for use in found)
        ]
    return None


def _takes_only_numbers(model: Any) -> bool:
    """True where that is certain: a scaler, or a model of scikit-learn's with no pipeline inside."""
    first, *later = steps_of(model)
    kind = lineage(first)[0]
    if kind in SCALERS or later:
        return kind in SCALERS
    if members := members_of(first):
        return all(map(_takes_only_numbers, members))
    may_encode = (
        kind.startswith("sklearn.Dummy")
        or hasattr(first, "categories_")
        or getattr(first, "is_categorical_", None) is not None
    )
    wraps_others = any(hasattr(part, "fit") for part in _parameters(first))
    return kind.startswith("sklearn.") and not may_encode and not wraps_others


def _is_all_xgboost(model: Any) -> bool:
    first = steps_of(model)[0]
    members = members_of(first)
    return all(map(_is_all_xgboost, members)) if members else "xgboost.XGBModel" in lineage(first)


def _scaling(model: Any) -> Literal["inside", "possible", "likely"]:
    if any(lineage(part)[0] in SCALERS for part in _parts(model)):
        return "inside"
    last = steps_of(model)[-1]
    is_network = lineage(last)[0] in ("sklearn.MLPClassifier", "sklearn.MLPRegressor")
    return "likely" if is_network or "likely" in map(_scaling, members_of(last)) else "possible"


def _parts(model: Any) -> Iterator[Any]:
    for step in steps_of(model):
        yield from (step, *_parameters(step))
        for member in members_of(step):
            yield from _parts(member)


def _parameters(estimator: Any) -> list[Any]:
    return list(estimator.get_params().values()) if hasattr(estimator, "get_params") else []
