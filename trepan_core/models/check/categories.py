"""One spelling for each category that the model knows, in which the tree will speak."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from trepan_core.errors import TableError
from trepan_core.models.feeding.contents import levels_of
from trepan_core.models.feeding.draft import Draft
from trepan_core.models.feeding.guesses import MOST_UNKNOWN
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.models.feeding.spelling import match_values
from trepan_core.models.feeding.steps import Cell, Spelling, respelt
from trepan_core.phrases import listed, percent
from trepan_core.tables.reading.options import ENCODING


@dataclass(frozen=True)
class Vocabulary:
    spellings: Mapping[str, tuple[tuple[Cell, Cell], ...]]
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

    def merged_like(self, rows: pd.DataFrame, like: pd.DataFrame, is_strict: bool) -> pd.DataFrame:
        """Another table, which may have spellings of its own. `is_strict` refuses many unknown categories."""
        rows = self.merged(rows)
        for name, known in self.known.items():
            levels, pairs = levels_of(rows[name]), dict(self.spellings[name])
            matches = {old: pairs.get(new, new) for old, new in match_values(levels, known).items()}
            matches |= match_values([one for one in levels if one not in matches], levels_of(like[name]))
            unknown = [one for one in levels if one not in matches]
            if is_strict and (share := rows[name].isin(unknown).mean()) > MOST_UNKNOWN:
                raise TableError(
                    f"The other table has {listed(unknown)} in the column {listed([name])} ({percent(share)} "
                    f"of rows), which the model does not know. Correct the spelling or {ENCODING}, or set "
                    "accept_guess."
                )
            rows[name] = respelt(rows[name], matches)
        return rows


def _merged(cells: list[Cell], changes: Mapping[Cell, Cell]) -> dict[Cell, Cell]:
    """The table's own spelling stays where it has just one, unless it has lost the zeros of a code."""
    groups = defaultdict(list)
    for cell in cells:
        groups[changes.get(cell, cell)].append(cell)
    pairs: dict[Cell, Cell] = {}
    for theirs, ours in groups.items():
        has_lost_zeros = (
            isinstance(theirs, str)
            and not isinstance(ours[0], str | None)
            and any(isinstance(one, str) and one[:1] == "0" and one[1:2].isdigit() for one in groups)
        )
        chosen = ours[0] if len(ours) == 1 and not has_lost_zeros else theirs
        pairs |= dict.fromkeys([*ours, theirs], chosen)
    return pairs
