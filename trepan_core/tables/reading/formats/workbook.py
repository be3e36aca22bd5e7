"""Excel and OpenDocument workbooks. Their cells become text, and are then read like those of a CSV file."""

from io import BytesIO
from itertools import chain, islice
from typing import Any

import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from trepan_core.errors import TableError
from trepan_core.phrases import listed, quoted
from trepan_core.tables.reading.formats.sheet_span import check_ods, check_xlsx
from trepan_core.tables.reading.frames import to_frame
from trepan_core.tables.reading.grid import Grid
from trepan_core.tables.reading.header import HEAD_ROWS, Row, find_layout
from trepan_core.tables.reading.hints import Hints
from trepan_core.tables.reading.options import SHEET
from trepan_core.tables.reading.refusals import check_shape, reading_as
from trepan_core.tables.reading.trimming import trim


def read(data: bytes, hints: Hints) -> pd.DataFrame:
    with reading_as("a workbook"):
        sheet = _open_sheet(data, hints.sheet)
    n_empty_above, _ = sheet.start or (0, 0)
    check_shape(n_empty_above + sheet.height, sheet.width)
    mark = hints.decimal or "."
    # Rows are counted from the top of the sheet, even if the first ones are empty.
    rows = (_row_as_text(row, mark) for row in sheet.iter_rows(preserve_errors=True))
    head = list(islice(rows, n_empty_above + HEAD_ROWS + min(hints.header or 0, sheet.height)))
    layout = find_layout(head, hints.header)
    below = islice(enumerate(chain(head, rows), 1), layout.n_above, None)
    body = ((number, row) for number, row in below if row)
    return to_frame(trim(Grid.of_rows(layout.names, body, max(map(len, head)), notes=layout.notes)), hints)


def sheet_names(data: bytes) -> list[str]:
    with reading_as("a workbook"):
        return [sheet.name for sheet in _worksheets(_open_workbook(data))]


def _open_workbook(data: bytes) -> CalamineWorkbook:
    check_ods(data)
    return CalamineWorkbook.from_filelike(BytesIO(data))


def _worksheets(workbook: CalamineWorkbook) -> list[SheetMetadata]:
    return [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


def _open_sheet(data: bytes, name: str | None) -> CalamineSheet:
    try:
        return _choose_sheet(data, name)
    except PasswordError:
        raise TableError("It is locked with a password. Save a copy without one.") from None
    except CalamineError as error:
        if "limit exceeded" not in str(error):
            raise
        raise TableError(
            "The sheet spans too many cells. Delete stray cells far from the table, or save a sample."
        ) from None


def _choose_sheet(data: bytes, name: str | None) -> CalamineSheet:
    workbook = _open_workbook(data)

    def load(name: str) -> CalamineSheet:
        check_xlsx(data, name)
        return workbook.get_sheet_by_name(name, load_merged_cells=False)

    sheets = _worksheets(workbook)
    names = [sheet.name for sheet in sheets]
    if name is not None and name not in names:
        raise TableError(f"It has no sheet {quoted(name)}, only {listed(names)}. Correct {SHEET}.")
    wanted = [name] if name else [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    # A sheet with one column is a cover or a page of remarks, and no rival to a table.
    narrowest = 2 if len(wanted) > 1 else 1
    tables = list(islice((sheet for sheet in map(load, wanted) if sheet.width >= narrowest), 2))
    if not tables:
        raise TableError(f"There is no table in {listed(wanted)}. Check that it was saved in full.")
    if len(tables) > 1:
        raise TableError(f"It has several sheets: {listed(wanted)}. Choose one under {SHEET}.")
    return tables[0]


def _row_as_text(row: list[Any], mark: str) -> Row:
    # One stray cell at the foot of a sheet brings a million empty rows with it.
    return [] if row.count("") == len(row) else [_as_text(cell, mark) for cell in row]


def _as_text(cell: Any, mark: str) -> str:
    if not isinstance(cell, float):
        return cell.value if isinstance(cell, CellError) else str(cell)
    # A sheet stores every number as a float.
    digits = repr(cell).removesuffix(".0")
    # 1.234 could be taken for thousands, and 1.2340 cannot.
    return (digits + "0" if digits[-4:-3] == "." else digits).replace(".", mark)
