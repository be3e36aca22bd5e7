"""The steps that turn a column of categories into numbers: codes, or one-hot columns."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from trepan_core.models.feeding.cells import read_dates, spell_as_listed
from trepan_core.models.feeding.choices import Numbering
from trepan_core.models.feeding.contents import Contents
from trepan_core.models.feeding.draft import CODED, Block, Draft
from trepan_core.models.feeding.formulas import as_formula
from trepan_core.models.feeding.layouts import Form, renumberings
from trepan_core.models.feeding.recipe import least_sure
from trepan_core.models.feeding.steps import Categories, Cell, Codes, Formula, OneHot, Source
from trepan_core.phrases import value_words

# By the code that each gives the first category, and the order of the categories. A gap that has no place
# in the order gets -1, as in pandas.
_CODINGS: dict[str, tuple[int, Callable[[Contents], Sequence[Cell]]]] = {
    "sorted": (0, lambda contents: contents.levels),
    "sorted, missing last": (0, lambda contents: [*contents.levels, None]),
    "as they appear": (0, lambda contents: [one for one in contents.shares if one is not None]),
    "as they appear, missing too": (0, lambda contents: list(contents.shares)),
    "sorted, from 1": (1, lambda contents: contents.levels),
    "commonest first": (
        0,
        lambda contents: sorted(contents.levels, key=lambda one: -contents.shares.get(one, 0)),
    ),
}
_MOST_RECODED = 12
_DATE_NUMBERS = ("days({})", "days({}) + 719163", "seconds({})", "seconds({}) * 1e9", "year({})")
"""The second is Python's toordinal."""


def apply_codes(draft: Draft, name: str, codes: Mapping[Any, float], source: Source) -> None:
    """Those that were stated, or saved with the model."""
    # A NaN among a LabelEncoder's classes is its code for missing.
    pairs = tuple((None if one is None or one != one else one, float(code)) for one, code in codes.items())
    listed = [one for one, _ in pairs if one is not None]
    spell_as_listed(draft, name, listed, expects_gaps=len(listed) < len(pairs) or source == "stated")
    _code(draft, Codes(name, pairs, source=source))


def guess_codes(draft: Draft, name: str) -> None:
    chooser, contents = draft.chooser, draft[name]
    if contents.is_date:
        read_dates(draft, name)
        text = chooser.choose(("number", name), _DATE_NUMBERS, is_guess=True).format(as_formula(name))
        draft.add(Formula(name, text, source=chooser.source(("number", name))))
        return
    numbers = _numbered(draft, name, [*contents.levels, *[None] * contents.has_gaps], "codes")
    # A hand-made map leaves a gap as it is.
    keeps_gaps = contents.has_gaps and chooser.choose("gaps among codes", [False, True], "codes")
    pairs = tuple((one, float(code)) for one, code in numbers.items() if not (keeps_gaps and one is None))
    _code(draft, Codes(name, pairs, source=chooser.source("coding", ("codes", name))))


def recode_numbers(draft: Draft, name: str) -> None:
    """Numbers that are codes, such as postcodes, are often numbered afresh for training."""
    facts, contents = draft.facts, draft[name]
    has_zeros = name in (facts.as_written or {})
    if facts.signature.is_function or not (has_zeros or facts.has_proof) or contents.n_levels > _MOST_RECODED:
        return
    if name not in draft.encoded and (has_zeros or contents.levels != list(range(contents.n_levels))):
        numbering, key = Numbering(tuple(draft.steps), name, contents.levels, False), ("codes", name)
        habits = [None, tuple(range(contents.n_levels))]

        def fits(given: tuple[int, ...] | None) -> bool:
            return given is None or len(given) == contents.n_levels

        if numbers := draft.chooser.choose(key, habits, "codes", numbering=numbering, fits=fits):
            pairs = tuple(zip(contents.levels, map(float, numbers), strict=True))
            _code(draft, Codes(name, pairs, source=draft.chooser.source(key)))


def guess_categories(draft: Draft, name: str) -> None:
    """For a booster whose list was not saved."""
    places = _numbered(draft, name, draft[name].levels, "codes", is_order=True)
    source = draft.chooser.source("coding", ("codes", name))
    draft.add(Categories(name, tuple(sorted(draft[name].levels, key=places.__getitem__)), source=source))


def spread(draft: Draft, name: str, form: Form, source: Source) -> None:
    places = _numbered(draft, name, [*draft[name].levels, *[None] * ("missing" in form)], "one_hot", True)
    kept = sorted(places, key=places.__getitem__)["without" in form :]
    names = [draft.unused_name(f"{name}_{'nan' if one is None else value_words(one)}") for one in kept]
    # 1 and "1" print alike.
    names = names if len(set(names)) == len(names) else [f"{one} ({at})" for at, one in enumerate(names)]
    if draft.chooser.made["codes", name].is_open:
        source = least_sure(source, draft.chooser.source(("codes", name)))
    draft.add(OneHot(name, tuple(zip(names, kept, strict=True)), source=source))


def _code(draft: Draft, step: Codes) -> None:
    draft.add(step)
    draft.encoded.add(step.column)
    draft.blocks[step.column] = Block(step.gives, CODED)


def _numbered(
    draft: Draft, name: str, categories: Sequence[Cell], option: str, is_order: bool = False
) -> dict[Cell, int]:
    choose, contents, is_guess = draft.chooser.choose, draft[name], option == "codes"

    def by(coding: str) -> tuple[int, ...]:
        first, order = _CODINGS[coding]
        places = {one: place for place, one in enumerate(order(contents))}
        numbers = [places.get(one, len(categories) if is_order else -1) + first for one in categories]
        return tuple(map(sorted(numbers).index, numbers) if is_order else numbers)

    def rarer(numbers: tuple[int, ...]) -> list[Callable[[], list[tuple[int, ...]]]]:
        return [lambda: [*renumberings(numbers), *map(by, _CODINGS)]] if numbers else []

    usual = by(choose("coding", _CODINGS, option, is_guess) if is_guess else "sorted")
    numbering = Numbering(tuple(draft.steps), name, categories, is_order)
    numbers = choose(
        ("codes", name), [usual], option, is_guess, rarer, numbering, lambda given: len(given) == len(usual)
    )
    return dict(zip(categories, numbers, strict=True))
