"""Conditions as code must put them: on the cells as the table has them, not as the tree reads them."""

from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
import pandas as pd

from trepan_core.errors import TrepanError
from trepan_core.phrases import quoted
from trepan_core.tables.dates import DateStyle, as_dates, moment_at
from trepan_core.tables.schema import Column, as_numbers
from trepan_core.tree import Condition, Op


def as_written(condition: Condition, column: Column) -> Condition:
    """The same condition for cells in any of their spellings."""
    if not column.spellings:
        return condition
    others_meet = condition.op in (Op.NOT_ONE_OF, Op.KNOWN)
    exceptions = [
        cell
        for cell, category in column.spellings
        if cell is not None and condition.holds(category) != others_meet
    ]
    if_missing = condition.holds(column.category_of(None))
    if not exceptions and if_missing == condition.if_missing:
        return condition
    op, categories = Op.NOT_ONE_OF if others_meet else Op.ONE_OF, (*condition.categories, *exceptions)
    return Condition(condition.column, op, categories=categories, if_missing=if_missing)


def float32_exception(condition: Condition, column: Column) -> float | None:
    """The one number, if any, that belongs on the other side of the threshold than its value says.

    The tree reads a float32 14.8 as 14.8, which meets "≤ 14.8", but code is handed it as 14.800000190734863.
    """
    if condition.pair:  # Its rounding takes care of that.
        return None
    widened, as_read = _through_float32(condition.threshold)
    differs = condition.holds(widened) != condition.holds(as_read)
    return widened if differs and _may_be_float32(column) else None


def _may_be_float32(column: Column) -> bool:
    """If not, the table may have held 14.800000190734863 as a double, which the tree reads as just that."""
    if column.decimals is not None:
        return True
    known = [one for one in (column.low, column.high, column.typical) if isinstance(one, float)]
    forms = [(one, *_through_float32(one)) for one in known]
    if any(one == widened != as_read for one, widened, as_read in forms):
        return False
    # Numbers such as 0 and 50.5 are short in both types, and so prove nothing.
    return any(widened != float(f"{one:.6g}") for one, widened, _ in forms)


@lru_cache(maxsize=4_096)
def _through_float32(number: float) -> tuple[float, float]:
    """The nearest float32: its exact value, and the number that the tree reads it as."""
    with np.errstate(over="ignore"):
        single = np.array([number], np.float32)
    return single.item(), as_numbers(pd.Series(single)).item()


def first_moment_after(condition: Condition, style: DateStyle, separator: str = " ") -> str:
    """In ISO 8601, and no longer than it must be: as text, "2022-03-02" comes before "2022-03-02 00:00"."""
    moment = moment_at(condition.threshold + 1)
    if style.zone:
        return _with_offset(moment, style, condition.column).isoformat(separator)
    text = moment.isoformat(separator).removesuffix(":00")
    return text.removesuffix(f"{separator}00:00")


def _with_offset(moment: datetime, style: DateStyle, name: str) -> datetime:
    sides = (moment - timedelta(seconds=1), moment)
    if all(
        side.replace(tzinfo=style.clock).timestamp() < side.replace(tzinfo=style.clock, fold=1).timestamp()
        for side in sides
    ):
        raise TrepanError(
            f"The tree divides {quoted(name)} at {moment}, which came twice as the clocks went back. "
            "Convert that column to UTC and grow the tree again."
        )
    return as_dates(pd.Series([moment]), style).iloc[0]
