"""polars and Arrow tables keep their names and types."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from trepan_core import TrepanClassifier, explain
from trepan_core.errors import TableError
from trepan_core.tables.schema import as_frame

RNG = np.random.default_rng(0)
ARROW = pa.table(
    {
        "plan": RNG.choice(["basic", "plus"], 400),
        "city": pa.array(RNG.choice(["Oslo", "Lima"], 400)).dictionary_encode(),
        "insured": RNG.choice([True, False, None], 400).tolist(),
        "opened": [date(2022, 1, 1) + timedelta(int(days)) for days in RNG.integers(10, size=400)],
    }
)
KINDS = {
    "arrow": lambda table: table,
    "batch": lambda table: table.to_batches()[0],
    "polars": pl.from_arrow,
    "lazy": lambda table: pl.from_arrow(table).lazy(),
}


def model(rows):
    signs = (
        rows.plan == "plus",
        rows.city == "Lima",
        rows.insured.isna(),
        pd.to_datetime(rows.opened).dt.day > 5,
    )
    return np.where(sum(signs) >= 2, "risk", "fine")


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_columns_go_by_name(kind):
    backwards, truth = ARROW.select([3, 2, 1, 0]), model(ARROW.to_pandas()).tolist()
    estimator = TrepanClassifier(model).fit(kind(ARROW))
    assert list(estimator.feature_names_in_) == ARROW.column_names
    assert estimator.fidelity(kind(backwards)) == 1
    tree = explain(kind(ARROW), model).tree
    assert [column.kind for column in tree.schema.columns] == ["category"] * 3 + ["date"]
    assert tree.predict(kind(backwards)).tolist() == truth
    assert tree.reasons(kind(backwards.slice(0, 1))) == tree.reasons(ARROW.to_pylist()[0])


def test_two_columns_of_one_name_are_refused():
    with pytest.raises(TableError, match="one name"):
        as_frame(pa.table([[1], [2]], names=["a", "a"]))
