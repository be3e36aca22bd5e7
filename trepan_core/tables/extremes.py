"""A rule's wording leans on what a column can hold, so that must cover the rows that growth never saw."""

from collections.abc import Sequence
from dataclasses import replace
from math import isfinite

import numpy as np
import pandas as pd

from trepan_core.tables.schema import Column, as_floats, in_order


def extremes_of(tables: Sequence[pd.DataFrame]) -> dict[str, list[pd.Series]]:
    """For each column, a few cells of each table: a gap, the ends of its range, or three categories."""
    found: dict[str, list[pd.Series]] = {}
    for name, cells in (pair for table in tables for pair in table.items()):
        found.setdefault(str(name), []).append(cells.iloc[_places(cells)])
    return found


def _places(cells: pd.Series) -> list[int]:
    if cells.dtype.kind not in "iuf":
        codes = pd.factorize(cells)[0]
        return [int((codes == code).argmax()) for code in (-1, 0, 1, 2)]
    values = as_floats(cells)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    between = (low < values) & (values < high)
    return [int(marks.argmax()) for marks in (np.isnan(values), values == low, values == high, between)]


def covering(column: Column, parts: Sequence[pd.Series]) -> Column:
    """So that "or missing" is not left out, and "is not red" or "≤ 0" is not said as "is blue" or "is 0"."""
    for cells in parts:
        values = column.plain(cells)
        known = [value for value in values if value is not None]
        column = replace(column, has_missing=column.has_missing or len(known) < len(values))
        if column.kind == "category" and len(column.categories) == 2:
            others = in_order({*known} - {*column.categories})  # type: ignore[arg-type]
            column = replace(column, categories=(*column.categories, *others[:1]))
        elif column.kind == "number" and column.low == 0:
            column = _beyond_0_and_1(
                column, [one for one in known if isinstance(one, float) and isfinite(one)]
            )
    return column


def _beyond_0_and_1(column: Column, numbers: list[float]) -> Column:
    column = replace(column, low=min([0.0, *numbers]))
    if (column.high, column.decimals) != (1, 0):
        return column
    return replace(column, high=max([1.0, *numbers]), decimals=None if any(one % 1 for one in numbers) else 0)
