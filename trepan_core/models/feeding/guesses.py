"""Showing a guess whole, with the ways to confirm it or to accept it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from trepan_core.errors import Fix, FixableError
from trepan_core.models.feeding.choices import Choice
from trepan_core.models.feeding.draft import Draft
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.models.feeding.steps import Codes, Scaling, Spelling
from trepan_core.models.options import MODEL_OPTIONS, ModelOptions
from trepan_core.options import mention
from trepan_core.phrases import listed, percent
from trepan_core.tables.reading.options import ENCODING

PREDICTIONS_CODE = 'table["prediction"] = model.predict(X)'
HOW_TO_CONFIRM = (
    f"To confirm the feeding, add the model's own answers to the table, with {PREDICTIONS_CODE} where X is "
    f"as in training, and name that column under {mention('predictions')}."
)
MOST_UNKNOWN = 0.03
"""The share of the rows that may have a category which the model does not know."""
_MOST_CLAUSES = 12
_HINTS = {
    Scaling: "Those figures only approximate those of training: the scaler's file has the exact ones.",
    Codes: "The model does not say that those were its codes.",
}
_BUTTONS = {
    ("inputs", "raw"): "use the columns as they are",
    ("inputs", "standardised"): "standardise the columns",
    ("inputs", "min-max"): "scale the columns from 0 to 1",
    ("gaps", "drop"): "leave out the rows with empty cells",
    ("gaps", "median"): "fill gaps with the median",
    ("gaps", "mean"): "fill gaps with the mean",
    ("gaps", "zero"): "fill gaps with 0",
}


def is_accepted(choice: Choice, options: ModelOptions) -> bool:
    value = getattr(options, choice.option)
    return options.accept_guess or bool(value and not isinstance(value, Mapping))


def doubts_of(draft: Draft, choices: Iterable[Choice]) -> tuple[str, ...]:
    """As clauses, those that no step of the recipe shows."""
    unused = draft.facts.signature.unused
    return (
        *dict.fromkeys(clause for choice in choices for clause in _left_alone(choice)),
        *(
            unknown_words(draft, name)
            for name, unknown in draft.unknown.items()
            if unknown.share > MOST_UNKNOWN
        ),
        *([f"{listed(unused)} came with the model, but cannot be applied"] if unused else []),
    )


def needs_blanket_acceptance(draft: Draft) -> bool:
    """Whether there is a doubt that belongs to no choice."""
    return bool(doubts_of(draft, ())) and not draft.facts.options.accept_guess


def unknown_words(draft: Draft, name: str) -> str:
    categories, share = draft.unknown[name]
    return (
        f"the model does not know {listed(categories)} in the column {listed([name])} ({percent(share)} of "
        f"rows), only {listed(one for one in draft.known[name] if one != '')}"
    )


def guess_words(recipe: Recipe, most: int = _MOST_CLAUSES) -> str:
    clauses = recipe.guesses
    more = f"; and {len(clauses) - most:,} more, which the recipe lists" * (len(clauses) > most)
    return "; ".join(clauses[:most]) + more


def unconfirmed_words(recipe: Recipe) -> str:
    kinds = {type(step) for step in recipe.steps if step.source == "guessed"}
    hints = [hint for kind, hint in _HINTS.items() if kind in kinds]
    return " ".join(
        [
            f"The feeding is unconfirmed. It rests on a guess: {guess_words(recipe, 3)}.",
            *hints,
            HOW_TO_CONFIRM,
        ]
    )


def without_the_guess(message: str, recipe: Recipe) -> str:
    """For a page that shows the recipe beside it. A doubt that belongs to no step is still said."""
    shorter = f", and the recipe below shows our guess{''.join(f'; {doubt}' for doubt in recipe.doubts)}"
    return message.replace(f": {guess_words(recipe)}", shorter).removesuffix(HOW_TO_CONFIRM).strip()


def stop_for(
    draft: Draft,
    recipe: Recipe,
    unaccepted: Sequence[Choice],
    reasons: Sequence[str] = (),
    ranked: Mapping[str, Sequence[Any]] | None = None,
) -> FixableError:
    """`ranked` has the values to offer for an option, the likeliest first."""
    causes = [*reasons]
    if any(unknown.share > MOST_UNKNOWN for unknown in draft.unknown.values()):
        causes.append(
            f"Unknown categories come from another spelling, or from a file whose letters need {ENCODING}."
        )
    if draft.lacking:
        causes.append(
            f"The model takes {listed(draft.lacking)}, which the table lacks. A formula can say what that is."
        )
    return FixableError(
        " ".join(
            [*causes, f"We can only guess how the model was fed: {guess_words(recipe)}.", HOW_TO_CONFIRM]
        ),
        _fixes(unaccepted, needs_blanket_acceptance(draft), ranked or {}),
    )


def _fixes(
    choices: Sequence[Choice], needs_blanket: bool, ranked: Mapping[str, Sequence[Any]]
) -> Iterator[Fix]:
    """First the guess as it stands, then the same with each other value of one option."""
    offers: dict[str, list[Any]] = {"accept_guess": [True]} if needs_blanket else {}
    values = {choice.key: choice.value for choice in choices}
    for option in dict.fromkeys(choice.option for choice in choices):
        allowed, value = MODEL_OPTIONS[option].choices, values.get(option)
        if value is not None and allowed and value not in allowed:
            offers["accept_guess"] = [True]
        else:
            likeliest = ranked.get(option) or [*filter(None, [value]), *allowed]
            offers[option] = list(dict.fromkeys(likeliest)) if allowed else [True]
    first = {option: offers[option][0] for option in MODEL_OPTIONS if option in offers}
    others = (first | {option: value} for option, values in offers.items() for value in values[1:])
    for options in first, *others:
        named = [_BUTTONS.get(pair, f"use {pair[1]}") for pair in options.items() if pair[1] is not True]
        words = " and ".join(named) or "accept this guess"
        yield Fix(words[0].upper() + words[1:], options)


def _left_alone(choice: Choice) -> Iterator[str]:
    """For a guess that a column needs no step."""
    match choice.key:
        case "inputs" if choice.value == "raw":
            yield "the columns are not scaled"
        case ("reading", str(column)) if not choice.value:
            yield f"{listed([column])} is not {Spelling(column, next(filter(None, choice.habits)))}"
        case ("gaps" | "text gaps", str(column)) if choice.value is None:
            yield f"the empty cells of {listed([column])} stay empty"
        case "layout" if left_out := [name for name, form in choice.value if form == "left out"]:
            yield f"the model does not take {listed(left_out)}"
        case "sparse" if not choice.value:
            yield "a zero does not count as missing"
