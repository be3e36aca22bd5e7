"""Measures a sheet before calamine loads it, as that takes 32 bytes for every cell between its corners."""

import re
from dataclasses import dataclass
from io import BytesIO
from math import inf
from string import ascii_uppercase, digits
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from trepan_core.errors import TableError
from trepan_core.tables.reading.compression import CHUNK_BYTES, ZIP

ALWAYS_ALLOWED_CELLS = 5_000_000
# Only a cell's tag has an address under this name.
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3}+\d{1,9}+)"[^>]*+(?<!/)>(?!</)')
_ODS_CELLS = ("table:table-cell", "table:covered-table-cell")


@dataclass
class _Span:
    top: float = inf
    left: float = inf
    bottom: int = 0
    right: int = 0

    def include(self, top: int, left: int, bottom: int, right: int) -> None:
        self.top, self.left = min(self.top, top), min(self.left, left)
        self.bottom, self.right = max(self.bottom, bottom), max(self.right, right)

    def check(self, n_bytes: int) -> None:
        """A filled cell takes over 20 bytes of XML, so with more cells than bytes nearly all are empty."""
        n_cells = (self.bottom - self.top + 1) * (self.right - self.left + 1) if self.bottom else 0
        if n_cells > max(ALWAYS_ALLOWED_CELLS, n_bytes):
            raise TableError(
                f"A sheet spans too many cells: it reaches row {self.bottom:,} and column {self.right:,}. "
                "Delete stray cells far from the table."
            )


def check_ods(data: bytes) -> None:
    """All its sheets, since all are loaded on opening. Other formats pass."""
    if not _has_part(data, "content.xml"):
        return
    with ZipFile(BytesIO(data)) as archive, archive.open("content.xml") as stream:
        cursor, parser = _OdsCursor(), expat.ParserCreate()
        parser.StartElementHandler = cursor.enter
        parser.ParseFile(stream)
        for span in cursor.spans:
            span.check(archive.getinfo("content.xml").file_size)


class _OdsCursor:
    """An ods cell has no address: it follows the one before, and says how often it is repeated."""

    def __init__(self) -> None:
        self.spans: list[_Span] = []
        self._top = self._bottom = self._right = 0

    def enter(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _ODS_CELLS:
            left = self._right + 1
            self._right += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                self.spans[-1].include(self._top, left, self._bottom, self._right)
        elif tag == "table:table-row":
            self._top, self._right = self._bottom + 1, 0
            self._bottom += int(attributes.get("table:number-rows-repeated", 1))
        elif tag == "table:table":
            self.spans.append(_Span())
            self._bottom = 0


def check_xlsx(data: bytes, sheet: str) -> None:
    """Other formats pass. The size that a sheet declares is no help, as it counts merely coloured cells."""
    if not _has_part(data, "xl/workbook.xml"):
        return
    span, rest = _Span(), b""
    with ZipFile(BytesIO(data)) as archive, archive.open(part := _part_of(archive, sheet)) as stream:
        while chunk := stream.read(CHUNK_BYTES):
            # The overlap catches a tag that two chunks share.
            if cells := _FILLED_CELL.findall(rest + chunk):
                addresses = b" ".join(cells)
                rows = [*map(int, set(addresses.translate(None, ascii_uppercase.encode()).split()))]
                columns = [*map(_column_number, set(addresses.translate(None, digits.encode()).split()))]
                span.include(min(rows), min(columns), max(rows), max(columns))
            rest = chunk[-200:]
        span.check(archive.getinfo(part).file_size)


def _has_part(data: bytes, name: str) -> bool:
    return bool(re.match(ZIP, data)) and name in ZipFile(BytesIO(data)).namelist()


def _part_of(archive: ZipFile, sheet: str) -> str:
    # Like calamine, mind no letter case in the names of parts.
    parts = {name.lower(): name for name in archive.namelist()}
    sheets, links = (
        ElementTree.fromstring(archive.read(parts[name])).iterfind(path)
        for name, path in (("xl/workbook.xml", ".//{*}sheet"), ("xl/_rels/workbook.xml.rels", "*"))
    )
    entry = next(one for one in sheets if one.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return parts["xl/" + target.lower().removeprefix("/").removeprefix("xl/")]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
