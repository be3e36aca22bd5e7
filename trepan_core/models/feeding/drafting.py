"""Drafting a recipe. Whatever neither the model nor the user has said is a choice, made the given way."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice, permutations

from trepan_core.errors import ModelError
from trepan_core.models.feeding.by_name import inputs_by_name
from trepan_core.models.feeding.by_position import columns_of_part, inputs_by_position, placed
from trepan_core.models.feeding.cells import fill_numbers, read_dates, read_text, spell_as_listed
from trepan_core.models.feeding.choices import Chooser, Way
from trepan_core.models.feeding.class_names import saved_class_names
from trepan_core.models.feeding.draft import CODED, NUMBER, SPREAD, Block, Draft
from trepan_core.models.feeding.encodings import apply_codes, guess_categories, guess_codes, recode_numbers
from trepan_core.models.feeding.facts import Facts, overlap
from trepan_core.models.feeding.recipe import Recipe, Sourced, least_sure
from trepan_core.models.feeding.replay import replayed
from trepan_core.models.feeding.scaling import scale
from trepan_core.models.feeding.steps import Categories, Source, Spelling, Transformer
from trepan_core.models.libraries.transformers import ENCODER, IMPUTER
from trepan_core.models.predictor import Part, Signature
from trepan_core.phrases import listed

_MOST_ORDERS = 24


def drafted(facts: Facts, way: Way, sources: Mapping[Hashable, Source] | None = None) -> Draft:
    """It has a recipe, or else the error that says why there can be none this way."""
    draft = Draft(facts, Chooser(way, sources), blocks={name: Block((name,)) for name in facts.usable})
    try:
        draft.recipe = replayed(draft, facts.given) if facts.given else _pruned(_recipe(draft))
    except ModelError as error:
        draft.error = error
    return draft


def way_of_options(facts: Facts) -> Way:
    """The guesses that the user has accepted by name."""
    options = facts.options
    gaps = options.gaps if isinstance(options.gaps, str) and options.gaps != "drop" else None
    given = {"inputs": options.inputs, "activation": options.activation, "gaps": gaps}
    is_encoded = options.one_hot is True or options.codes is True
    takes_any = facts.signature.is_function and is_encoded
    return {
        key: value for key, value in (given | {"text": "numbers" if takes_any else None}).items() if value
    }


def _recipe(draft: Draft) -> Recipe:
    facts, model, chooser = draft.facts, draft.facts.signature, draft.chooser
    for name in facts.table:
        fill_numbers(draft, name)
    for formula in facts.formulas:
        for name in () if formula.is_renaming else formula.takes:
            read_dates(draft, name)
        draft.add(formula)
    _apply_codes(draft)

    parts = _parts_in_turn(draft)
    for turn, part in enumerate(parts):
        _transform(draft, part, parts[turn + 1 :])
    names, source = _inputs(draft, model)
    if (
        all(one.scaling != "inside" for one in (model, *(part.signature for part in parts)))
        or facts.options.inputs
    ):
        plain = [
            name
            for at, name in enumerate(names)
            if not _lists(model, at) and not (model.code_counts and model.code_counts[at])
        ]
        scale(draft, plain)
    if model.sparse_zero_is_missing:
        _drop_zeros(draft, names, usual=bool(parts) and parts[-1].is_sparse and draft.is_in_order)

    network = tuple(
        Sourced(
            (question, chooser.choose(question, answers, "activation", is_guess=True)),
            chooser.source(question),
        )
        for question, answers in model.variants.items()
    )
    threshold = Sourced(model.threshold, "read") if model.threshold else None
    return Recipe(
        steps=tuple(draft.steps),
        inputs=Sourced(tuple(names), source),
        network=network,
        class_names=saved_class_names(facts),
        threshold=threshold,
    )


def _apply_codes(draft: Draft) -> None:
    facts = draft.facts
    stated = facts.options.stated("codes")
    for name, codes in stated.items():
        apply_codes(draft, name, codes, "stated")
    # A model that lists a column's words, or has them in its names, took the words.
    signatures = [facts.signature, *(part.signature for part in facts.signature.parts)]
    lists = [known for one in signatures for known in (*one.categories.values(), *one.unplaced_categories)]
    for name, codes in facts.saved_codes.items():
        took_words = any(
            overlap(draft[name], known) > 0.5 for known in lists if isinstance(next(iter(known), 0), str)
        )
        if name not in stated and not took_words:
            apply_codes(draft, name, codes, "read")
    draft.blocks = {
        name: block for name, block in draft.blocks.items() if name in facts.usable or name not in facts.table
    }


def _parts_in_turn(draft: Draft) -> Sequence[Part]:
    parts = sorted(draft.facts.signature.parts, key=lambda part: (part.stage, part.signature.names is None))
    scalers = [part for part in parts if part.signature.scaling == "inside"]
    if scalers and draft.facts.signature.scaling == "inside":
        raise ModelError(
            f"The model scales its own inputs, so {listed(part.name for part in scalers)} would do it twice. "
            "Leave that out."
        )
    if len(parts) < 2:
        return parts
    is_guess = any(
        a.stage == b.stage
        and not (
            a.signature.names and set(a.signature.names).isdisjoint(b.signature.names or a.signature.names)
        )
        for a, b in combinations(parts, 2)
    )
    turns = draft.chooser.choose(
        "parts", islice(permutations(range(len(parts))), _MOST_ORDERS), is_guess=is_guess
    )
    return [parts[turn] for turn in turns]


def _transform(draft: Draft, part: Part, later: Sequence[Part]) -> None:
    signature, width = part.signature, draft.facts.signature.width
    names = draft.facts.signature.names
    for one in reversed(later):
        if width in (None, _n_given(one)):
            width, names = one.signature.width, one.signature.names or (None if one.gives else names)
    is_whole = width == _n_given(part) or (width is None and signature.names is None)
    if is_whole and names and not part.gives and signature.names is None and not signature.categories:
        signature = replace(signature, names=names)  # What it changes in place is what the next one takes.
    if is_whole or signature.names:
        takes, source = _inputs(draft, signature)
    else:
        takes, source = columns_of_part(draft, part)
        _prepare(draft, signature, takes)

    gives = tuple(name if name in takes else draft.unused_name(name) for name in part.gives) or tuple(takes)
    source = least_sure(source, draft.chooser.source("parts"))
    draft.add_transformer(Transformer(part.name, tuple(takes), gives, source=source), part.stage == IMPUTER)
    if is_whole and not (draft.facts.options.order and part.signature.names and not part.gives):
        draft.blocks, draft.is_in_order = {name: Block((name,)) for name in gives}, True
    elif part.gives:
        others = {name: block for name, block in draft.blocks.items() if not set(block.names) <= set(takes)}
        draft.blocks = others | {
            draft.unused_name(part.name): Block(
                gives, SPREAD if part.stage == ENCODER else NUMBER, tuple(takes)
            )
        }
    elif part.stage == ENCODER:
        draft.blocks |= {name: Block((name,), CODED) for name in gives if name in draft.blocks}
        draft.encoded.update(gives)


def _n_given(part: Part) -> int:
    return len(part.gives or part.signature.labels)


def _inputs(draft: Draft, signature: Signature) -> tuple[list[str], Source]:
    """The columns that a model or a transformer takes, in its order and ready for it."""
    table = list(draft.facts.table)
    # The names that we gave to a table without a header are no names.
    has_names = table != [f"x{at}" for at in range(len(table))] or set(signature.names or ()) <= set(
        draft.names
    )
    source: Source = "read"
    if signature.names is not None and has_names:
        names = inputs_by_name(draft, signature)
    else:
        says_where = signature.text_inputs or signature.categories or signature.unplaced_categories
        names, source = inputs_by_position(
            draft, signature, bool(says_where) or _may_take_text(draft, signature)
        )
    _prepare(draft, signature, names)
    return names, source


def _may_take_text(draft: Draft, signature: Signature) -> bool:
    """Where the model does not say, only trying will tell."""
    return signature.text_inputs is None and draft.chooser.choose("text", ["text", "numbers"]) == "text"


def _lists(signature: Signature, position: int) -> bool:
    return bool(signature.categories) and signature.labels[position] in signature.categories


def _prepare(draft: Draft, signature: Signature, names: list[str]) -> None:
    own = [name for name in names if not draft.is_transformed(name)]
    lists = {
        name: signature.categories.get(label) for name, label in zip(names, signature.labels, strict=False)
    }
    lists |= zip(
        placed(draft, signature.unplaced_categories, own), signature.unplaced_categories, strict=True
    )
    text, without_gaps = set(signature.text_inputs or ()), set(signature.without_gaps)
    for position, name in enumerate(names):
        known = lists.get(name)
        if position in without_gaps and not known and draft.has_gaps(name):
            draft.unseen_gaps.add(draft.origin(name))
        if name in own:
            _ready(draft, signature, name, known, position in text, position not in without_gaps)


def _ready(
    draft: Draft,
    signature: Signature,
    name: str,
    known: Sequence | None,
    is_text_input: bool,
    expects_gaps: bool,
) -> None:
    if not known and name not in draft.encoded:
        read_text(draft, name)
    if known:
        if (
            draft[name].is_text
            and not any(isinstance(one, str) for one in known)
            and not overlap(draft[name], known)
        ):
            guess_codes(draft, name)
        spell_as_listed(draft, name, known, expects_gaps)
        if signature.needs_category_dtype:
            draft.add(Categories(name, tuple(known), source="read"))
    elif known is not None and signature.needs_category_dtype:
        guess_categories(draft, name)
    elif draft[name].is_text and not is_text_input and not _may_take_text(draft, signature):
        guess_codes(draft, name)
    elif not (draft[name].is_text or is_text_input):
        recode_numbers(draft, name)


def _drop_zeros(draft: Draft, names: list[str], usual: bool) -> None:
    if draft.chooser.choose("sparse", [usual, not usual]):
        typed = {step.column for step in draft.steps if isinstance(step, Categories)}
        source = draft.chooser.source("sparse")
        draft.steps += (Spelling(name, ((0, None),), source=source) for name in names if name not in typed)


def _pruned(recipe: Recipe) -> Recipe:
    """Without the steps on columns that never reach the model."""
    needed, steps = set(recipe.inputs.value), []
    for step in reversed(recipe.steps):
        if needed.intersection(step.gives):
            needed.update(step.takes)
            steps.append(step)
    return recipe.changed(steps=tuple(reversed(steps)))
