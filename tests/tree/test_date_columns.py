"""A date is an ordered column that prints as a date, in whatever form the table holds it."""

from dataclasses import replace
from datetime import date, datetime
from functools import cache

import numpy as np
import pandas as pd
import pytest

from tests.export.code.running import by_duckdb, by_pandas_in_sqlite, by_python, predictor
from tests.export.trees import node, single
from trepan_core import TrepanClassifier
from trepan_core.errors import SavedFileError, TableError, TrepanError
from trepan_core.evaluation.cases import Cases, model_answer
from trepan_core.evaluation.distribution import distribution
from trepan_core.study import Study
from trepan_core.tables.coding import encode_table
from trepan_core.targets import Classes
from trepan_core.tree import Op, Tree

DAYS = pd.Series([*pd.date_range("2022-01-01", periods=200), pd.NaT])
HOURS = pd.Series([*pd.date_range("2022-02-27", periods=200, freq="30min"), pd.NaT])
OSLO = HOURS.dt.tz_localize("Europe/Oslo")
# The first 60 days end with 1 March, and the first 60 half hours with 05:30 on 28 February.
BY_DAY, BY_HOUR = "2022-03-01", "2022-02-28 05:59"
FORMS = {
    **{unit: (DAYS.dt.as_unit(unit), BY_DAY) for unit in ("s", "ms", "ns")},
    "date objects": (DAYS.dt.date, BY_DAY),
    "arrow": (DAYS.astype("date32[pyarrow]"), BY_DAY),
    "text": (DAYS.dt.strftime("%F"), BY_DAY),
    "days in a zone": (DAYS.dt.tz_localize("America/Lima"), BY_DAY),
    "times": (HOURS + pd.Timedelta("0.5s"), BY_HOUR),
    "times in a zone": (OSLO, BY_HOUR),
    "text with minutes": (HOURS.dt.strftime("%FT%H:%M"), BY_HOUR),
    "text in UTC": (HOURS.dt.strftime("%FT%T.%fZ"), BY_HOUR),
    "text with an offset": (OSLO.astype("str"), BY_HOUR),
    "day first": (DAYS.dt.strftime("%d/%m/%Y"), BY_DAY),
    "in words": (HOURS.dt.strftime("%b %d, %Y %I:%M %p"), BY_HOUR),
}
NOT_FOR_SQL = ["day first", "in words"]
TRUTH = ["old"] * 60 + ["new"] * 140 + ["old"]


@cache
def grown(form, method="refined"):
    rows = FORMS[form][0].to_frame("opened")
    new = set(rows.opened[60:200])

    def model(asked):
        assert asked.opened.dtype == rows.opened.dtype
        assert set(asked.opened.dropna()) <= set(rows.opened)
        return np.array(["new" if cell in new else "old" for cell in asked.opened])

    return rows, TrepanClassifier(model, max_nodes=3, method=method).fit(rows).tree_


@pytest.mark.parametrize("form", FORMS)
def test_the_tree_finds_the_date_and_every_export_agrees(form):
    rows, tree = grown(form)
    assert f"opened is after {FORMS[form][1]}" in tree.to_rules().rule.tolist()
    assert Tree.from_json(tree.to_json()) == tree
    assert list(tree.predict(rows)) == by_python(tree, rows) == TRUTH
    assert [tree.words(tree.trace(rows.iloc[at]).leaf) for at in (59, 60, 200)] == ["old", "new", "old"]
    if form in NOT_FOR_SQL:
        with pytest.raises(TrepanError, match='"opened" are text that SQL would not compare'):
            tree.to_sql()
    else:
        assert by_duckdb(tree, rows) == by_pandas_in_sqlite(tree, rows) == TRUTH


def test_among_many_days_the_tree_names_the_very_one():
    rows = pd.DataFrame({"opened": pd.date_range("2020-01-01", periods=1_400)})
    tree = TrepanClassifier(lambda rows: rows.opened > "2022-03-01", max_nodes=3).fit(rows).tree_
    assert "opened is after 2022-03-01" in tree.to_rules().rule.tolist()


def test_the_method_of_the_paper_takes_dates_too():
    rows, tree = grown("text", "paper")
    assert np.mean(tree.predict(rows) == TRUTH) > 0.97


@pytest.mark.parametrize("form", ["s", "day first"])
@pytest.mark.parametrize(
    "kind", [str, date.fromisoformat, datetime.fromisoformat, pd.Timestamp, np.datetime64]
)
def test_a_date_may_come_in_another_form_than_the_table_had(form, kind):
    _, tree = grown(form)
    rows = [{"opened": kind(day)} for day in ("2022-03-01", "2022-03-02")]
    assert list(tree.predict(rows)) == [*map(predictor(tree), rows)] == ["old", "new"]


def test_a_time_in_another_zone_is_read_by_the_clock_of_the_column():
    rows, tree = grown("times in a zone")
    for other in OSLO.dt.tz_convert("Asia/Tokyo"), HOURS:
        assert list(tree.predict(rows.assign(opened=other))) == TRUTH
        assert by_python(tree, rows.assign(opened=other)) == TRUTH


def test_reasons_show_a_time_only_where_there_is_one():
    assert grown("day first")[1].reasons({"opened": "02/03/2022"}) == (
        'The tree answers "new" because opened is 2022-03-02 (after 2022-03-01).'
    )
    assert grown("times")[1].reasons({"opened": "2022-02-28 05:30"}) == (
        'The tree answers "old" because opened is 2022-02-28 05:30:00 (on or before 2022-02-28 05:59).'
    )


def test_two_bounds_make_one_span():
    after, until = single("opened", Op.ABOVE, 86_399), single("opened", Op.AT_MOST, 3 * 86_400 - 1)
    nodes = node("", 0, 1, after), node("y", 0, 1, until), node("yy", 1, 1), node("yn", 0, 0), node("n", 0, 0)
    tree = replace(grown("s")[1], nodes=nodes)
    assert str(tree.rule(tree["yy"])) == "opened is after 1970-01-01 and on or before 1970-01-03"


def test_code_refuses_a_time_that_came_twice():
    schema = encode_table(OSLO.to_frame("opened"))[0].schema
    test = single("opened", Op.ABOVE, pd.Timestamp("2022-10-30 02:29:59").timestamp())
    tree = Tree((node("", 0, 1, test), node("y", 1, 1), node("n", 0, 0)), schema, Classes((0, 1)))
    with pytest.raises(TrepanError, match="clocks went back"):
        tree.to_sql()


def test_the_bars_of_a_node_part_at_the_end_of_the_day():
    rows, tree = grown("s")
    cases = Cases.of(Study(rows, tree.predict), tree)
    end = pd.Timestamp("2022-03-01 23:59:59").timestamp()
    bars = distribution(cases, "opened", end)
    assert bars.counts[:, : np.searchsorted(bars.edges, end)].sum() == 60


def test_a_cell_that_is_no_date_is_named():
    with pytest.raises(TableError, match='"opened" must hold dates, but has "soon"'):
        grown("text")[1].predict({"opened": "soon"})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"kind":"date"', '"kind":"number"'),
        ('"zone":null', '"zone":"Nowhere/Town"'),
        ('"text_format":"%d', '"text_format":"%Q'),
        ('"threshold":1646179199.0', '"threshold":1e15'),
        ('"typical":"2022', '"typical":"soon'),
    ],
)
def test_a_saved_tree_with_impossible_dates_is_refused(old, new):
    with pytest.raises(SavedFileError, match="damaged"):
        Tree.from_json(grown("day first")[1].to_json().replace(old, new))


@pytest.mark.parametrize(
    ("form", "cell"),
    [
        ("day first", "02/03/2023"),
        ("date objects", date(2023, 3, 2)),
        ("times in a zone", pd.Timestamp("2023-03-02", tz="Europe/Oslo")),
    ],
)
def test_an_edited_date_reaches_the_model_in_the_form_of_the_table(form, cell):
    rows, tree = grown(form)
    seen = []

    def model(asked):
        seen.append(asked.opened)
        return np.where(asked.opened.isna(), "old", "new")

    study = Study(rows, model)
    for row, expected in (
        ({"opened": datetime(2023, 3, 2)}, cell),
        (Cases.of(study, tree).row(0), rows.opened[0]),
    ):
        model_answer(study, tree, row)
        assert (seen[-1].item(), seen[-1].dtype) == (expected, rows.opened.dtype)
