"""A recipe column by column, with one real row worked through it."""

from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from trepan_core.errors import ModelError
from trepan_core.models.feeding.batches import Follower
from trepan_core.models.feeding.recipe import Recipe, least_sure
from trepan_core.models.feeding.steps import Codes, Formula, Source, cell_words
from trepan_core.models.predictor import Runs
from trepan_core.tables.schema import as_category

_MOST_VALUES = 12


@dataclass(frozen=True)
class Worked:
    column: str
    """The table's, or a formula's."""
    formula: str | None
    codes: Codes | None
    other_steps: str
    source: Source
    cell: str
    inputs: str
    """What the model gets of it for the row."""


def worked_through(recipe: Recipe, row: pd.DataFrame, predictor: Runs) -> list[Worked]:
    """In the order in which the model, or the transformer before it, takes the columns."""
    formulas = {step.column: step for step in recipe.steps if isinstance(step, Formula)}
    origins, own = recipe.origins(through_formulas=False), defaultdict(list)
    for step in (step for step in recipe.steps if not isinstance(step, Formula)):
        for origin in dict.fromkeys(one for name in step.takes for one in origins.get(name, (name,))):
            own[origin].append(step)

    values: dict[str, list[str]] = {}
    for name, words in zip(recipe.inputs.value, _inputs(recipe, row, predictor), strict=True):
        for origin in origins.get(name, (name,)):
            values.setdefault(origin, []).append(words)
    return [
        Worked(
            name,
            formulas[name].text if name in formulas else None,
            next((step for step in own[name] if isinstance(step, Codes)), None),
            "; ".join(str(step) for step in own[name] if not isinstance(step, Codes)),
            least_sure(
                recipe.inputs.source, *(step.source for step in (*own[name], formulas.get(name)) if step)
            ),
            _words(row[name]) if name in row else "",
            ", ".join(given[:_MOST_VALUES]) + ", …" * (len(given) > _MOST_VALUES),
        )
        for name, given in values.items()
    ]


def _inputs(recipe: Recipe, row: pd.DataFrame, predictor: Runs) -> list[str]:
    try:
        return [*map(_words, Follower(row, predictor).columns(recipe.steps, recipe.inputs.value))]
    except ModelError:  # The check has said why.
        return [""] * len(recipe.inputs.value)


def _words(cells: pd.Series) -> str:
    return cell_words(None if cells.isna().iloc[0] else as_category(cells.iloc[0]))
