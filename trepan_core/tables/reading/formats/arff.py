"""Weka's ARFF, dense or sparse. SciPy's reader takes neither sparse rows, strings nor accented letters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from io import BytesIO, TextIOWrapper

import pandas as pd

from trepan_core.errors import TableError
from trepan_core.phrases import quoted
from trepan_core.tables.reading.compression import count_byte
from trepan_core.tables.reading.frames import AS_WRITTEN, to_frame
from trepan_core.tables.reading.grid import Grid
from trepan_core.tables.reading.header import Row
from trepan_core.tables.reading.hints import Hints
from trepan_core.tables.reading.refusals import check_shape

QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
ATTRIBUTE = re.compile(
    rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(?:\{{(.*)\}}|(numeric|real|integer)\b|string\b|date\b)",
    re.IGNORECASE,
)
CELL = re.compile(rf"\s*+({QUOTED}|[^,\t%]*+)(?:\s*+(?:%.*|$)|(\s*+,| *+\t))")
SPARSE_CELL = re.compile(rf"\s*+(\d{{1,9}})\s++({QUOTED}|[^,\t]*+)(?:\s*+(?:,|$)| *+\t)")
WEIGHT = re.compile(r"(?:,\s?|\s)\s{0,20}\{\s*+[\d.eE+-]++\s*+\}\s*+(?:%[^'\"]*+)?$")
WEIGHTS_NOTE = "The rows have instance weights. These are not used: every row counts once."
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}

Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class Attribute:
    name: str
    is_number: bool
    zero: str
    """What a sparse row means by leaving it out."""


def read(data: bytes, hints: Hints) -> pd.DataFrame:
    stripped = enumerate(map(str.strip, TextIOWrapper(BytesIO(data), "utf-8")), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes = _attributes(lines)
    check_shape(count_byte(data, b"\n") - len(attributes) - 2, len(attributes))
    notes = set()

    def cells(number: int, line: str) -> Row:
        if "{" in line and (weight := WEIGHT.search(line)):
            notes.add(WEIGHTS_NOTE)
            line = line[: weight.start()].rstrip()
        return _row(number, line, attributes)

    numbered = ((number, cells(number, line)) for number, line in lines)
    grid = Grid.of_rows(
        [attribute.name for attribute in attributes], numbered, len(attributes), usual_mark="."
    )
    nominal = [at for at, attribute in enumerate(attributes) if not attribute.is_number]
    rows = to_frame(replace(grid, notes=tuple(notes)), hints, nominal)
    # The format says what "?" and padding mean, so there is no other way to read them.
    rows.attrs.pop(AS_WRITTEN, None)
    return rows


def _attributes(lines: Lines) -> list[Attribute]:
    attributes: list[Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if match := ATTRIBUTE.match(line):
            name, categories, numeric = match.groups()
            zero = "0" if numeric else (_cells(categories or "") or [""])[0]
            attributes.append(Attribute(_unquoted(name), bool(numeric), zero))
            check_shape(0, len(attributes))
        elif not line.lower().startswith("@relation"):
            raise TableError(
                f"Line {number:,} declares no numeric, nominal, string or date attribute: {quoted(line)}. "
                "Correct that line."
            )
    raise TableError("It has no @data line. Check that it was saved in full.")


def _row(number: int, line: str, attributes: list[Attribute]) -> Row:
    cells = _sparse_cells(line[1:-1], attributes) if line[:1] + line[-1:] == "{}" else _cells(line)
    if cells is None or len(cells) != len(attributes):
        raise TableError(
            f"Line {number:,} does not fit the {len(attributes)} attributes: {quoted(line)}. Correct it."
        )
    return cells


def _cells(line: str) -> Row | None:
    if not any(char in line for char in "'\"%\t"):
        return line.split(",")
    cells, position = [], 0
    while match := CELL.match(line, position):
        cells.append(_unquoted(match[1]))
        if not match[2]:
            return cells
        position = match.end()
    return None


def _sparse_cells(line: str, attributes: list[Attribute]) -> Row | None:
    cells, position = [attribute.zero for attribute in attributes], 0
    while (match := SPARSE_CELL.match(line, position)) and int(match[1]) < len(cells):
        cells[int(match[1])] = _unquoted(match[2])
        position = match.end()
    return None if line[position:].strip() else cells


def _unquoted(cell: str) -> str:
    if not re.fullmatch(QUOTED, cell):
        return cell
    return re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), cell[1:-1])
