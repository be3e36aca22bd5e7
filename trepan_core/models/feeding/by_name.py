"""Finding the inputs of a model that names them: columns, one-hot columns, or a column under another name."""

from collections import Counter
from difflib import SequenceMatcher
from functools import lru_cache, partial
from itertools import product

from trepan_core.errors import ModelError
from trepan_core.models.feeding.cells import spell_as_listed
from trepan_core.models.feeding.contents import Contents
from trepan_core.models.feeding.draft import Block, Draft, Unknown
from trepan_core.models.feeding.facts import overlap
from trepan_core.models.feeding.formulas import as_formula
from trepan_core.models.feeding.spelling import folded, match_columns, match_values, without_branch
from trepan_core.models.feeding.steps import Cell, Formula, OneHot
from trepan_core.models.predictor import Signature
from trepan_core.phrases import listed

_MOST_RENAMED = 8
_ALIKE = 0.6
_MOST_LEVELS = 5_000
_match_columns = lru_cache(16)(match_columns)


def inputs_by_name(draft: Draft, signature: Signature) -> list[str]:
    """The draft's column for each name."""
    names = signature.labels
    found = dict(_match_columns(tuple(names), tuple(draft.names)))
    # But for its signs, the one-hot column `plan_?` would be `plan` itself.
    found = {
        name: column
        for name, column in found.items()
        if not (name.startswith(f"{column}_") and sum(other.startswith(f"{column}_") for other in names) > 1)
    }
    spare = [name for name in draft.names if name not in set(found.values())]
    # Longest first, so that `job_type_x` goes to `job_type` rather than to `job`.
    for suffixes_of, column in product(_NAMINGS, sorted(spare, key=len, reverse=True)):
        if len(found) < len(names) and column in spare and not draft.is_transformed(column):
            suffixes = suffixes_of(draft, column, [name for name in names if name not in found])
            if indicators := _indicators(suffixes, draft[column]):
                found |= _spread(draft, column, indicators, is_renamed=suffixes_of is _after_another_name)
                spare.remove(column)
    draft.taken_by_name += (draft.origin(found[name]) for name in names if name in found)
    if lacking := [name for name in names if name not in found]:
        draft.lacking = lacking
        found |= _renamed(draft, signature, lacking, _unwanted(draft, spare))
    return [found[name] for name in names]


def _unwanted(draft: Draft, spare: list[str]) -> list[str]:
    """Those that no formula takes, nor any other part of the model by name."""
    model = draft.facts.signature
    names = [name for one in (model, *(part.signature for part in model.parts)) for name in one.names or ()]
    wanted = {
        *_match_columns(tuple(dict.fromkeys(names)), tuple(spare)).values(),
        *(name for formula in draft.facts.formulas for name in formula.takes),
    }
    return [name for name in spare if name in draft.blocks and name not in wanted]


def _after_its_name(_: Draft, column: str, names: list[str]) -> dict[str, str]:
    """`sex_male`."""
    cut, stems = len(column), {name: without_branch(name) for name in names}
    return {
        name: stem[cut + 1 :]
        for name, stem in stems.items()
        if stem[cut : cut + 1] in tuple("_=-. ") and match_columns([stem[:cut]], [column])
    }


def _alone(draft: Draft, column: str, names: list[str]) -> dict[str, str]:
    """`male`."""
    is_possible = column in draft.blocks and draft[column].is_text and draft[column].n_levels <= _MOST_LEVELS
    return {name: name for name in _categories(names, draft[column])} if is_possible else {}


def _after_another_name(draft: Draft, column: str, names: list[str]) -> dict[str, str]:
    """`gender_male`, for the column "sex"."""
    is_possible = column in draft.blocks and draft[column].is_text and draft[column].n_levels <= _MOST_LEVELS
    endings = [f"_{level}" for level in draft[column].levels] if is_possible else []
    stems = Counter(name.removesuffix(end) for name in names for end in endings if name.endswith(end))
    fitting = (stem for stem, count in stems.most_common(1) if count >= len(endings) - 1)
    return _after_its_name(draft, stem, names) if (stem := next(fitting, None)) else {}


_NAMINGS = (_after_its_name, _alone, _after_another_name)
"""How a one-hot column may be named. Each gives the part of such a name that spells the category."""


def _indicators(suffixes: dict[str, str], contents: Contents) -> dict[str, Cell]:
    """With no category in common, a shared prefix is a coincidence."""
    if (
        not suffixes
        or contents.n_levels > _MOST_LEVELS
        or not (found := _categories([*suffixes.values()], contents))
    ):
        return {}
    return {name: found.get(suffix, None if suffix == "nan" else suffix) for name, suffix in suffixes.items()}


def _categories(suffixes: list[str], contents: Contents) -> dict[str, Cell]:
    by_text = {str(level): level for level in contents.levels}
    found = match_values(suffixes, contents.levels)
    found |= {suffix: by_text[text] for suffix, text in match_columns(suffixes, list(by_text)).items()}
    # Zeros in front belong to the code.
    return {
        suffix: suffix if suffix[:1] == "0" and suffix[1:2].isdigit() else one
        for suffix, one in found.items()
    }


def _spread(draft: Draft, column: str, indicators: dict[str, Cell], is_renamed: bool) -> dict[str, str]:
    known = [one for one in indicators.values() if one is not None]
    contents = draft[column]
    unmatched = set(known) - set(match_values(contents.levels, known).values())
    spell_as_listed(draft, column, known, expects_gaps=len(known) < len(indicators))
    # The first category often has no column. One that only looks so is the twin of a name that is unmatched.
    if unknown := draft.unknown.pop(origin := draft.origin(column), None):
        first, *rest = unknown.categories
        if not unmatched or (first == contents.levels[0] and str(first).isascii()):
            draft.known[origin] = [first, *known]
            unknown = Unknown(rest, unknown.share - contents.shares.get(first, 0))
        draft.unknown |= {origin: unknown} if unknown.categories else {}
    names = {name: draft.unused_name(name) for name in indicators}
    if is_renamed:
        draft.chooser.choose(("names", column), [tuple(indicators)], is_guess=True)
    pairs = tuple((names[name], one) for name, one in indicators.items())
    draft.add(OneHot(column, pairs, source="guessed" if is_renamed else "read"))
    return names


def _renamed(draft: Draft, signature: Signature, lacking: list[str], spare: list[str]) -> dict[str, str]:
    def likeness(name: str, column: str) -> float:
        known = signature.categories.get(name)
        by_categories = overlap(draft[column], known) if known and not draft.is_transformed(column) else 0
        return max(SequenceMatcher(None, folded(name), folded(column)).ratio(), by_categories)

    def others(pairing: tuple[str, ...], place: int) -> list[tuple[str, ...]]:
        swaps = ({pairing[place]: other, other: pairing[place]} for other in spare)
        return [tuple(swap.get(one, one) for one in pairing) for swap in swaps]

    nearest: list[str] = []
    for name in lacking if len(lacking) <= min(len(spare), _MOST_RENAMED) else ():
        nearest.append(max((one for one in spare if one not in nearest), key=lambda one: likeness(name, one)))
    are_alike = bool(nearest) and all(likeness(*pair) > _ALIKE for pair in zip(lacking, nearest, strict=True))
    if not (are_alike or (nearest and (len(lacking) == len(spare) or draft.facts.has_proof))):
        raise ModelError(
            f"The model takes {listed(lacking)}, which the table lacks"
            + (f"; it does not take {listed(spare)}" if spare else "")
            + ". Add those columns, or give a formula for each: a formula may also be another column's name."
        )
    in_turn = tuple(spare[: len(lacking)])
    pairing = draft.chooser.choose(
        ("names", *lacking),
        [tuple(nearest), in_turn] if are_alike else [in_turn, tuple(nearest)],
        is_guess=True,
        rarer=lambda now: [partial(others, now, place) for place in range(len(now))],
    )
    for name, column in zip(lacking, pairing, strict=True):
        draft.add(Formula(name, as_formula(column), source="guessed"))
        draft.blocks = {
            name if one == column else one: Block((name,)) if one == column else block
            for one, block in draft.blocks.items()
            if one != name
        }
    return {name: name for name in lacking}
