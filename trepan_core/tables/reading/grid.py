"""The cells below a header, each with the row in which the user would find it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trepan_core.tables.reading.header import Row
from trepan_core.tables.reading.refusals import check_shape
from trepan_core.tables.reading.text_column import PADDING, as_mask

BATCH_CELLS = 200_000


@dataclass(frozen=True)
class Grid:
    header: Row | None
    columns: list[pa.ChunkedArray]
    """Text, or numbers where the format could already tell."""
    row_numbers: np.ndarray
    notes: tuple[str, ...] = ()
    decimal_clues: Mapping[str, str] = field(default_factory=dict)
    usual_mark: str | None = None

    @classmethod
    def of_rows(cls, header: Row | None, rows: Iterable[tuple[int, Row]], width: int, **more: Any) -> "Grid":
        """From numbered rows of one width. They are packed in batches, as Python's strings are large."""
        chunks: list[list[pa.Array]] = [[] for _ in range(width)]
        numbers = [np.empty(0, int)]
        remaining, n_rows = iter(rows), 0
        while batch := list(islice(remaining, max(500, BATCH_CELLS // width))):
            n_rows += len(batch)
            check_shape(n_rows, width)
            numbers.append(np.array([number for number, _ in batch]))
            cells = pa.array([row for _, row in batch], pa.list_(pa.large_string())).values
            for position, column in enumerate(chunks):
                column.append(cells.take(np.arange(position, len(cells), width)))
        columns = [pa.chunked_array(column, pa.large_string()) for column in chunks]
        return cls(header, columns, np.concatenate(numbers), **more)

    def rows_like(self, row: Row) -> np.ndarray:
        """The positions of the rows that hold just these cells."""
        found = np.arange(len(self.row_numbers))
        # A column of numbers rules out every row at once, so those go first.
        for column, cell in sorted(zip(self.columns, row, strict=True), key=lambda pair: is_text(pair[0])):
            if not len(found) or (not is_text(column) and (cell or not column.null_count)):
                return found[:0]
            found = found[_holds(column if len(found) == len(column) else column.take(found), cell)]
        return found

    def row(self, position: int) -> Row:
        cells = (column[position].as_py() for column in self.columns)
        return ["" if cell is None else str(cell).strip() for cell in cells]

    def without_rows(self, positions: np.ndarray, note: str | None = None) -> "Grid":
        if not len(positions):
            return self
        kept = np.ones(len(self.row_numbers), bool)
        kept[positions] = False
        return replace(
            self,
            columns=[column.filter(kept) for column in self.columns],
            row_numbers=self.row_numbers[kept],
            notes=(*self.notes, note) if note else self.notes,
        )

    def without_columns(self, positions: Sequence[int], note: str | None = None) -> "Grid":
        kept = sorted(set(range(len(self.columns))) - set(positions))
        return replace(
            self,
            header=self.header and [self.header[position] for position in kept],
            columns=[self.columns[position] for position in kept],
            notes=(*self.notes, note) if note else self.notes,
        )


def is_text(column: pa.ChunkedArray) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def _holds(column: pa.ChunkedArray, cell: str) -> np.ndarray:
    if not is_text(column):
        return as_mask(column.is_null())
    return as_mask(pc.equal(pc.utf8_trim(column, PADDING + "\xa0"), cell.strip(PADDING)))
