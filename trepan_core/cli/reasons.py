"""trepan-extract --reasons"""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd

from trepan_core.cli.arguments import given
from trepan_core.errors import TableError
from trepan_core.export import to_csv
from trepan_core.settings import Settings
from trepan_core.study import Study
from trepan_core.tables.reading.options import READING_OPTIONS
from trepan_core.tables.reading.recognition import read_test_table
from trepan_core.tables.roles import by_identifier


def reasons_csv(
    study: Study, arguments: argparse.Namespace, settings: Settings, words: dict[str, Any]
) -> str:
    """Each line starts with the row's number, and with its identifier if the table has one."""
    rows = study.check.rows
    if isinstance(arguments.reasons, Path):
        rows = read_test_table(arguments.reasons, None, given(arguments, READING_OPTIONS))
    rows = rows.set_axis(pd.Index(rows.index + 1, name="row"))
    if absent := [number for number in arguments.rows or () if number not in rows.index]:
        raise TableError(f"There is no row {absent[0]}. The rows run from 1 to {rows.index[-1]:,}.")
    rows = rows.loc[arguments.rows or rows.index]
    limits = arguments.fixed, arguments.rising, arguments.falling
    table = study.reasons(rows, arguments.to, *limits, words=words, **vars(settings))
    if (identifier := by_identifier(rows, study.check.roles).index.name) != "row":
        table.insert(0, identifier, rows[identifier], allow_duplicates=True)
    return to_csv(table)
