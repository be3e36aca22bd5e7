"""Leaving out what stands in a sheet but is not data. Whatever had content gets a note."""

import re

import numpy as np

from trepan_core.tables.reading.grid import Grid, is_text
from trepan_core.tables.reading.header import Row, is_number, left_out
from trepan_core.tables.reading.text_column import matching

MAX_FOOTER_ROWS = 10
TOTALS = re.compile(r"((grand )?totals?|sum|summe|gesamt|totale|totaal|合计|合計)\s*:?", re.IGNORECASE)


def trim(grid: Grid) -> Grid:
    for step in (_blank_rows, _repeated_headers, _blank_columns, _footer, _row_index):
        if len(grid.row_numbers):
            grid = step(grid)
    return grid


def _blank_rows(grid: Grid) -> Grid:
    return grid.without_rows(grid.rows_like([""] * len(grid.columns)))


def _repeated_headers(grid: Grid) -> Grid:
    if grid.header is None or len(grid.columns) == 1 or not len(found := grid.rows_like(grid.header)):
        return grid
    return grid.without_rows(
        found, f"Repeats of the header, from row {grid.row_numbers[found[0]]:,}, were left out."
    )


def _blank_columns(grid: Grid) -> Grid:
    """Without a header only the margins go, since a model may count on a column's position."""

    def is_blank(position: int) -> bool:
        column = grid.columns[position]
        return not matching(column, r"\S").any() if is_text(column) else column.null_count == len(column)

    positions = range(len(grid.columns))
    if grid.header is not None:
        return grid.without_columns([at for at in positions if not grid.header[at].strip() and is_blank(at)])
    first = next((at for at in positions if not is_blank(at)), 0)
    last = next((at for at in reversed(positions) if not is_blank(at)), first)
    return grid.without_columns([*positions[:first], *positions[last + 1 :]])


def _footer(grid: Grid) -> Grid:
    for _ in range(min(MAX_FOOTER_ROWS, len(grid.row_numbers) - 1)):
        last = len(grid.row_numbers) - 1
        row = grid.row(last)
        if not (_is_remark(grid, row) or _is_totals(grid, row)):
            break
        grid = grid.without_rows(np.array([last]), left_out(row, f"Row {grid.row_numbers[last]:,}"))
    return grid


def _is_remark(grid: Grid, row: Row) -> bool:
    return len(row) > 2 and not any(row[1:]) and not is_number(row[0]) and _is_unique(grid, 0, row[0])


def _is_totals(grid: Grid, row: Row) -> bool:
    """One word such as "Total", which no other row has, and otherwise only numbers."""
    worded = [at for at, cell in enumerate(row) if cell and is_text(grid.columns[at]) and not is_number(cell)]
    return (
        len(worded) == 1
        and bool(TOTALS.fullmatch(row[worded[0]]))
        and _is_unique(grid, worded[0], row[worded[0]])
    )


def _is_unique(grid: Grid, position: int, cell: str) -> bool:
    others = [at for at in range(len(grid.columns)) if at != position]
    return len(grid.without_columns(others).rows_like([cell])) == 1


def _row_index(grid: Grid) -> Grid:
    """pandas and R write row numbers in a first column with no name."""
    if grid.header is None or len(grid.columns) < 2 or grid.header[0].strip():
        return grid
    cells = grid.columns[0].cast("string").fill_null("")
    if len(cells.unique()) < len(cells) or not matching(cells, r"^\s*\d+\s*$").all():
        return grid
    return grid.without_columns([0], "The first column has no name and numbers the rows, so it was left out.")
