"""What each column is for: a first guess, and the user's corrections."""

import re
from collections.abc import Mapping
from enum import StrEnum

import numpy as np
import pandas as pd
import pyarrow as pa

from trepan_core.errors import TableError
from trepan_core.phrases import listed, quoted
from trepan_core.tables.date_text import DAY
from trepan_core.tables.dates import as_dates, holds_dates
from trepan_core.tables.reading.column_types import check_no_strays, checked_numbers
from trepan_core.tables.reading.frames import KEPT_AS_TEXT
from trepan_core.tables.reading.numerals import MAX_CODES, Numerals, decimal_clues, decimal_mark
from trepan_core.tables.reading.text_column import TextColumn, matching
from trepan_core.tables.schema import column_names
from trepan_core.tables.subsets import sample_of

SAMPLE_ROWS = 10_000
LONGEST_IDENTIFIER = 40
# With fewer values than this, even a column in which none repeats may be a real input.
FEW_VALUES = 20
IDENTIFIER_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid)$|^id[\W_]|^(?:index|row[\W_]?(?:number|num|no|names?)|unnamed: \d+)$)"
    r"|[a-z]I[Dd]$"
)
DATE_OR_TIME = rf"(?i)^(?:(?:{DAY})(?:,?[T ]\d\d?:\d\d.*)?|\d\d?:\d\d:\d\d.*)$"


class Role(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    LABEL = "label"
    IGNORED = "ignored"


def guess_roles(rows: pd.DataFrame) -> dict[str, Role]:
    """A role for each column, never LABEL. Identifiers, free text, times and empty columns are IGNORED."""
    kept_as_text = rows.attrs.get(KEPT_AS_TEXT, ())
    return {
        name: _guess(name, rows.iloc[:, position].dropna(), name in kept_as_text)
        for position, name in enumerate(column_names(rows))
    }


def apply_roles(rows: pd.DataFrame, roles: Mapping[str, Role]) -> pd.DataFrame:
    """The table with numbers in every column that is marked NUMBER. Nothing else changes or is dropped."""
    names = column_names(rows)
    if unknown := [name for name in roles if name not in names]:
        raise TableError(f"The table has no column {listed(unknown)}. Choose from {listed(names)}.")
    converted = rows.copy(deep=False)
    for position, name in enumerate(names):
        if roles.get(name) == Role.NUMBER and rows.iloc[:, position].dtype.kind not in "iuf":
            converted.isetitem(position, _as_numbers(name, rows.iloc[:, position]))
        elif roles.get(name) == Role.DATE:
            as_dates(sample_of(rows.iloc[:, position], SAMPLE_ROWS))  # only for its error
    return converted


def by_identifier(rows: pd.DataFrame, roles: Mapping[str, Role]) -> pd.DataFrame:
    """The table, indexed by the first ignored column that tells its rows apart, if it has one."""
    for name in (name for name in rows if roles.get(name) == Role.IGNORED):
        sample = sample_of(rows[name], SAMPLE_ROWS)
        is_short = sample.dtype.kind in "iu" or (
            sample.dtype == "str" and sample.str.len().max() <= LONGEST_IDENTIFIER
        )
        if is_short and sample.is_unique and not rows[name].hasnans:
            return rows.set_index(name, drop=False)
    return rows


def _guess(name: str, cells: pd.Series, kept_as_text: bool) -> Role:
    if cells.empty or cells.dtype.kind in "mc":
        return Role.IGNORED
    if cells.dtype.kind == "b" or isinstance(cells.dtype, pd.CategoricalDtype):
        return Role.CATEGORY
    sample = sample_of(cells, SAMPLE_ROWS)
    if cells.dtype.kind in "iuf":
        return Role.IGNORED if _numbers_identify(name, cells, sample) else Role.NUMBER
    if holds_dates(sample):
        return Role.DATE
    return _guess_for_text(_words(name, sample), kept_as_text)


def _numbers_identify(name: str, cells: pd.Series, sample: pd.Series) -> bool:
    """Being distinct is not enough: so are prices. The name must say so, or the values count the rows."""
    if (sample.round() != sample).any():
        return False
    if IDENTIFIER_NAME.search(name):
        return _named_values_identify(sample.nunique(), len(sample))
    # A short run that starts higher may be years or ages.
    long_enough = len(cells) >= (FEW_VALUES if cells.min() in (0, 1) else 10 * FEW_VALUES)
    return long_enough and int(cells.max()) - int(cells.min()) + 1 == len(cells) and cells.is_unique


def _named_values_identify(n_distinct: int, n_cells: int) -> bool:
    """A "store_id" with a few values is an input after all."""
    return n_distinct == n_cells or n_distinct > 5 * FEW_VALUES


def _guess_for_text(words: TextColumn, kept_as_text: bool) -> Role:
    n_distinct, n_cells = len(words.distinct), len(words.codes)
    if words.count(matching(words.distinct, DATE_OR_TIME)) >= 0.9 * n_cells:
        return Role.IGNORED
    if IDENTIFIER_NAME.search(words.name) and _named_values_identify(n_distinct, n_cells):
        return Role.IGNORED
    if not kept_as_text and _are_measurements(Numerals(words)):
        return Role.NUMBER
    is_prose = words.count(matching(words.distinct, r"(?:\S+\s+){4}\S|.{60}")) > n_cells / 2
    mostly_distinct = n_distinct > (0.3 if is_prose else 0.8) * n_cells
    return Role.IGNORED if mostly_distinct and n_distinct >= FEW_VALUES else Role.CATEGORY


def _are_measurements(column: Numerals) -> bool:
    """Numbers stored as text, unless they look like codes: only a few, or with zeros in front."""
    distinct = column.words.distinct
    varied = len(distinct) > MAX_CODES or matching(distinct, r"\d[.,]\d").any()
    mark = next(iter(decimal_clues([column])), ".")
    return bool(varied) and not matching(distinct, r"^0\d").any() and column.are_numbers(mark)


def _as_numbers(name: str, cells: pd.Series) -> np.ndarray:
    if pd.api.types.infer_dtype(cells) == "boolean":
        return cells.to_numpy(dtype=float, na_value=np.nan)
    column = Numerals(_words(name, cells))
    mark = decimal_mark([column], {}, usual=".")
    check_no_strays(column, mark, f"or mark {quoted(name)} as a category or as ignored")
    return checked_numbers(name, column.values(mark)[column.words.codes], column.words.row_numbers, ())


def _words(name: str, cells: pd.Series) -> TextColumn:
    return TextColumn.of(name, pa.array(cells.astype("str"), pa.large_string()), np.arange(len(cells)) + 1)
