"""What the user should know about a table, though it does not stop the work."""

import unicodedata
from collections import defaultdict

import pandas as pd

from trepan_core.phrases import listed, quoted
from trepan_core.tables.reading.frames import NOTES
from trepan_core.tables.reading.options import MISSING
from trepan_core.tables.reading.text_column import GAP_MARKS, GAP_WORDS
from trepan_core.tables.schema import column_names

# Beyond this a column is names or free text, where near twins are no surprise.
MAX_SPELLINGS = 2_000


def table_notes(rows: pd.DataFrame) -> list[str]:
    """Plain sentences on what the reader left out, and on categories that may not be what they seem."""
    notes = list(rows.attrs.get(NOTES, ()))
    for position, name in enumerate(column_names(rows)):
        spellings = _spellings(rows.iloc[:, position])
        notes += _twin_notes(name, spellings) + _gap_notes(name, spellings)
    return notes


def _spellings(cells: pd.Series) -> list[str]:
    if (
        cells.dtype.kind in "biufcmM"
        or cells.iloc[: 5 * MAX_SPELLINGS].astype("str").nunique() > MAX_SPELLINGS
    ):
        return []
    return cells.dropna().astype("str").unique().tolist()


def _twin_notes(name: str, spellings: list[str]) -> list[str]:
    groups = defaultdict(list)
    for spelling in spellings:
        groups[unicodedata.normalize("NFKC", spelling).casefold().strip().rstrip(".")].append(spelling)
    twins = [group for group in groups.values() if len(group) > 1]
    if not twins:
        return []
    examples = "; ".join(listed(group, 4) for group in twins[:3]) + ("; and more" if len(twins) > 3 else "")
    return [
        f"The column {quoted(name)} has spellings that differ only by case or a detail: {examples}. "
        "They count as different categories, so make them alike if they mean the same."
    ]


def _gap_notes(name: str, spellings: list[str]) -> list[str]:
    return [
        f"In the column {quoted(name)}, {quoted(word)} counts as a category. If it means missing, "
        f"{'as it does to pandas.read_csv, ' * (word in GAP_WORDS)}list it under {MISSING}."
        for word in (*GAP_WORDS, *GAP_MARKS)
        if word in spellings
    ]
