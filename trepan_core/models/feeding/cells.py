"""The steps that concern one column's cells: how they are spelt, and what stands in for an empty one."""

from collections.abc import Sequence
from typing import Any

from trepan_core.models.feeding.contents import Contents
from trepan_core.models.feeding.draft import Draft, Unknown
from trepan_core.models.feeding.spelling import as_text, folded, match_values
from trepan_core.models.feeding.steps import Cell, Dates, Filling, Source, Spelling
from trepan_core.tables.reading.text_column import GAP_WORDS, GAPS
from trepan_core.tables.schema import Spellings

FILLINGS = (None, "median", "mean", "zero")
_RARER_FILLINGS = ("commonest", -1, -999)
_WORDS_FOR_MISSING = {*map(folded, (*GAPS, *GAP_WORDS)), "missing", "unknown"} - {""}
_MOST_SPELLINGS = 2_000


def fill_numbers(draft: Draft, name: str) -> None:
    """Before any formula or transformer."""
    facts, choose, contents = draft.facts, draft.chooser.choose, draft[name]
    if (code := contents.code_for_missing) and not facts.signature.is_function:
        as_missing = ((code, None),)
        filled = [
            ((code, contents.after(Spelling(name, as_missing))[0].figures[how]),)
            for how in ("median", "mean")
        ]
        changes = choose(("reading", name), [(), as_missing], is_guess=True, rarer=lambda _: [lambda: filled])
        _respell(draft, name, changes, draft.chooser.source(("reading", name)))
    if not (contents := draft[name]).has_gaps:
        return
    if name in (stated := facts.options.stated("gaps")):
        draft.add(Filling(name, stated[name]))
    elif contents.is_number:
        usual = choose("gaps", FILLINGS, "gaps")
        how = choose(("gaps", name), [usual, *FILLINGS], "gaps", rarer=lambda _: [lambda: _RARER_FILLINGS])
        if how is not None:
            value = {"zero": 0, "commonest": contents.commonest}.get(how, how)
            if how in ("median", "mean"):
                value = contents.figures[how] + draft.estimate(("filling", name)) * contents.figures["sd"]
            draft.add(Filling(name, value, source=draft.chooser.source("gaps", ("gaps", name))))


def spell_as_listed(draft: Draft, name: str, known: Sequence[Any], expects_gaps: bool) -> None:
    """A model that lists its categories settles letter case, leading zeros, and what is missing."""
    contents, written = draft[name], _as_written(draft, name)
    draft.is_read.add(name)
    changes: dict[Cell, Cell] = {**match_values(contents.levels, known)}
    strangers = [level for level in contents.levels if level not in changes]
    changes |= {level: None for level in strangers if level in (*GAP_WORDS, *GAPS)}
    if contents.is_number and any(isinstance(one, str) for one in changes.values()):
        changes |= {level: written.get(level, as_text(level)) for level in strangers}
    spare = [one for one in known if one not in set(changes.values())] if contents.has_gaps else []
    words = [one for one in spare if folded(one) in _WORDS_FOR_MISSING]
    if found := match_values([written.get(None)], words):
        changes[None] = found[written.get(None)]
    elif len(words) == 1 and (not expects_gaps or folded(words[0]) == "?"):
        changes[None] = words[0]
    _respell(draft, name, tuple((old, new) for old, new in changes.items() if old != new), "read")

    origin = draft.origin(name)
    draft.known[origin] = known
    if unknown := [level for level in strangers if changes.get(level, level) is not None]:
        draft.unknown[origin] = Unknown(unknown, sum(contents.shares.get(level, 0) for level in unknown))
    fill_text(draft, name, spare, is_guess=not expects_gaps)


def read_text(draft: Draft, name: str) -> None:
    """Where the model lists no categories, the file may have been read otherwise for training."""
    facts, contents, choose = draft.facts, draft[name], draft.chooser.choose
    if name in draft.is_read:
        return
    draft.is_read.add(name)
    if contents.is_date:
        if not contents.is_typed_date and choose("dates", [False, True]):
            read_dates(draft, name, draft.chooser.source("dates"))
        return
    written = _as_written(draft, name)
    if written or (contents.is_text and contents.n_levels <= _MOST_SPELLINGS):
        gaps = {level: None for level in contents.levels if level in GAP_WORDS}
        twins = {} if facts.signature.is_function else _twins(contents)
        by_pandas = {"pandas": {} if contents.is_number else written | gaps}
        # A function takes the table as we read it. Anything else was most likely trained through pandas.
        first = by_pandas if facts.as_written is not None and not facts.signature.is_function else {}
        readings: dict[str, dict[Any, Any]] = (
            first | {"ours": {}} | by_pandas | {"as text": written, "merged": twins | gaps}
        )
        changes = {how: tuple(pairs.items()) for how, pairs in readings.items()}
        if any(changes.values()):
            usual = changes[choose("reading", changes)]
            is_guess = facts.as_written is not None or bool(twins)
            chosen = choose(("reading", name), [usual, *changes.values()], is_guess=is_guess)
            _respell(draft, name, chosen, draft.chooser.source("reading", ("reading", name)))
    fill_text(draft, name)


def read_dates(draft: Draft, name: str, source: Source = "read") -> None:
    """By the format of the whole column, which a few of its rows may not show."""
    if not draft[name].is_typed_date and (style := draft[name].date_style):
        draft.add(Dates(name, style, source=source))


def fill_text(draft: Draft, name: str, others: Sequence[Any] = (), is_guess: bool = False) -> None:
    contents, choose = draft[name], draft.chooser.choose
    if contents.has_gaps and not contents.is_number:
        usual = contents.commonest if choose("text gaps", [False, True]) else None
        rarer = [*others[:10], *contents.levels[:10], *([] if others else ["missing", "Missing", "Unknown"])]
        value = choose(
            ("text gaps", name),
            [usual, None, contents.commonest],
            is_guess=is_guess,
            rarer=lambda _: [lambda: rarer],
        )
        if value is not None:
            draft.add(Filling(name, value, source=draft.chooser.source("text gaps", ("text gaps", name))))


def _respell(draft: Draft, name: str, changes: Spellings, source: Source) -> None:
    if changes:
        draft.add(Spelling(name, changes, source=source))


def _as_written(draft: Draft, name: str) -> dict[Cell, Any]:
    return dict((draft.facts.as_written or {}).get(draft.origin(name), {}))


def _twins(contents: Contents) -> dict[Cell, Cell]:
    """Each spelling that differs from a commoner one only by case."""
    by_share = sorted(contents.levels, key=lambda level: contents.shares.get(level, 0))
    commonest = {folded(level): level for level in by_share}
    return {level: usual for level in contents.levels if (usual := commonest[folded(level)]) != level}
