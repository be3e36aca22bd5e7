"""Splitting delimited text into rows of cells, one row at a time."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO, TextIOWrapper
from itertools import islice
from typing import NamedTuple

from trepan_core.errors import TableError
from trepan_core.tables.reading.header import HEAD_ROWS, Row
from trepan_core.tables.reading.hints import SEPARATORS
from trepan_core.tables.reading.options import SEPARATOR

MAX_LINE_LENGTH = 5_000_000
EXCEL_HINT = re.compile(rb'"?sep=([\t;|, ])"?[,;]*[\r\n]')


class Record(NamedTuple):
    number: int
    cells: Row
    text: str


def records(data: bytes, separator: str) -> Iterator[Record]:
    stream = TextIOWrapper(BytesIO(data), "utf-8", newline="")
    taken: list[str] = []
    number = 1

    def lines() -> Iterator[str]:
        while line := stream.readline(MAX_LINE_LENGTH):
            if len(line) == MAX_LINE_LENGTH:
                raise TableError(
                    f"Row {number:,} is over {MAX_LINE_LENGTH:,} characters long. Is it a table?"
                )
            taken.append(line)
            # Columns that are lined up with spaces are often lined up with tabs too.
            yield line.replace("\t", " ").strip(" \r\n") + "\n" if separator == " " else line

    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            # A lone quote swallows the rows below it. Within one line, loose quoting does no such harm.
            if len(taken) > 1:
                list(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
            yield Record(number, cells, "".join(taken))
            taken.clear()
            number += 1
    except csv.Error:
        raise TableError(
            f"Row {number:,} has a quote that is never closed, or a cell of over {csv.field_size_limit():,} "
            f"characters. Correct that row, or set {SEPARATOR} if the cells were split in the wrong places."
        ) from None


def find_separator(data: bytes) -> str:
    """The one that gives most rows the same number of cells. In a tie it is not the comma: 1,5;2,5."""
    if hint := EXCEL_HINT.match(data):
        return hint[1].decode()
    evenness = {separator: _evenness(data, separator) for separator in SEPARATORS.values()}
    by_spaces = evenness.pop(" ")
    best = max(evenness, key=evenness.__getitem__)
    # Ordinary text is full of spaces, so they count only where nothing else will do.
    if evenness[best] < 0.5 and by_spaces >= 0.8:
        return " "
    return best if evenness[best] else ","


def _evenness(data: bytes, separator: str) -> float:
    widths: Counter[int] = Counter()
    with suppress(TableError):
        for record in islice(records(data, separator), HEAD_ROWS):
            widths[len(record.cells)] += bool(record.text.strip())
    return max((count for width, count in widths.items() if width > 1), default=0) / max(widths.total(), 1)
