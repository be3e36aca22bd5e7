"""Empty cells, for a model that cannot take them."""

from collections.abc import Iterator

import pandas as pd

from trepan_core.errors import Fix, FixableError
from trepan_core.models.check.findings import Finding
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.models.feeding.steps import Filling
from trepan_core.phrases import listed

FILLS = tuple(
    Fix(f"Fill them with {words}", {"gaps": how})
    for how, words in (("median", "the median"), ("mean", "the mean"), ("zero", "0"))
)


def without_gaps(rows: pd.DataFrame, columns: list[str]) -> tuple[pd.DataFrame, list[Finding]]:
    """That changes what the tree describes, so its readers are told."""
    kept, some = rows.dropna(subset=columns), _gaps_in(rows, columns)
    if kept.empty:
        raise FixableError(f"{some}, so none would be left.", FILLS)
    said = Finding("warning", f"{some}. They are left out, so the tree says nothing of such rows.")
    return kept, [said] * (len(kept) < len(rows))


def judge_fillings(rows: pd.DataFrame, recipe: Recipe) -> Iterator[Finding]:
    fillings = (step for step in recipe.steps if isinstance(step, Filling) and step.source != "proved")
    if filled := [step.column for step in fillings if step.column in rows]:
        yield Finding(
            "warning",
            f"{_gaps_in(rows, filled)}. We fill them for the model, so the tree describes the two together.",
        )


def _gaps_in(rows: pd.DataFrame, columns: list[str]) -> str:
    is_empty = rows[columns].isna()
    where = listed(is_empty.columns[is_empty.any()])
    return f"{is_empty.any(axis=1).sum():,} of {len(rows):,} rows have an empty cell, in {where}"
