"""One spelling for each category that the model knows, in which the tree will speak."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from trepan_core.errors import TableError
from trepan_core.models.feeding.contents import levels_of
from trepan_core.models.feeding.draft import Draft
from trepan_core.models.feeding.guesses import MOST_UNKNOWN
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.models.feeding.spelling import match_values
from trepan_core.models.feeding.steps import Cell, Spelling, respelt
from trepan_core.options import mention
from trepan_core.phrases import listed, percent
from trepan_core.tables.reading.options import ENCODING
from trepan_core.tables.schema import Spellings


@dataclass(frozen=True)
class Vocabulary:
    spellings: Mapping[str, Spellings]
    """By column: each other way to write a category, with the tree's way."""
    known: Mapping[str, Sequence[Any]]
    """The categories that the model knows."""

    @classmethod
    def of(cls, draft: Draft, recipe: Recipe) -> Self:
        facts, spellings = draft.facts, {}
        first_steps = {
            draft.origin(name): step
            for step in reversed(recipe.steps)
            for name in step.takes
            if not getattr(step, "is_renaming", False)
        }
        for name in recipe.columns:
            step, contents = first_steps.get(name), facts.contents[name]
            changes = dict(step.changes) if isinstance(step, Spelling) else {}
            if (
                name in draft.known
                or contents.is_text
                or any(isinstance(new, str) for new in changes.values())
            ):
                pairs = _merged(list(contents.shares), changes) if changes else {}
                for ours, written in (facts.as_written or {}).get(name, {}).items():
                    if written not in contents.shares:
                        pairs.setdefault(written, pairs.get(ours, ours))
                if (pairs := {old: new for old, new in pairs.items() if old != new}) or name in draft.known:
                    spellings[name] = tuple(pairs.items())
        return cls(spellings, {name: known for name, known in draft.known.items() if name in spellings})

    def merged(self, rows: pd.DataFrame) -> pd.DataFrame:
        changed = {name: respelt(rows[name], dict(pairs)) for name, pairs in self.spellings.items() if pairs}
        return rows.assign(**changed)

    def including(self, rows: pd.DataFrame, like: pd.DataFrame) -> Self:
        """With the spellings that only another table has. `like` is the first, merged."""
        spellings = dict(self.spellings)
        for name, known in self.known.items():
            pairs, ours = dict(spellings[name]), levels_of(like[name])
            new = [one for one in levels_of(rows[name]) if one not in pairs and one not in set(ours)]
            matches = match_values(new, ours) | match_values(new, known)
            pairs |= {old: pairs.get(theirs, theirs) for old, theirs in matches.items() if old != theirs}
            spellings[name] = tuple(pairs.items())
        return replace(self, spellings=spellings)

    def refuse_unknown(self, rows: pd.DataFrame, like: pd.DataFrame) -> None:
        """In another table, once merged."""
        for name, known in self.known.items():
            is_unknown = rows[name].notna() & ~rows[name].isin([*known, *levels_of(like[name])])
            if (share := is_unknown.mean()) > MOST_UNKNOWN:
                raise TableError(
                    f"The other table has {listed(levels_of(rows[name][is_unknown]))} in the column "
                    f"{listed([name])} ({percent(share)} of rows), which the model does not know. Correct "
                    f"the spelling or {ENCODING}, or set {mention('accept_guess')}."
                )


def _merged(cells: list[Cell], changes: Mapping[Cell, Cell]) -> dict[Cell, Cell]:
    """The table's own spelling stays where it has just one, unless it has lost the zeros of a code."""
    groups = defaultdict(list)
    for cell in cells:
        groups[changes.get(cell, cell)].append(cell)
    has_zeros = any(isinstance(theirs, str) and re.match(r"0\d", theirs) for theirs in groups)
    pairs: dict[Cell, Cell] = {}
    for theirs, ours in groups.items():
        is_free = theirs in ours or theirs not in cells
        has_lost_zeros = has_zeros and isinstance(ours[0], int | float)
        chosen = theirs if is_free and (len(ours) > 1 or has_lost_zeros) else ours[0]
        pairs |= dict.fromkeys([*ours, *[theirs] * is_free], chosen)
    return pairs
