"""Which rows a tree grows from, and which judge it.

No setting moves them, so runs can be compared, and a network trained here never sees the held-out rows.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from trepan_core.errors import TableError
from trepan_core.phrases import counted, listed
from trepan_core.tables.copies import originals

FEWEST_ROWS = 4


class Division(NamedTuple):
    growing: np.ndarray
    held_out: np.ndarray
    """Positions in the table, or in the test table if that is used."""
    note: str | None = None
    """What was done about copies and groups."""
    uses_test: bool = False


def set_aside(n_rows: int, groups: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Three quarters and a quarter, or nearly. `groups` has the position of the first row of each's group."""
    groups = np.arange(n_rows) if groups is None else groups
    # The legacy generator is the one whose stream numpy promises never to change.
    order, sizes = np.random.RandomState(0).permutation(n_rows), np.bincount(groups, minlength=n_rows)
    order = order[sizes[order] > 0]
    # One that holds most of the table is needed for growth.
    order = order[np.argsort(sizes[order] > n_rows / 2, kind="stable")]
    is_aside = np.zeros(n_rows, bool)
    is_aside[order[: np.abs(sizes[order].cumsum() - n_rows // 4).argmin() + 1]] = True
    return np.flatnonzero(~is_aside[groups]), np.flatnonzero(is_aside[groups])


def divide(features: pd.DataFrame, together: pd.Series | None = None) -> Division:
    """A quarter is held out. Copies stay on one side, and so do rows with one value in `together`."""
    if len(features) < FEWEST_ROWS:
        raise TableError(
            f"The table has too few rows ({len(features)}) to set a quarter aside. "
            f"Give at least {FEWEST_ROWS}, or a separate test table."
        )
    copied = originals(features)
    growing, aside = set_aside(len(features), copied if together is None else _groups(together, copied))
    held_out = _new(aside, growing, copied)
    if not (len(growing) and len(held_out)):
        why = (
            "are copies of each other"
            if together is None
            else f"belong together by {listed([together.name])}"
        )
        raise TableError(f"No row can be held out, as all of them {why}. Give more rows, or a test table.")
    notes = []
    if together is not None:
        n_groups = counted(together.iloc[held_out].nunique(), "value")
        notes.append(f"The held-out rows have {n_groups} of {listed([together.name])} that growth never saw.")
    if n_copies := int((copied != np.arange(len(copied))).sum()):
        notes.append(
            f"Rows that repeat others: {n_copies:,}. Each held-out row counts once, and growth saw no copy "
            "of it."
        )
    return Division(growing, held_out, " ".join(notes) or None)


def divide_by_test(features: pd.DataFrame, test: pd.DataFrame, together: pd.Series | None = None) -> Division:
    """Rows that are in both tables leave the one that can spare them. `together` runs through both."""
    if test.empty:
        raise TableError("The test table has no rows. Give one with rows, or none to set a quarter aside.")
    n_rows = len(features)
    copied = originals(pd.concat([features, test], ignore_index=True))
    groups = copied if together is None else _groups(together, copied)
    main, tested = np.arange(n_rows), n_rows + np.arange(len(test))

    def apart(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        return rows[~(np.isin(groups[rows], groups[others]) | np.isin(copied[rows], copied[others]))]

    growing, fresh = apart(main, tested), apart(tested, main)
    how = "" if together is None else f", or share their {listed([together.name])} with them"
    n_shared = len(test) - len(fresh)
    said = f"Of the test table's {counted(len(test), 'row')}, {n_shared:,} repeat the main table's{how}."
    if len(growing) >= n_rows / 2:
        note = f"{said} Growth went without those." if len(growing) < n_rows else None
        return Division(growing, _new(tested, growing, copied) - n_rows, note, True)
    if len(fresh) >= min(n_rows // 4, len(test) / 2) and len(fresh):
        return Division(main, _new(fresh, main, copied) - n_rows, f"{said} Only the others count.", True)
    division = divide(features, None if together is None else together.iloc[:n_rows])
    return division._replace(note=f"{said} A quarter of the main table was held out instead.")


def column_to_hold_out_by(name: str | None, *tables: pd.DataFrame) -> pd.Series | None:
    if name is None:
        return None
    for table, which in zip(tables, ("table", "test table"), strict=False):
        if name not in table:
            raise TableError(
                f"The {which} has no column {listed([name])} to hold rows out by. Choose from "
                f"{listed(table, 30)}."
            )
    return pd.concat([table[name] for table in tables], ignore_index=True)


def _groups(together: pd.Series, copied: np.ndarray) -> np.ndarray:
    """A row with an empty cell belongs only with its copies."""
    codes = pd.factorize(together)[0]
    _, firsts, kinds = np.unique(
        np.where(codes < 0, -1 - copied, codes), return_index=True, return_inverse=True
    )
    return firsts[kinds]


def _new(held_out: np.ndarray, growing: np.ndarray, copied: np.ndarray) -> np.ndarray:
    """Each once, and none that has a copy among the rows for growth."""
    once = held_out[~pd.Index(copied[held_out]).duplicated()]
    return once[~np.isin(copied[once], copied[growing])]
