"""Rows from elsewhere, in the types of a table."""

from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd

from trepan_core.tables.dates import as_cell, holds_dates


def conformed(rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The table's columns, in its types wherever no value changes by that. A model may be particular."""
    return pd.DataFrame(
        {name: _conformed(rows[name].reset_index(drop=True), like) for name, like in table.items()}
    )


def _conformed(cells: pd.Series, like: pd.Series) -> pd.Series:
    if cells.dtype == like.dtype != object:
        return cells
    if cells.dtype.kind in "OM" and any(isinstance(cell, datetime) for cell in cells) and holds_dates(like):
        cells = pd.Series(
            [
                as_cell(cell, like) if isinstance(cell, datetime) and cell is not pd.NaT else cell
                for cell in cells
            ]
        )
    is_known = cells.notna()
    cells = cells if is_known.all() else cells.astype(object).where(is_known, np.nan).infer_objects()
    if isinstance(like.dtype, pd.CategoricalDtype) and not cells[is_known].isin(like.dtype.categories).all():
        return cells
    with suppress(TypeError, ValueError):
        typed = cells.astype(like.dtype)
        if like.dtype.kind == "f" or (
            typed.notna().equals(is_known) and typed[is_known].tolist() == cells[is_known].tolist()
        ):
            return typed
    return cells
