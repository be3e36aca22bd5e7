"""From the cells of one column to its values: numbers, truth values or text."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trepan_core.errors import TableError
from trepan_core.phrases import listed, quoted
from trepan_core.tables.reading.numerals import Numerals
from trepan_core.tables.reading.options import MISSING, TEXT
from trepan_core.tables.reading.text_column import GAP_MARKS, GAPS, TextColumn

TRUE = ("True", "TRUE", "true")
FALSE = ("False", "FALSE", "false")


def from_words(column: Numerals, mark: str, missing: Iterable[str]) -> Any:
    words = column.words
    if column.are_numbers(mark):
        check_no_strays(column, mark, f"list it under {MISSING}, or list the column under {TEXT}")
        return checked_numbers(words.name, column.values(mark)[words.codes], words.row_numbers, missing)
    if words.among([*GAPS, *missing]).all():
        return np.full(len(words.codes), np.nan)
    true, false = words.among(TRUE), words.among(FALSE)
    if (true | false).any() and (true | false | column.gaps).all():
        return truth_values(true[words.codes], column.gaps[words.codes])
    return text_values(words, [*gaps_among_text(words), *missing])


def check_no_strays(column: Numerals, mark: str, way_out: str) -> None:
    strays = column.strays(mark)
    if strays.any():
        others = column.words.distinct.filter(strays).to_pylist()[1:]
        more = f" Nor are {listed(others, 4)}." if others else ""
        raise TableError(
            f"{column.describe(strays)} is not a number like the rest.{more} Correct the cell, {way_out}."
        )


def checked_numbers(
    name: str, values: np.ndarray, row_numbers: np.ndarray, missing: Iterable[str]
) -> np.ndarray:
    """With the user's codes for missing taken out (-999 stands for -999.0 too), and nothing infinite."""
    for word in missing:
        with suppress(ValueError):
            coded = values == float(word)
            values = np.where(coded, np.nan, values) if coded.any() else values
    if values.dtype.kind == "f" and (infinite := np.isinf(values)).any():
        raise TableError(
            f"Row {row_numbers[infinite.argmax()]:,} of the column {quoted(name)} is infinite, but a tree "
            f"needs finite numbers. Correct the cell, or list inf,-inf under {MISSING}."
        )
    return values


def truth_values(true: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """As pandas reads them, and so as a model has most likely seen them."""
    if not gaps.any():
        return true
    values = true.astype(object)
    values[gaps] = np.nan
    return values


def gaps_among_text(words: TextColumn) -> list[str]:
    """Where a column has "?" beside another kind of gap, the file itself tells the two apart."""
    kinds = set(words.distinct.filter(words.among(GAPS)).to_pylist())
    return list(kinds - set(GAP_MARKS) if len(kinds) > 1 else kinds)


def text_values(words: TextColumn, gaps: Iterable[str]) -> Any:
    distinct = pc.if_else(words.among(gaps), None, words.distinct).cast(pa.large_string())
    return pd.array(distinct.take(words.codes), dtype="str")
