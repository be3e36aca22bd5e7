"""The last step for every format: named columns of the right types, with notes on how they were read."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from trepan_core.errors import TableError
from trepan_core.phrases import listed, quoted
from trepan_core.tables.reading.as_written import written_forms
from trepan_core.tables.reading.column_types import (
    checked_numbers,
    from_words,
    gaps_among_text,
    text_values,
    truth_values,
)
from trepan_core.tables.reading.grid import Grid, is_text
from trepan_core.tables.reading.hints import Hints
from trepan_core.tables.reading.numerals import MAX_CODES, Numerals, decimal_mark
from trepan_core.tables.reading.options import DECIMAL, TEXT
from trepan_core.tables.reading.text_column import GAPS, TextColumn, as_mask, tidy
from trepan_core.tables.schema import column_names

# Keys in the `attrs` of a table that was read from a file.
NOTES = "reading_notes"
KEPT_AS_TEXT = "kept_as_text"
AS_WRITTEN = "as_written"
"""Where pandas would see a column otherwise: its name, and pairs of our value and the cell as written."""
ORIGIN = "origin"
"""The file's name, its SHA-256, and the reading options that were given."""


def to_frame(grid: Grid, hints: Hints, declared_text: Collection[int] = ()) -> pd.DataFrame:
    """Text is examined for what it holds, unless the user or the format has said that it is text."""
    if not len(grid.row_numbers) or not grid.columns:
        raise TableError("It has no rows of data. Check that it was saved or exported in full.")
    names = names_for(grid.header, len(grid.columns))
    if unknown := [name for name in hints.text if name not in names]:
        raise TableError(f"It has no column {listed(unknown)}, only {listed(names)}. Correct {TEXT}.")
    declared = {names[position] for position in declared_text}
    kept_as_text = {*hints.text, *declared}
    words: dict[str, TextColumn] = {}

    def examine(name: str, cells: pa.ChunkedArray) -> Any:
        if name in kept_as_text:
            words[name] = TextColumn.of(name, cells.cast(pa.large_string()), grid.row_numbers)
            gaps = GAPS if name in declared else gaps_among_text(words[name])
            return text_values(words[name], [*gaps, *hints.missing])
        if is_text(cells):
            words[name] = TextColumn.of(name, cells, grid.row_numbers)
            return Numerals(words[name], hints.missing)
        return _from_typed(name, cells, grid.row_numbers, hints.missing)

    # Arrow and numpy release the interpreter, so columns are converted side by side.
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        columns = dict(zip(names, pool.map(examine, names, grid.columns), strict=True))
        open_columns = {name: column for name, column in columns.items() if isinstance(column, Numerals)}
        mark = hints.decimal or decimal_mark(list(open_columns.values()), grid.decimal_clues, grid.usual_mark)
        converted = pool.map(lambda column: from_words(column, mark, hints.missing), open_columns.values())
        columns.update(zip(open_columns, converted, strict=True))

    rows = pd.DataFrame(columns, copy=False)
    notes = [note for name, column in open_columns.items() if (note := _note(column, columns[name], mark))]
    if not hints.decimal and grid.usual_mark not in (None, mark):
        notes.append(f'Cells such as "1,2" were read as decimals. If they are lists, set {DECIMAL} to point.')
    forms = (
        (name, written_forms(words[name], columns[name], hints.missing)) for name in names if name in words
    )
    remarks = {
        NOTES: (*grid.notes, *notes),
        KEPT_AS_TEXT: tuple(sorted(kept_as_text)),
        AS_WRITTEN: tuple((name, pairs) for name, pairs in forms if pairs),
    }
    rows.attrs = {key: value for key, value in remarks.items() if value}
    return rows


def _note(column: Numerals, values: Any, mark: str) -> str | None:
    name = quoted(column.words.name)
    if values.dtype.kind in "if":
        return (
            f"The column {name} was read as numbers, without their {quoted(column.unit)}."
            if column.unit
            else None
        )
    if column.could_be_numbers and len(column.words.distinct) > MAX_CODES and column.strays(mark).any():
        stray = column.describe(column.strays(mark))
        return f"Too many cells are not numbers, such as {stray}, so that column was read as text."
    return None


def names_for(header: Sequence[str] | None, width: int) -> list[str]:
    labels = tidy(pa.array(header or [""] * width, pa.string())).to_pylist()
    return column_names(pd.DataFrame(columns=labels))


def _from_typed(name: str, cells: pa.ChunkedArray, row_numbers: np.ndarray, missing: Sequence[str]) -> Any:
    if pa.types.is_boolean(cells.type):
        return truth_values(as_mask(cells.fill_null(False)), as_mask(cells.is_null()))
    if pa.types.is_temporal(cells.type):
        return cells.to_pandas(date_as_object=False)
    whole = pa.types.is_integer(cells.type) and cells.type != pa.uint64() and not cells.null_count
    values = cells.cast(pa.int64() if whole else pa.float64(), safe=False).to_numpy()
    # Arrow lends a lone chunk read-only, and the user must be able to change a cell.
    return checked_numbers(name, np.require(values, requirements="W"), row_numbers, missing)
