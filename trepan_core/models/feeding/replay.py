"""A recipe that came with the model: does it fit the model, and this table?"""

from collections.abc import Sequence
from typing import Any

from trepan_core.errors import ModelError
from trepan_core.models.feeding.draft import Draft, Unknown
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.models.feeding.steps import Categories, Codes, OneHot, Transformer
from trepan_core.models.libraries.transformers import IMPUTER
from trepan_core.models.predictor import Signature
from trepan_core.phrases import counted, listed

_AFRESH = "Correct the recipe, or leave it out to have one worked out."


def replayed(draft: Draft, recipe: Recipe) -> Recipe:
    """What was read or proved of it elsewhere is here only the user's word. A guess stays a guess."""
    signature, inputs = draft.facts.signature, recipe.inputs.value
    draft.taken_by_name += recipe.columns
    if absent := [name for name in recipe.columns if name not in draft.facts.contents]:
        raise ModelError(f"The recipe takes {listed(absent)}, which the table lacks. {_AFRESH}")
    for question, answer in (choice.value for choice in recipe.network):
        if answer not in signature.variants.get(question, ()):
            raise ModelError(
                f"The recipe's {listed([f'{question}: {answer}'])} does not fit this model. {_AFRESH}"
            )
    parts = {part.name: part for part in signature.parts}
    for step in recipe.steps:
        if isinstance(step, Transformer):
            if step.part not in parts:
                raise ModelError(f"The recipe needs the part {listed([step.part])}. Give it with the model.")
            _hand_over(draft, step.takes, parts[step.part].signature)
            draft.add_transformer(step, parts[step.part].stage == IMPUTER)
            continue
        match step:
            case Codes(column, pairs):
                _note_unknown(draft, column, [category for category, _ in pairs])
            case Categories(column, categories):
                _note_unknown(draft, column, categories)
            case OneHot(column, pairs):
                _note_unknown(draft, column, [category for _, category in pairs], n_dropped=1)
        draft.add(step)
    _hand_over(draft, inputs, signature)
    return recipe.with_sources({"read": "stated", "proved": "stated"})


def _hand_over(draft: Draft, names: Sequence[str], signature: Signature) -> None:
    if not names or signature.width not in (None, len(names)):
        raise ModelError(
            f"The recipe gives {counted(len(names), 'column')} where {signature.width} are taken. {_AFRESH}"
        )
    for name, label in zip(names, signature.labels, strict=False):
        if signature.categories.get(label) and not draft.is_transformed(name):
            _note_unknown(draft, name, signature.categories[label])


def _note_unknown(draft: Draft, name: str, known: Sequence[Any], n_dropped: int = 0) -> None:
    contents, listed_ones = draft[name], set(known)
    draft.known[draft.origin(name)] = [one for one in known if one is not None]
    if unknown := [level for level in contents.levels if level not in listed_ones][n_dropped:]:
        draft.unknown[draft.origin(name)] = Unknown(
            unknown, sum(contents.shares.get(one, 0) for one in unknown)
        )
