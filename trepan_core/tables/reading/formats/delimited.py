"""CSV and its relatives. Arrow reads a regular file at speed; anything irregular is read row by row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from trepan_core.errors import TableError
from trepan_core.phrases import counted, quoted
from trepan_core.tables.reading.as_written import ZERO_LED
from trepan_core.tables.reading.compression import count_byte
from trepan_core.tables.reading.formats.records import Record, find_separator, records
from trepan_core.tables.reading.frames import names_for, to_frame
from trepan_core.tables.reading.grid import Grid
from trepan_core.tables.reading.header import HEAD_ROWS, Row, find_layout, is_number, left_out
from trepan_core.tables.reading.hints import Hints
from trepan_core.tables.reading.numerals import Numerals, decimal_clues
from trepan_core.tables.reading.options import ENCODING, HEADER, SEPARATOR
from trepan_core.tables.reading.refusals import check_shape
from trepan_core.tables.reading.text_column import NUMBER_GAPS, TextColumn, matching
from trepan_core.tables.reading.trimming import MAX_FOOTER_ROWS, trim

# While the decimal mark is in doubt Arrow is given one that no number has, and leaves fractions as text.
NO_MARK = "\x01"
BINARY = re.compile(rb".?\x00.?\x00|[^\r\n]{0,100}[\x01-\x08]")


def read(data: bytes, hints: Hints) -> pd.DataFrame:
    if BINARY.match(data):
        raise TableError(
            f"It is not plain text. Save it as CSV in UTF-8, or set {ENCODING}, such as to utf-16-le."
        )
    separator = hints.separator or find_separator(data)
    head = []
    for record in islice(records(data, separator), min(HEAD_ROWS + (hints.header or 0), len(data))):
        check_shape(0, len(record.cells))
        head.append(record)
    layout = find_layout([record.cells for record in head], hints.header)
    top = head[layout.n_above :]
    header, width = _header_and_width(layout.names, top, separator)

    if width == 1 and header and not hints.separator and max(map(header[0].count, ",;\t")) > 1:
        raise TableError(
            f"Each row is one cell, such as {quoted(header[0])}. Remove the quotes around whole rows, or "
            f"set {SEPARATOR}."
        )

    start = sum(len(record.text.encode()) for record in head[: layout.n_above])
    end = _end_of_rows(data, start, separator) if width > 1 else len(data)
    n_lines = _count_lines(data, start, end)
    check_shape(n_lines, width)

    even = ((record.number, record.cells) for record in top if len(record.cells) == width)
    sample = Grid.of_rows(header, even, width)
    if grid := _read_at_once(data, slice(start, end), separator, sample, layout.n_above, n_lines, hints):
        foot = (
            one._replace(number=layout.n_above + n_lines + one.number)
            for one in records(data[end:], separator)
        )
        grid = replace(grid, notes=tuple(_remark_note(one) for one in foot if one.text.strip()))
    else:
        grid = _read_by_row(islice(records(data, separator), layout.n_above, None), header, width, separator)
    # Where commas part the cells, they are not the decimal mark unless some cell proves it.
    grid = replace(grid, notes=(*layout.notes, *grid.notes), usual_mark="." if separator == "," else None)
    return to_frame(trim(grid), hints)


def _header_and_width(names: Row | None, top: list[Record], separator: str) -> tuple[Row | None, int]:
    rows = [record.cells for record in top if any(record.cells)]
    usual = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(names or [""])
    if names is None:
        return None, usual
    if usual < len(names):
        width = len(names) if any(map(str.strip, names[usual:])) else usual
        return names[:width], width
    if not any(cell.strip() for row in rows for cell in row[len(names) :]):
        return names + [""] * (usual - len(names)), usual
    # R's write.table leaves the row names without a heading. With commas, an unquoted 1,5 is likelier.
    if usual == len(names) + 1 and separator != "," and len({row[0] for row in rows}) == len(rows):
        return ["", *names], usual
    return names, len(names)


def _end_of_rows(data: bytes, start: int, separator: str) -> int:
    """Where blank lines and remarks at the foot begin. They are no reason to read a file row by row."""
    end = len(data)
    for _ in range(MAX_FOOTER_ROWS):
        line_start = data.rfind(b"\n", start, end - 1) + 1
        line = data[line_start:end].decode().strip("\r\n") if line_start else separator
        if any(mark in line for mark in (separator, '"', "\r")) or is_number(line):
            break
        end = line_start
    return end


def _count_lines(data: bytes, start: int, end: int) -> int:
    line_end = b"\n" if data.find(b"\n", start, end - 1) >= 0 else b"\r"
    return count_byte(memoryview(data)[start:end], line_end) + (
        not data.endswith((line_end, b"\n"), start, end)
    )


def _read_at_once(
    data: bytes, body: slice, separator: str, sample: Grid, n_above: int, n_lines: int, hints: Hints
) -> Grid | None:
    """None unless each line is one full row."""
    if separator == " " or (b'"' in data and f'{separator} "'.encode() in data):
        return None
    names = names_for(sample.header, len(sample.columns))
    columns = [
        Numerals(TextColumn.of(name, cells, sample.row_numbers), hints.missing)
        for name, cells in zip(names, sample.columns, strict=True)
        if len(cells)
    ]
    clues = decimal_clues(column for column in columns if column.words.name not in hints.text)
    mark = hints.decimal or next(iter(clues), NO_MARK)
    numbers = {column.words.name for column in columns if column.valid["," if mark == "," else "."].any()}
    # Arrow works out the type of the other columns, and falls back to text where a cell is not a number.
    zero_led = {column.words.name for column in columns if matching(column.words.distinct, ZERO_LED).any()}
    text = set(names) - numbers | zero_led | set(hints.text)
    parse = partial(_parse, pa.py_buffer(data)[body], names, separator, mark, hints.missing)
    table = parse(text)
    if table is None or table.num_rows != n_lines:
        return None
    if late := {
        one.words.name for one in columns if _lost_zeros(one, table[one.words.name], data, separator)
    }:
        table = parse(text | late) or table
    return Grid(sample.header, table.columns, np.arange(n_lines) + n_above + 1, decimal_clues=clues)


def _parse(
    body: pa.Buffer, names: list[str], separator: str, mark: str, missing: Iterable[str], text: set[str]
) -> pa.Table | None:
    try:
        return csv.read_csv(
            pa.BufferReader(body),
            csv.ReadOptions(column_names=names),
            csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(text, pa.string()),
                null_values=[*NUMBER_GAPS, *missing],
                true_values=[],
                false_values=[],
                decimal_point=mark,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None


def _lost_zeros(head: Numerals, cells: pa.ChunkedArray, data: bytes, separator: str) -> bool:
    """Whether codes of one width, such as 80331, go on to some with zeros in front below the first rows."""
    if not pa.types.is_integer(cells.type):
        return False
    widths = set(map(len, head.words.distinct.filter(~head.gaps).to_pylist()))
    if len(widths) != 1:
        return False
    least = str(pc.min(cells))
    padded = least.zfill(widths.pop())
    return padded != least and any(f"{before}{padded}".encode() in data for before in (separator, "\n", '"'))


def _read_by_row(body: Iterable[Record], header: Row | None, width: int, separator: str) -> Grid:
    remarks: list[Record] = []

    def full_rows() -> Iterator[tuple[int, Row]]:
        for record in body:
            cells = record.cells
            if not any(map(str.strip, cells)):
                continue
            if len(cells) == 1 < width and not is_number(cells[0]) and len(remarks) < MAX_FOOTER_ROWS:
                remarks.append(record)
            elif remarks or len(cells) < width or any(map(str.strip, cells[width:])):
                # A remark is harmless only below the last row.
                raise _uneven(remarks[0] if remarks else record, width)
            else:
                yield record.number, _with_padding(record, separator)[:width]

    grid = Grid.of_rows(header, full_rows(), width)
    if remarks and not len(grid.row_numbers):
        raise _uneven(remarks[0], width)
    return replace(grid, notes=tuple(map(_remark_note, remarks)))


def _with_padding(record: Record, separator: str) -> Row:
    """The cells as pandas sees them. Spaces were skipped only to find the quotes behind them."""
    if separator == " " or " " not in record.text or '"' in record.text:
        return record.cells
    return record.text.rstrip("\r\n").split(separator)


def _remark_note(record: Record) -> str:
    return left_out(record.cells, f"Row {record.number:,}")


def _uneven(record: Record, width: int) -> TableError:
    count = len(record.cells)
    cure = (
        "Put quotes around a cell that holds the separator" if count > width else "Complete or delete the row"
    )
    return TableError(
        f"Row {record.number:,} has {counted(count, 'cell')}, but the table has {width}: "
        f"{quoted(record.text.strip())}. {cure}. If the row is right, set {SEPARATOR} or {HEADER}."
    )
