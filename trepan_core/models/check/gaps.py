"""Empty cells, for a model that cannot take them."""

from collections.abc import Iterator

import pandas as pd

from trepan_core.errors import Fix
from trepan_core.models.check.findings import Finding
from trepan_core.phrases import listed

DROP = Fix("Leave out the rows with empty cells", {"gaps": "drop"})
FILLS = (
    Fix("Fill them with the column's median", {"gaps": "median"}),
    Fix("Fill them with the column's mean", {"gaps": "mean"}),
    Fix("Fill them with 0", {"gaps": "zero"}),
)


def rows_to_use(rows: pd.DataFrame, features: list[str], gaps: str | None) -> pd.DataFrame:
    return rows.dropna(subset=features) if gaps == "drop" else rows


def judge_gaps(features: pd.DataFrame, gaps: str | None) -> Iterator[Finding]:
    """What was done about them changes what the tree describes, so its readers are told."""
    if gaps is None:
        return
    is_empty = (features if gaps == "drop" else features.select_dtypes("number")).isna()
    n_rows, where = is_empty.any(axis=1).sum(), listed(is_empty.columns[is_empty.any()])
    some = f"{n_rows:,} of {len(features):,} rows have an empty cell, in {where}"
    if n_rows and gaps != "drop":
        filling = "0" if gaps == "zero" else f"the column's {gaps} in this table"
        yield Finding(
            "warning", f"{some}. The model is given {filling} there, so the tree describes the two together."
        )
    elif n_rows == len(features):
        yield Finding("stop", f"{some}, so none would be left.", FILLS)
    elif n_rows:
        yield Finding("warning", f"{some}. They are left out, so the tree says nothing of such rows.")
