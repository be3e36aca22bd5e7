"""The usual ways in which category columns become a model's inputs: one-hot columns, or codes."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from trepan_core.limits import MAX_COLUMNS
from trepan_core.models.feeding.spelling import match_columns, match_values
from trepan_core.tables.schema import Category, as_category, as_floats, in_order


@dataclass(frozen=True)
class Input:
    """One of the model's inputs: a column as it is, a 0/1 indicator of one category, or a column's codes."""

    column: str
    is_indicator: bool = False
    category: Category | None = None
    """None stands for missing, here and among the codes."""
    codes: tuple[Category | None, ...] = ()
    """The category of each code from 0 up. Any other gets -1, as it does in pandas."""

    @property
    def is_encoded(self) -> bool:
        return self.is_indicator or bool(self.codes)

    def numbers(self, cells: pd.Series) -> np.ndarray:
        if self.is_indicator:
            return (cells.isna() if self.category is None else cells.isin([self.category])).to_numpy(float)
        if not self.codes:
            return as_floats(cells)
        code_of = {category: float(code) for code, category in enumerate(self.codes)}
        places, found = pd.factorize(cells)
        return np.array([code_of.get(one, -1.0) for one in (*map(as_category, found), None)])[places]


Levels = list[Category | None]

KEPT_LEVELS: dict[str, Callable[[Levels, bool], Levels]] = {
    "": lambda levels, _: levels,
    ", without each first category": lambda levels, _: levels[1:],
    ", with one column where there are two categories": lambda levels, _: levels[len(levels) == 2 :],
    ", with missing as a category": lambda levels, has_missing: levels + [None] * has_missing,
}


CODED_LEVELS: dict[str, Callable[[pd.Series], Sequence[Category | None]]] = {
    "in sorted order": lambda cells: levels_of(cells),
    "in sorted order, with missing last": lambda cells: [*levels_of(cells), *[None] * cells.hasnans],
    "in the order of the table's rows": lambda cells: [*map(as_category, cells.dropna().unique())],
}


def is_text(cells: pd.Series) -> bool:
    """Whether some cell is neither a number nor a number stored as text."""
    if pd.api.types.is_numeric_dtype(cells):
        return False
    return bool(pd.to_numeric(pd.Series(cells.dropna().unique(), dtype=object), errors="coerce").isna().any())


def levels_of(cells: pd.Series) -> list[Category]:
    return in_order(map(as_category, pd.factorize(cells.array)[1]))


def with_codes_marked(rows: pd.DataFrame, roles: Mapping[str, str]) -> pd.DataFrame:
    """`layouts` goes by dtype, so numbers that are codes need that of a category. Text gains speed."""
    codes = [name for name in rows if roles[name] == "category" and rows[name].dtype.kind != "b"]
    return rows.astype(dict.fromkeys(codes, "category"))


def layouts(rows: pd.DataFrame, width: int | None) -> dict[tuple[Input, ...], str]:
    """Each layout of this width with its description, starting with that of `pandas.get_dummies`."""
    text = [name for name, cells in rows.items() if not pd.api.types.is_numeric_dtype(cells)]
    # get_dummies leaves True and False in one column, and a OneHotEncoder gives them two.
    with_flags = [name for name in rows if name in text or rows[name].dtype.kind == "b"]
    found = _layouts_spreading(text, rows, width)
    return found if found or with_flags == text else _layouts_spreading(with_flags, rows, width)


def _layouts_spreading(
    categories: list[str], rows: pd.DataFrame, width: int | None
) -> dict[tuple[Input, ...], str]:
    levels = {
        name: list(map(as_category, rows[name].astype("category").cat.categories)) for name in categories
    }
    numbers = [name for name in rows if name not in levels]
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
                found.setdefault(
                    tuple(one for name in names for one in spread[name]),
                    f"one-hot encoded, {ordering}{dropping}",
                )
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


def codings(
    rows: pd.DataFrame, inputs: Sequence[Input], text: Collection[str]
) -> dict[tuple[Input, ...], str]:
    """The inputs with the `text` columns as codes, in each usual way, with its description."""
    found: dict[tuple[Input, ...], str] = {}
    for coding, levels in CODED_LEVELS.items():
        coded = (
            Input(one.column, codes=tuple(levels(rows[one.column]))) if one.column in text else one
            for one in inputs
        )
        found.setdefault(tuple(coded), f"coded 0, 1, 2, … {coding}")
    return found
