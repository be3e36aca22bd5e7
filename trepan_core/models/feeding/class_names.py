"""The names of a model's classes, where its parts have them."""

from collections.abc import Sequence

from trepan_core.errors import ModelError
from trepan_core.models.feeding.draft import Draft
from trepan_core.models.feeding.recipe import Sourced
from trepan_core.models.feeding.spelling import match_values
from trepan_core.phrases import listed
from trepan_core.tables.schema import Category

ClassNames = Sourced[tuple[tuple[Category, Category], ...]]


def saved_class_names(draft: Draft, label_values: Sequence[Category] = ()) -> ClassNames | None:
    """A LabelEncoder beside a model may be that of an input, and then says nothing of the classes."""
    signature = draft.facts.signature
    classes = list(signature.classes or ())
    if signature.outputs == "number" or classes != list(range(len(classes))):
        return None
    of_inputs = {key for key, _ in draft.facts.saved_codes.values()} | set(draft.facts.keys_of_inputs)
    found = {}
    for key, pairs in signature.code_lists.items():
        names = tuple(name for name, _ in sorted(pairs, key=lambda pair: pair[1]))
        is_labels = bool(label_values) and len(match_values(label_values, names)) == len(label_values)
        is_spare = key in signature.class_lists and key not in of_inputs
        are_codes = sorted(code for _, code in pairs) == list(range(len(classes) or len(pairs)))
        if are_codes and (is_spare or (is_labels and key not in draft.facts.keys_of_inputs)):
            found[key] = is_labels, names
    best = {names for is_labels, names in found.values() if is_labels} or {
        names for _, names in found.values()
    }
    if len(best) > 1:
        raise ModelError(f"{listed(found)} could each name the classes. Give only that of the label.")
    return Sourced(tuple(enumerate(best.pop())), "read") if best else None
