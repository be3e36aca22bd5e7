"""What each column is for: a first guess, and the user's corrections."""

from collections.abc import Mapping
from enum import StrEnum

import pandas as pd


class Role(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    LABEL = "label"
    IGNORED = "ignored"


def guess_roles(rows: pd.DataFrame) -> dict[str, Role]:
    return {
        str(name): Role.NUMBER if cells.dtype.kind in "iuf" else Role.CATEGORY for name, cells in rows.items()
    }


def apply_roles(rows: pd.DataFrame, roles: Mapping[str, Role]) -> pd.DataFrame:
    return rows.assign(**{name: pd.to_numeric(rows[name]) for name in roles if roles[name] == Role.NUMBER})


def table_notes(rows: pd.DataFrame) -> list[str]:
    """Sentences about things in the table that the user may want to put right."""
    return [
        f'The column "{name}" has spellings that differ only by case.'
        for name, cells in rows.select_dtypes("str").items()
        if cells.nunique() > cells.str.lower().nunique()
    ]
