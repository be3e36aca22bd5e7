"""The names of a model's classes, where its parts have them."""

from trepan_core.errors import ModelError
from trepan_core.models.feeding.facts import Facts
from trepan_core.models.feeding.recipe import ClassNames, Sourced
from trepan_core.phrases import listed


def saved_class_names(facts: Facts) -> ClassNames | None:
    """A LabelEncoder beside a model may be that of an input, and then says nothing of the classes."""
    signature = facts.signature
    classes = list(signature.classes or ())
    if signature.outputs == "number" or classes != list(range(len(classes))):
        return None
    lists = {
        key: tuple(name for name, _ in sorted(pairs, key=lambda pair: pair[1]))
        for key, pairs in signature.code_lists.items()
        if sorted(code for _, code in pairs) == list(range(len(classes) or len(pairs)))
        and key not in facts.keys_of_inputs
    }
    spare = [key for key in lists if key in signature.class_lists and key not in facts.fitting_lists.values()]
    keys = list(filter(facts.has_label_values, lists)) or spare
    if len({lists[key] for key in keys}) > 1:
        raise ModelError(f"{listed(keys)} could each name the classes. Give only that of the label.")
    return Sourced(tuple(enumerate(lists[keys[0]])), "read") if keys else None
