"""The usual ways in which category columns are spread over a model's inputs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from trepan_core.limits import MAX_COLUMNS
from trepan_core.models.spelling import match_columns, match_values
from trepan_core.tables.schema import Category, as_category, in_order


@dataclass(frozen=True)
class Input:
    """One of the model's inputs: a column as it is, or a 0/1 indicator of one category (None for missing)."""

    column: str
    is_indicator: bool = False
    category: Category | None = None


Levels = list[Category | None]

KEPT_LEVELS: dict[str, Callable[[Levels, bool], Levels]] = {
    "": lambda levels, _: levels,
    ", without each first category": lambda levels, _: levels[1:],
    ", with one column where there are two categories": lambda levels, _: levels[len(levels) == 2 :],
    ", with missing as a category": lambda levels, has_missing: levels + [None] * has_missing,
}


def is_text(cells: pd.Series) -> bool:
    """Whether some cell is neither a number nor a number stored as text."""
    if pd.api.types.is_numeric_dtype(cells):
        return False
    return bool(pd.to_numeric(pd.Series(cells.dropna().unique(), dtype=object), errors="coerce").isna().any())


def levels_of(cells: pd.Series) -> list[Category]:
    return in_order(as_category(cell) for cell in cells.dropna().unique())


def with_codes_marked(rows: pd.DataFrame, roles: Mapping[str, str]) -> pd.DataFrame:
    """`layouts` goes by dtype, so numbers that are codes need that of a category. Text gains speed."""
    codes = [name for name in rows if roles[name] == "category" and rows[name].dtype.kind != "b"]
    return rows.astype(dict.fromkeys(codes, "category"))


def layouts(rows: pd.DataFrame, width: int | None) -> dict[tuple[Input, ...], str]:
    """Each layout of this width with its description, starting with that of `pandas.get_dummies`."""
    levels = {
        name: list(map(as_category, cells.astype("category").cat.categories))
        for name, cells in rows.items()
        if not pd.api.types.is_numeric_dtype(cells)
    }
    numbers, categories = [name for name in rows if name not in levels], list(levels)
    orders = {
        "numbers first": numbers + categories,
        "categories first": categories + numbers,
        "in the table's order": list(rows),
    }
    found: dict[tuple[Input, ...], str] = {}
    for dropping, keep in KEPT_LEVELS.items() if levels else ():
        kept = {name: keep(list(levels[name]), rows[name].hasnans) for name in categories}
        n_inputs = len(numbers) + sum(map(len, kept.values()))
        if n_inputs == width or (width is None and n_inputs <= MAX_COLUMNS):
            spread = {name: [Input(name)] for name in numbers}
            spread |= {name: [Input(name, True, level) for level in kept[name]] for name in categories}
            for ordering, names in orders.items():
                found.setdefault(tuple(one for name in names for one in spread[name]), ordering + dropping)
    return found


def named_inputs(rows: pd.DataFrame, names: Sequence[str], one_hot: bool) -> dict[str, Input]:
    """The input that each of the model's names stands for: `age`, or with one_hot also `sex_male`."""
    inputs = {name: Input(column) for name, column in match_columns(names, list(rows)).items()}
    whole = {one.column for one in inputs.values()}
    # Longest first, so that `job_type_x` goes to `job_type` rather than to `job`.
    for column in sorted((name for name in rows if one_hot and name not in whole), key=len, reverse=True):
        cut = len(column)
        suffixes = {
            name: name[cut + 1 :]
            for name in names
            if name not in inputs
            and name[cut : cut + 1] in ("_", "=")
            and match_columns([name[:cut]], [column])
        }
        if not suffixes:
            continue
        levels = levels_of(rows[column])
        by_text = {str(level): level for level in levels}
        known = {
            suffix: by_text[text]
            for suffix, text in match_columns(list(suffixes.values()), list(by_text)).items()
        }
        known = match_values(suffixes.values(), levels) | known
        # With no category in common, the shared prefix is a coincidence.
        for name, suffix in suffixes.items() if known else ():
            inputs[name] = Input(column, True, known.get(suffix, None if suffix == "nan" else suffix))
    return inputs


def indicator(cells: pd.Series, category: Category | None) -> np.ndarray:
    return (cells.isna() if category is None else cells.isin([category])).to_numpy(dtype=float)
