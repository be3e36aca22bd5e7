"""From the user's rows to plain floats, and from made-up floats back to rows as the model expects them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import SettingsError, TableError
from trepan_core.limits import MAX_COLUMNS, MAX_ROWS
from trepan_core.options import mention
from trepan_core.phrases import listed
from trepan_core.tables.dates import DateStyle, as_seconds, date_style, moment_at
from trepan_core.tables.schema import (
    Category,
    Column,
    Rows,
    Schema,
    Spellings,
    as_frame,
    as_numbers,
    column_names,
    in_order,
)

FEW_LEVELS = 20
_MOST_DECIMALS = 6
_NUMBER_TYPES = ("integer", "floating", "mixed-integer-float", "decimal")


@dataclass(frozen=True)
class ColumnCoding:
    column: Column
    dtype: Any
    levels: np.ndarray | None = None
    """The only values that the column may take, in order; None if any number in its range will do."""
    cells: Any = None
    """A real cell for each level, then a missing one: taking from these keeps any dtype and spelling."""

    @property
    def has_gaps(self) -> bool:
        """Whether rounding a number within the range can miss every level."""
        if self.levels is None or self.column.kind == "category":
            return False
        return self.column.decimals != 0 or len(self.levels) != self.column.high - self.column.low + 1

    def nearest_level(self, values: np.ndarray) -> np.ndarray:
        """Positions in `levels`; one past the last for a missing value."""
        assert self.levels is not None
        if self.has_gaps:
            positions = np.searchsorted((self.levels[1:] + self.levels[:-1]) / 2, values)
        else:
            positions = values - self.column.low
        return np.where(np.isnan(values), len(self.levels), positions).astype(np.intp)

    def decode(self, values: np.ndarray) -> Any:
        """An array where that will do, as a Series takes longer to make than a small batch to answer."""
        if self.levels is None:
            return (
                values.astype(self.dtype)
                if isinstance(self.dtype, np.dtype)
                else pd.Series(values).astype(self.dtype)
            )
        cells = self.cells.take(self.nearest_level(values))
        # Left to itself, a DataFrame would turn objects into another type.
        return pd.Series(cells, dtype=object) if self.dtype == object else cells


@dataclass(frozen=True)
class Coding:
    columns: tuple[ColumnCoding, ...]
    labels: pd.Index | None
    """The DataFrame's own column labels, or None if the model takes an array."""

    @property
    def schema(self) -> Schema:
        return Schema(tuple(coding.column for coding in self.columns))

    def decode(self, values: np.ndarray) -> Rows:
        if self.labels is None and all(coding.dtype.kind == "f" for coding in self.columns):
            return values.astype(self.columns[0].dtype)
        cells = [coding.decode(values[:, index]) for index, coding in enumerate(self.columns)]
        if self.labels is None:
            return np.column_stack(cells)
        return pd.DataFrame(dict(enumerate(cells)), copy=False).set_axis(self.labels, axis=1)


def checked_rows(given: Any) -> Rows:
    """The rows as the model will get them: a DataFrame stays one, and anything else becomes an array."""
    frame = as_frame(given)
    if frame.empty:
        raise TableError(
            f"The table has {frame.shape[1]} feature(s) (shape={frame.shape}) while a minimum of 1 is "
            "required, and at least one row. Pass the rows that the model should be explained on."
        )
    refuse_too_large(frame)
    if isinstance(given, np.ndarray):
        return np.asarray(given)
    return frame if isinstance(given, pd.DataFrame) or frame.columns.dtype.kind != "i" else frame.to_numpy()


def refuse_too_large(frame: pd.DataFrame) -> None:
    for count, limit, unit in (len(frame), MAX_ROWS, "rows"), (frame.shape[1], MAX_COLUMNS, "columns"):
        if count > limit:
            raise TableError(f"The table has {count:,} {unit}, and the limit is {limit:,}. Use fewer {unit}.")


def positions_of(wanted: Iterable[str | int], names: list[str], setting: str) -> set[int]:
    """Where the columns that a setting names are. It may give names or positions."""
    known: dict[str | int, int] = {key: index for index, name in enumerate(names) for key in (index, name)}
    for column in wanted:
        if column not in known:
            raise SettingsError(
                f"{mention(setting).capitalize()} names the column {column!r}, which the model does not "
                f"take. Choose among {listed(names, 30)}."
            )
    return {known[column] for column in wanted}


def encode_table(
    rows: Rows, categorical: Iterable[str | int] = (), spellings: Mapping[str, Spellings] | None = None
) -> tuple[Coding, np.ndarray]:
    """How the rows are coded, and the rows in that code (see `Column.encode`).

    A column that is named in `spellings` holds categories, even if it has no other spellings.
    """
    spellings = spellings or {}
    frame = as_frame(rows)
    names = column_names(frame)
    codes = positions_of(categorical, names, "categorical")
    values = np.empty(frame.shape, order="F")
    columns = []
    for index, (name, (_, cells)) in enumerate(zip(names, frame.items(), strict=True)):
        if index in codes or name in spellings:
            coding, values[:, index] = _categories(name, cells, spellings.get(name, ()))
        else:
            coding, values[:, index] = _by_content(name, cells)
        columns.append(coding)
    labels = rows.columns if isinstance(rows, pd.DataFrame) else None
    return Coding(tuple(columns), labels), np.ascontiguousarray(values)


def _by_content(name: str, cells: pd.Series) -> tuple[ColumnCoding, np.ndarray]:
    if _holds_numbers(name, cells):
        return _numbers(name, cells)
    if not isinstance(cells.dtype, pd.CategoricalDtype) and (style := date_style(cells)):
        return _dates(name, cells, style)
    return _categories(name, cells)


def _holds_numbers(name: str, cells: pd.Series) -> bool:
    kind = pd.api.types.infer_dtype(cells, skipna=True)
    if kind == "complex":
        raise TableError(f'Complex data not supported: split "{name}" into its real and imaginary parts.')
    if kind != "string":
        return kind in _NUMBER_TYPES
    # Numbers stored as text are amounts, unless they are few or zero-padded, as codes are.
    texts = pd.Series(cells.dropna().unique())
    return (
        len(texts) > FEW_LEVELS
        and np.isfinite(pd.to_numeric(texts, errors="coerce").astype(float)).all()
        and not texts.str.match(r"0\d").any()
    )


def _numbers(name: str, cells: pd.Series) -> tuple[ColumnCoding, np.ndarray]:
    values = as_numbers(cells)
    if np.isinf(values).any():
        raise TableError(
            f'The column "{name}" holds an infinite value. Replace it with a number, or leave it empty.'
        )
    known = np.sort(values[~np.isnan(values)])
    if not len(known):
        return _categories(name, cells)
    levels = np.unique(known)
    low, middle, high = known[[0, len(known) // 2, -1]].tolist()
    column = Column(name, "number", len(known) < len(values), (), low, high, _decimals(levels), middle)
    is_discrete = len(levels) <= min(FEW_LEVELS, max(2, len(known) // 3))
    if not is_discrete and cells.dtype.kind in "iuf":
        return ColumnCoding(column, cells.dtype), values
    return ColumnCoding(column, cells.dtype, levels, _examples(cells, values)), values


def _dates(name: str, cells: pd.Series, style: DateStyle) -> tuple[ColumnCoding, np.ndarray]:
    """Synthetic rows get only dates that occur, so the model sees its own dtype, format and working days."""
    values = as_seconds(cells, style)
    known = np.sort(values[~np.isnan(values)])
    low, middle, high = known[[0, len(known) // 2, -1]].tolist()
    typical = moment_at(middle).isoformat()
    column = Column(name, "date", len(known) < len(values), (), low, high, 0, typical, dates=style)
    return ColumnCoding(column, cells.dtype, np.unique(known), _examples(cells, values)), values


def _categories(name: str, cells: pd.Series, spellings: Spellings = ()) -> tuple[ColumnCoding, np.ndarray]:
    column = Column(name, "category", spellings=_final(spellings))
    try:
        codes, found = column.factorize(cells)
    except TypeError as error:
        raise TableError(
            f'The column "{name}" holds cells that are neither numbers nor text ({error}). Leave it out.'
        ) from None
    counts: Counter[Category | None] = Counter()
    for category, count in zip(found, np.bincount(codes % len(found)).tolist(), strict=False):
        counts[category] += count
    known = {category: count for category, count in counts.items() if category is not None}
    typical = max(known, key=known.__getitem__, default=None)
    column = replace(column, has_missing=counts[None] > 0, categories=tuple(in_order(known)), typical=typical)
    values = column.encode(cells)
    levels = np.arange(float(len(known)))
    return ColumnCoding(column, cells.dtype, levels, _examples(cells, values)), values


def _final(spellings: Spellings) -> Spellings:
    """Rows may come respelt already, so respelling them again must change nothing."""
    others = {cell: category for cell, category in spellings if cell != category}
    if chained := [category for category in others.values() if category in others]:
        raise ValueError(f"{listed(chained)} cannot be both a category and a spelling of another.")
    return tuple(others.items())


def _examples(cells: pd.Series, values: np.ndarray) -> Any:
    return cells.array.take(np.unique(values, return_index=True)[1])


def _decimals(levels: np.ndarray) -> int | None:
    with np.errstate(over="ignore"):
        fitting = (digits for digits in range(_MOST_DECIMALS + 1) if (levels.round(digits) == levels).all())
        return next(fitting, None)
