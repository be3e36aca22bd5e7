"""Laying out the inputs of a model that has no names for them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from trepan_core.errors import ModelError
from trepan_core.models.feeding.cells import read_text
from trepan_core.models.feeding.draft import CODED, SPREAD, Draft
from trepan_core.models.feeding.encodings import guess_codes, spread
from trepan_core.models.feeding.facts import overlap
from trepan_core.models.feeding.layouts import (
    Form,
    Layout,
    Shape,
    layouts,
    moves,
    reorderings,
    usual_orders,
    width_of,
)
from trepan_core.models.feeding.steps import Source, Transformer
from trepan_core.models.predictor import Part, Signature
from trepan_core.phrases import counted, listed

_SPREAD = (Form.ALL, Form.ALL_BUT_FIRST, Form.ALL_AND_GAPS, Form.ALL_BUT_FIRST_AND_GAPS)
_FEW_LEVELS = 12
_NEAR = 0.1
"""In deviations, between the mean that a scaler kept and that of its column."""


def inputs_by_position(draft: Draft, signature: Signature, takes_text: bool) -> tuple[list[str], Source]:
    """The draft's columns in the model's order, and how we know that order."""
    options = draft.facts.options
    draft.goes_by_position |= not draft.is_in_order
    if options.order and not draft.is_in_order:
        owners = {
            source: name for name, block in draft.blocks.items() for source in block.made_from or [name]
        }
        draft.blocks = {owners[name]: draft.blocks[owners[name]] for name in options.order if name in owners}
    for name in list(draft.blocks) if not signature.categories else ():
        if _is_untouched(draft, name):
            read_text(draft, name)
    _lay_out(draft, signature, takes_text)
    order, source = _order(draft, signature)
    return [name for block in order for name in draft.blocks[block].names], source


def columns_of_part(draft: Draft, part: Part) -> tuple[list[str], Source]:
    """For a transformer that takes only some of the columns, and has no names for them."""
    width, candidates = (
        len(part.signature.labels),
        [name for name in draft.blocks if _is_untouched(draft, name)],
    )
    if len(part.signature.categories) == width:
        return placed(draft, list(part.signature.categories.values()), candidates), "read"
    singles = [name for name, block in draft.blocks.items() if block.names == (name,)]
    numbers = [name for name in singles if not draft[name].is_text]
    if len(numbers) < width:
        raise ModelError(
            f"{listed([part.name])} takes {counted(width, 'column')}, but not all that the model does, and "
            f"the table has {len(numbers):,} of numbers. Check that both files come from the same training."
        )
    nearest: list[str] = []
    for centre in part.centres:
        free = (name for name in numbers if name not in nearest)
        nearest.append(min(free, key=lambda name: draft[name].distance_from(centre)))
    amounts = [name for name in numbers if name not in draft.encoded]
    habits = [tuple(one) for one in (nearest, amounts, numbers[:width]) if len(one) == width]
    distances = [sorted(draft[name].distance_from(centre) for name in numbers) for centre in part.centres]
    is_evident = bool(nearest) and all(
        best < _NEAR and 3 * best < min(others, default=1) for best, *others in distances
    )
    key = ("columns", part.name)
    chosen = draft.chooser.choose(
        key,
        habits,
        is_guess=habits[0] != tuple(amounts) and not is_evident,
        rarer=lambda now: [partial(_replacements, now, name, numbers) for name in now],
        fits=lambda given: set(given) <= set(numbers),
    )
    return list(chosen), draft.chooser.source(key)


def placed(draft: Draft, lists: Sequence[Sequence[Any]], candidates: Sequence[str]) -> list[str]:
    """The column that each list of categories belongs to. Of two that fit alike, the first comes first."""
    found: list[str] = []
    for known in lists:
        fits = {name: overlap(draft[name], known) for name in candidates if name not in found}
        if not any(fits.values()):
            raise ModelError(
                f"The model has a column of the categories {listed(known)}, but the table has none like it. "
                "Add it, or correct its spelling."
            )
        found.append(max(fits, key=lambda name: round(fits[name], 1)))
    return found


def _replacements(chosen: tuple[str, ...], name: str, candidates: Sequence[str]) -> list[tuple[str, ...]]:
    return [tuple({name: other, other: name}.get(one, one) for one in chosen) for other in candidates]


def _is_untouched(draft: Draft, name: str) -> bool:
    return (
        draft.blocks[name].names == (name,) and name not in draft.encoded and not draft.is_transformed(name)
    )


def _lay_out(draft: Draft, signature: Signature, takes_text: bool) -> None:
    facts, chooser = draft.facts, draft.chooser
    shapes = {name: _shape(draft, name, takes_text) for name in draft.blocks if _is_untouched(draft, name)}
    settled = sum(len(block.names) for name, block in draft.blocks.items() if name not in shapes)
    if (key := (tuple(shapes.items()), settled, signature.width)) not in facts.kept:
        found = layouts(shapes, signature.width and signature.width - settled, facts.has_proof)
        facts.kept[key] = sorted(found, key=partial(_unaccepted, facts.options.one_hot, facts.options.codes))
    if not (fitting := facts.kept[key]):
        raise _other_width(draft, signature, shapes, settled)
    if not shapes:
        return
    forms = {form for _, form in fitting[0]}
    is_unstated = any(form.is_spread for name, form in fitting[0] if name not in _stated(draft))
    is_guess = (len(fitting) > 1 or is_unstated) and not forms <= {Form.PLAIN, Form.CODES}
    option = "one_hot" if any(form.is_spread for one in fitting for _, form in one) else "accept_guess"
    layout = chooser.choose("layout", fitting, option, is_guess, fits=fitting.__contains__)
    for name, form in layout:
        if form is Form.LEFT_OUT:
            del draft.blocks[name]
        elif form is Form.CODES:
            guess_codes(draft, name)
        elif form.is_spread:
            is_stated = name in _stated(draft) and len({dict(one)[name] for one in fitting}) == 1
            spread(draft, name, form, "stated" if is_stated else chooser.source("layout"))


def _stated(draft: Draft) -> tuple[str, ...]:
    return one_hot if isinstance(one_hot := draft.facts.options.one_hot, tuple) else ()


def _shape(draft: Draft, name: str, takes_text: bool) -> Shape:
    facts, contents = draft.facts, draft[name]
    is_ingredient = any(name in formula.takes and name != formula.column for formula in facts.formulas)
    may_go = (facts.has_proof or is_ingredient) and not (facts.options.order or draft.is_in_order)
    going = (Form.LEFT_OUT,) * may_go
    if name in _stated(draft):
        return Shape(_SPREAD, contents.n_levels, contents.has_gaps, follows_habit=True)
    if takes_text:
        return Shape((Form.PLAIN, *going))
    spreading = (
        ()
        if _stated(draft) or contents.is_date
        else _SPREAD[: 2 + 2 * (contents.has_gaps or facts.has_proof)]
    )
    if contents.is_text or name in facts.marked_as_codes or name in (facts.as_written or {}):
        single = Form.CODES if contents.is_text else Form.PLAIN
        return Shape((single, *spreading, *going), contents.n_levels, contents.has_gaps, follows_habit=True)
    if contents.is_flag or (facts.has_proof and 2 < contents.n_levels <= _FEW_LEVELS):
        return Shape((Form.PLAIN, *going, *spreading[: 2 - contents.is_flag]), contents.n_levels)
    return Shape((Form.PLAIN, *going))


def _unaccepted(one_hot: Any, codes: Any, layout: Layout) -> tuple[bool, bool]:
    """Layouts of the kind that the user has accepted come first."""
    is_spread, is_coded = (
        any(form.is_spread for _, form in layout),
        any(form is Form.CODES for _, form in layout),
    )
    return (one_hot is True and not is_spread) or (
        codes is True and not is_coded
    ), codes is True and not one_hot and is_spread


def _other_width(draft: Draft, signature: Signature, shapes: dict[str, Shape], settled: int) -> ModelError:
    facts, as_given = draft.facts, settled + len(shapes)
    wanted = counted(signature.width or 0, "column")
    problem = f"The model takes {wanted}, but the table has {as_given:,} to give it."
    if (spread_out := settled + width_of(layouts(shapes, None)[0], shapes)) != as_given:
        problem += f" With one column for each category it would have {spread_out:,}."
    aside = [
        name for name in facts.table if name not in (*facts.usable, facts.label, facts.options.predictions)
    ]
    if aside and as_given < (signature.width or 0):
        problem += (
            f" {listed(aside)} will not stand in for an input unless you mark it as a number or a category."
        )
    return ModelError(
        f"{problem} Check which column is the label, which are ignored, and which codes are categories. "
        "Give a formula for any input that was computed."
    )


def _order(draft: Draft, signature: Signature) -> tuple[tuple[str, ...], Source]:
    facts, stated = draft.facts, _stated(draft)
    kinds = {name: block.kind for name, block in draft.blocks.items()}
    is_as_given = (draft.is_in_order or facts.signature.is_function) and SPREAD not in kinds.values()
    if facts.options.order or is_as_given or len(kinds) == 1:
        return tuple(kinds), "stated" if facts.options.order else "read"
    kinds = {
        name: kinds[name]
        for name in sorted(kinds, key=lambda name: stated.index(name) if name in stated else -1)
    }
    taken = [
        name for step in draft.steps if isinstance(step, Transformer) for name in step.takes if name in kinds
    ]
    as_taken = list(dict.fromkeys([*taken, *kinds]))
    habits = usual_orders(kinds, [as_taken, sorted(as_taken, key=taken.__contains__), sorted(kinds)])
    if signature.code_counts:
        habits = [*_around_embeddings(draft, signature.code_counts), *habits]
    spread_out = [name for name in kinds if kinds[name] == SPREAD and name not in stated]
    is_guess = bool(signature.code_counts or spread_out)
    order = draft.chooser.choose(
        "order",
        habits,
        "codes" if signature.code_counts else "one_hot" if is_guess else "accept_guess",
        is_guess,
        lambda now: [partial(reorderings, now, spread_out), *(partial(moves, now, name) for name in now)],
        fits=lambda given: set(given) == set(kinds),
    )
    source = draft.chooser.source("order", "layout" if len(kinds) < len(facts.usable) else "order")
    return order, "stated" if source == "assumed" and stated and order == habits[0] else source


def _around_embeddings(draft: Draft, code_counts: Sequence[int]) -> list[tuple[str, ...]]:
    """Codes where the network has embeddings: in the table's order, or each where its size fits."""
    names, places = list(draft.blocks), [place for place, count in enumerate(code_counts) if count]
    by_likelihood = sorted(names, key=lambda name: (draft.blocks[name].kind != CODED, draft[name].n_levels))
    codes = [name for name in names if name in by_likelihood[: len(places)]]
    by_size = sorted(codes, key=lambda name: draft[name].n_levels)
    orders = []
    if len(names) != len(code_counts):
        return []
    for pairs in (
        zip(places, codes, strict=False),
        zip(sorted(places, key=code_counts.__getitem__), by_size, strict=False),
    ):
        at, amounts = dict(pairs), iter(name for name in names if name not in codes)
        orders.append(tuple(at.get(place) or next(amounts) for place in range(len(names))))
    return orders
