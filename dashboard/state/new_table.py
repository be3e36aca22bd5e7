"""What was said about a table holds for the next one, if that has much the same columns."""

from contextlib import suppress

import pandas as pd

from dashboard.state.inputs import Columns, File, Inputs
from trepan_core.errors import TableError
from trepan_core.tables import read_table


def read_new_table(table: File, inputs: Inputs) -> tuple[pd.DataFrame, Inputs]:
    """The rows, and the inputs without what would only misread them."""
    rows, former = None, inputs.former_columns
    if inputs.reading:
        with suppress(TableError):
            rows = read_table(table.open(), **inputs.reading)
    if rows is None or not _is_like(rows, former):
        try:
            rows, inputs = read_table(table.open()), inputs.changed(reading={})
        except TableError:
            if not inputs.reading:
                raise
            # The options may be for this very file. If they fail too, theirs is the error to show.
            rows = read_table(table.open(), **inputs.reading) if rows is None else rows
    if not _is_like(rows, former):
        inputs = inputs.changed(test=None, test_sheet=None)
    return rows, inputs.changed(former_columns=frozenset())


def columns_in(rows: pd.DataFrame) -> Columns:
    return frozenset((str(name), dtype.kind in "iuf") for name, dtype in rows.dtypes.items())


def _is_like(rows: pd.DataFrame, former: Columns) -> bool:
    return len(columns_in(rows) & former) > len(former) / 2
