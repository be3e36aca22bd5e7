"""What each column of a table holds. A tree keeps its schema, so it needs no data to read a row."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from trepan_core.errors import TableError
from trepan_core.phrases import listed, one_line, value_words
from trepan_core.tables.dates import DateStyle, as_seconds, moment_at

Category = str | int | float | bool
Spellings = tuple[tuple[Category | None, Category | None], ...]
"""Pairs of a cell as it may be written and the category that it stands for. None means missing."""
Plain = Category | datetime | None
Rows = pd.DataFrame | np.ndarray

UNSEEN = -1.0


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["number", "category", "date"]
    has_missing: bool = False
    categories: tuple[Category, ...] = ()
    low: float = 0.0
    high: float = 0.0
    decimals: int | None = None
    """How finely a number is recorded: 0 for whole numbers, None for full precision."""
    typical: Category | None = None
    """The median or the commonest category. A date is in ISO 8601."""
    spellings: Spellings = ()
    dates: DateStyle | None = None
    """For a column of dates, whose `low`, `high` and thresholds are seconds since 1970."""
    display_name: str | None = None
    unit: str | None = None
    display_categories: tuple[tuple[Category, str], ...] = ()
    """These three are the audience's words. Only views use them."""

    @property
    def title(self) -> str:
        return one_line(self.display_name or self.name)

    @property
    def title_with_unit(self) -> str:
        return f"{self.title} ({one_line(self.unit)})" if self.unit else self.title

    def words_for(self, category: Category) -> str:
        return value_words(dict(self.display_categories).get(category, category))

    def encode(self, cells: pd.Series) -> np.ndarray:
        """Numbers as they are, dates in seconds, categories by position (or UNSEEN), and NaN for missing."""
        if self.dates:
            return as_seconds(cells, self.dates)
        if self.kind == "number":
            return self._numbers(cells)
        codes, found = self.factorize(cells)
        position = {None: np.nan} | {category: float(index) for index, category in enumerate(self.categories)}
        return np.array([position.get(category, UNSEEN) for category in found])[codes]

    def plain(self, cells: pd.Series) -> list[Plain]:
        """The cells as conditions take them: plain Python values in one spelling, and None for missing."""
        if self.kind == "category":
            codes, found = self.factorize(cells)
            return [found[code] for code in codes]
        convert = moment_at if self.dates else float
        return [None if np.isnan(value) else convert(value) for value in self.encode(cells).tolist()]

    def factorize(self, cells: pd.Series) -> tuple[np.ndarray, list[Category | None]]:
        """The category that each different cell stands for, and each cell's position among those."""
        codes, found = pd.factorize(cells)
        return codes, [*(self.category_of(as_category(cell)) for cell in found), self.category_of(None)]

    def category_of(self, cell: Category | None) -> Category | None:
        return self._category_by_spelling.get(cell, cell)

    @cached_property
    def _category_by_spelling(self) -> dict[Category | None, Category | None]:
        return dict(self.spellings)

    def _numbers(self, cells: pd.Series) -> np.ndarray:
        try:
            return as_numbers(cells)
        except (TypeError, ValueError) as error:
            raise TableError(
                f'The column "{self.name}" must hold numbers, but: {error}. '
                "Correct that cell or leave it empty."
            ) from None


def as_floats(cells: pd.Series) -> np.ndarray:
    try:
        return cells.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        return cells.astype(object).to_numpy(na_value=np.nan).astype(float)


def as_numbers(cells: pd.Series) -> np.ndarray:
    """Floats as a reader of the table would write them."""
    numbers = as_floats(cells)
    if getattr(cells.dtype, "numpy_dtype", cells.dtype) != np.float32:
        return numbers
    # A float32 14.8 widens to 14.8000002, which fails "≤ 14.8": give back the decimal that it stands for.
    with np.errstate(all="ignore"):
        scale = 10 ** (5 - np.floor(np.log10(np.abs(numbers))))
        short = np.round(numbers * scale) / scale
        return np.where(short.astype(np.float32) == numbers, short, numbers)


def as_category(cell: Any) -> Category:
    """The plain Python value that stands for a cell in conditions and saved files."""
    plain = cell.item() if isinstance(cell, np.generic) else cell
    return plain if isinstance(plain, Category) else str(cell)


def in_order(categories: Iterable[Category]) -> list[Category]:
    """Sorted as scikit-learn's LabelEncoder would, with numbers before text if both occur."""
    return sorted(categories, key=lambda category: (isinstance(category, str), category))


def class_array(classes: Sequence[Category]) -> np.ndarray:
    """Text stays in Python strings: numpy would pad it, and turn any numbers beside it into text."""
    return np.array(classes, dtype=object if any(isinstance(name, str) for name in classes) else None)


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {column.name: index for index, column in enumerate(self.columns)}

    @property
    def names(self) -> list[str]:
        return list(self.positions)

    def __getitem__(self, name: str) -> Column:
        return self.columns[self.positions[name]]

    def select(self, rows: Any, names: Sequence[str]) -> pd.DataFrame:
        """The named columns: by name from a DataFrame, by position from an array or unnamed frame."""
        frame = as_frame(rows)
        labels = column_names(frame)
        if has_names(frame):
            found = {label: index for index, label in enumerate(labels)}
        elif len(labels) == len(self.columns):
            found = self.positions
        else:
            raise TableError(
                f"X has {len(labels)} features, but Tree is expecting {len(self.columns)} "
                "features as input. Pass the columns that the tree was grown on, in the same order."
            )
        if absent := [name for name in names if name not in found]:
            raise TableError(
                f"The rows lack {listed(absent)}, which the tree needs. Add or rename those columns."
            )
        return frame.iloc[:, [found[name] for name in names]].set_axis(list(names), axis=1)

    def encode(self, rows: Any, names: Sequence[str] | None = None) -> np.ndarray:
        """One float column for each name; see `Column.encode`."""
        frame = self.select(rows, self.names if names is None else names)
        values = np.empty(frame.shape, order="F")
        for index, (name, cells) in enumerate(frame.items()):
            values[:, index] = self[str(name)].encode(cells)
        return values


def as_frame(rows: Any) -> pd.DataFrame:
    """A DataFrame over a table, an array, a list of rows or one row, without a copy where possible."""
    if isinstance(rows, pd.DataFrame):
        return rows
    if hasattr(rows, "toarray"):
        raise TableError("The rows are a sparse matrix, which is not supported. Pass rows.toarray().")
    if isinstance(rows, Mapping | pd.Series):
        return pd.DataFrame([dict(rows)])
    if isinstance(rows, list | tuple) and rows and isinstance(rows[0], Mapping | list | tuple):
        return pd.DataFrame(list(rows))
    if not isinstance(rows, np.ndarray) and (frame := _from_other_library(rows)) is not None:
        return frame
    array = np.asarray(rows)
    if array.ndim != 2:
        raise TableError(
            f"The rows have {array.ndim} dimensions, but a table has 2. Reshape your data to (rows, columns)."
        )
    return pd.DataFrame(array, copy=False)


def with_unique_index(rows: Any) -> Any:
    """Rows are told apart by their index, which tables that were joined end to end may repeat."""
    is_repeated = isinstance(rows, pd.DataFrame) and not rows.index.is_unique
    return rows.reset_index(drop=True) if is_repeated else rows


def one_row(row: Any) -> pd.DataFrame:
    """From a dict, a Series, a list of values or a table of one row."""
    is_flat = not isinstance(row, pd.Series) and getattr(row, "ndim", 0) == 1
    if is_flat or (isinstance(row, list | tuple) and all(map(pd.api.types.is_scalar, row))):
        row = [list(row)]
    if len(frame := as_frame(row)) != 1:
        raise TableError(f"This is for one row, but {len(frame):,} were given. Pass rows.iloc[0], say.")
    return frame


def _from_other_library(rows: Any) -> pd.DataFrame | None:
    """A table of polars, Arrow or the like. As an array it would lose its names and its types."""
    import narwhals  # only these tables need it

    try:
        table = narwhals.from_native(
            pa.table(rows) if isinstance(rows, pa.RecordBatch) else rows, pass_through=True
        )
    except narwhals.exceptions.DuplicateError:
        raise TableError("Two columns of the table have one name. Rename one of them.") from None
    if isinstance(table, narwhals.LazyFrame):
        table = table.collect()
    return table.to_pandas() if isinstance(table, narwhals.DataFrame) else None


def named(rows: Any) -> pd.DataFrame:
    """A DataFrame whose columns go by their `column_names`."""
    frame = as_frame(rows)
    return frame.set_axis(column_names(frame), axis=1)


def columns_of(rows: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Without the notes in `attrs`, which pandas would copy for every column that is looked at."""
    return pd.DataFrame(rows[list(names)])


def has_names(frame: pd.DataFrame) -> bool:
    return list(frame.columns) != list(range(frame.shape[1]))


def column_names(frame: pd.DataFrame) -> list[str]:
    """A distinct, non-empty name for each column: x0, x1, … where it has none, "a (2)" for a second "a"."""
    labels = [str(label) for label in frame.columns] if has_names(frame) else [""] * frame.shape[1]
    given = set(labels)
    names: dict[str, None] = {}
    for index, label in enumerate(labels):
        name = stem = label if label.strip() else f"x{index}"
        copy = 1
        while name in names or (name != label and name in given):
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)
