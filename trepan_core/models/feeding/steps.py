"""What a recipe can do to columns. Each step takes some by name, and gives others or replaces them."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd
from msgspec import Struct

from trepan_core.models.feeding.formulas import as_formula, columns_in, computed
from trepan_core.phrases import listed, value_words
from trepan_core.tables.dates import DateStyle, as_dates
from trepan_core.tables.schema import Category, Spellings, as_category, as_floats

Cell = Category | None
"""None is a missing value."""
Source = Literal["read", "stated", "proved", "assumed", "guessed"]
"""How we know. "assumed" is the usual way where nothing speaks against it; "guessed" leaves a doubt."""


class Step(Struct, frozen=True, kw_only=True, tag_field="step", tag=str.lower, forbid_unknown_fields=True):
    source: Source = "stated"


class ColumnStep(Step, frozen=True):
    column: str

    @property
    def takes(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def gives(self) -> tuple[str, ...]:
        return (self.column,)

    def apply(self, *columns: pd.Series) -> list[pd.Series]:
        raise NotImplementedError


class Formula(ColumnStep, frozen=True):
    text: str

    @property
    def takes(self) -> tuple[str, ...]:
        return columns_in(self.text)

    @property
    def is_renaming(self) -> bool:
        return self.text.strip() in (self.takes[0], as_formula(self.takes[0]))

    def apply(self, *columns: pd.Series) -> list[pd.Series]:
        return [computed(self.text, dict(zip(self.takes, columns, strict=True)))]

    def __str__(self) -> str:
        return f"the table's {listed(self.takes)}" if self.is_renaming else f"computed as {self.text}"


class Spelling(ColumnStep, frozen=True):
    changes: Spellings

    def apply(self, *columns: pd.Series) -> list[pd.Series]:
        return [respelt(columns[0], dict(self.changes))]

    def __str__(self) -> str:
        return "read with " + _some([f"{cell_words(old)} as {cell_words(new)}" for old, new in self.changes])


class Filling(ColumnStep, frozen=True):
    value: Category

    def apply(self, *columns: pd.Series) -> list[pd.Series]:
        return [respelt(columns[0], {None: self.value})]

    def __str__(self) -> str:
        return f"filled with {cell_words(self.value)}"


class Dates(ColumnStep, frozen=True):
    style: DateStyle

    def apply(self, *columns: pd.Series) -> list[pd.Series]:
        return [as_dates(columns[0], self.style)]

    def __str__(self) -> str:
        return "read as dates"


class Categories(ColumnStep, frozen=True):
    """pandas's category type, from which a booster takes the codes."""

    categories: tuple[Category, ...]

    def apply(self, *columns: pd.Series) -> list[pd.Series]:
        codes = _looked_up(columns[0], {one: code for code, one in enumerate(self.categories)}, -1)
        return [pd.Series(pd.Categorical.from_codes(codes, self.categories), columns[0].index)]

    def __str__(self) -> str:
        return f"given as the categories {_some([*map(cell_words, self.categories)])}"


class Codes(ColumnStep, frozen=True):
    """Any other category becomes a missing number."""

    codes: tuple[tuple[Cell, float], ...]

    def apply(self, *columns: pd.Series) -> list[pd.Series]:
        return [pd.Series(_looked_up(columns[0], dict(self.codes), np.nan), columns[0].index, float)]

    def __str__(self) -> str:
        by_code = sorted(self.codes, key=lambda pair: pair[1])
        return "coded " + _some([f"{cell_words(category)} = {code:g}" for category, code in by_code])


class OneHot(ColumnStep, frozen=True, tag="one-hot"):
    indicators: tuple[tuple[str, Cell], ...]
    """The name of each 0/1 column, and its category."""

    @property
    def gives(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.indicators)

    def apply(self, *columns: pd.Series) -> list[pd.Series]:
        place = {category: index for index, (_, category) in enumerate(self.indicators)}
        places = _looked_up(columns[0], place, -1)
        return [pd.Series(places == place[one], columns[0].index, float) for _, one in self.indicators]

    def __str__(self) -> str:
        return f"one-hot encoded as {_some([cell_words(category) for _, category in self.indicators])}"


class Scaling(ColumnStep, frozen=True):
    shift: float
    scale: float

    def apply(self, *columns: pd.Series) -> list[pd.Series]:
        return [pd.Series((as_floats(columns[0]) - self.shift) / self.scale, columns[0].index)]

    def __str__(self) -> str:
        return f"scaled as (x {'+' if self.shift < 0 else '−'} {abs(self.shift):.6g}) ÷ {self.scale:.6g}"


class Transformer(Step, frozen=True):
    """One that was saved with the model. It runs where the model does."""

    part: str
    takes: tuple[str, ...]
    gives: tuple[str, ...]

    def __str__(self) -> str:
        return f"passed through {listed([self.part])}"


AnyStep = Formula | Spelling | Filling | Dates | Categories | Codes | OneHot | Scaling | Transformer


def respelt(cells: pd.Series, changes: Mapping[Cell, Cell]) -> pd.Series:
    if all(old == new for old, new in changes.items()):
        return cells
    places, found = pd.factorize(cells)
    present = [*map(as_category, found), *[None] * cells.hasnans]
    spelt = [np.nan if (new := changes.get(cell, cell)) is None else new for cell in present]
    return pd.Series(spelt).take(places).set_axis(cells.index).rename(cells.name)


def _looked_up(cells: pd.Series, numbers: Mapping[Cell, float], otherwise: float) -> np.ndarray:
    places, found = pd.factorize(cells)
    return np.array([numbers.get(cell, otherwise) for cell in (*map(as_category, found), None)])[places]


def cell_words(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.6g}"
    return "missing" if cell is None else f'"{value_words(cell)}"' if isinstance(cell, str) else str(cell)


def _some(items: list[str], most: int = 12) -> str:
    return ", ".join(items[:most]) + f" and {len(items) - most:,} more" * (len(items) > most)
