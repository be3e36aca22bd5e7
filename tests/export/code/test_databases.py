"""In real databases, the SQL gives exactly `predict`'s answers, however the cells are stored."""

import sqlite3
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pymysql
import pytest

from tests.export.code import databases
from tests.export.code.running import by_python, by_sqlite, predictor
from tests.export.trees import (
    AWKWARD,
    AWKWARD_SCHEMA,
    HEART,
    PATIENT,
    named_after,
    node,
    random_tree,
    rows_for,
    single,
)
from tests.tree.test_date_columns import FORMS
from tests.tree.test_spellings import CASES, stump
from trepan_core import TrepanRegressor
from trepan_core.errors import TrepanError
from trepan_core.tables.coding import encode_table
from trepan_core.tables.pairs import Pair
from trepan_core.targets import Classes
from trepan_core.tree import Op, Tree


@pytest.fixture(scope="module", params=["sqlite", "duck", "postgres", "mariadb"])
def database(request):
    with getattr(databases, request.param)() as started:
        yield started


def assert_agrees(database, tree, rows, kinds=None):
    """In the database's own dialect, and in the standard one unless that stops."""
    expected = tree.predict(rows).tolist()
    assert database.load(rows, kinds).answers(tree) == expected
    if database.dialect != "mysql":
        assert database.answers(tree, "standard") == expected
    return expected


def one_test(rows, op, threshold=0.0, **rest):
    """A tree that says whether the first column meets a condition."""
    nodes = node("", 0, 1, single(rows.columns[0], op, threshold, **rest)), node("y", 1, 1), node("n", 0, 0)
    return Tree(nodes, encode_table(rows)[0].schema, Classes((0, 1)))


@pytest.mark.parametrize("kind", ["float64", "float32"])
@pytest.mark.parametrize("op", [Op.AT_MOST, Op.ABOVE])
def test_a_pair_on_its_line_falls_as_by_hand(database, op, kind):
    """As floats, 0.7 × 0.1 is below 0.07, and 0.7 × 3 below 2.1."""
    rows = pd.DataFrame({"it's": [0.07, 2.1, 2.11, 2.09, None, 1], "b": [0.1, 3, 3, 3, 1, None]}, dtype=kind)
    pair = Pair.of(*encode_table(rows)[0].schema.columns, 0.7)
    expected = [1, 1, 0, 1, 1, 1] if op is Op.AT_MOST else [0, 0, 1, 0, 0, 0]
    tree = one_test(rows, op, pair=pair, if_missing=op is Op.AT_MOST)
    assert assert_agrees(database, tree, rows) == by_python(tree, rows) == expected
    assert assert_agrees(database, one_test(rows, Op.MISSING, pair=pair), rows) == [0, 0, 0, 0, 1, 1]


@pytest.mark.parametrize("seed", range(8))
def test_thresholds_gaps_unseen_categories_and_awkward_names(database, seed):
    tree = random_tree(41, seed, AWKWARD_SCHEMA, AWKWARD, max_conditions=5, deep=seed % 2)
    assert_agrees(database, tree, rows_for(tree, 60))


@pytest.mark.parametrize("deep", [False, True])
def test_the_largest_trees(database, deep):
    tree = random_tree(1_023, deep=deep, classes=range(10))
    assert_agrees(database, tree, rows_for(tree, 100))


@pytest.mark.parametrize("classes", [(False, True), (-1, 7), (0.1, 2.0), ("a ", "A"), ("年\\", "\n")])
def test_classes_keep_their_values(database, classes):
    rows = pd.DataFrame([PATIENT | {"age": 30}, PATIENT])
    assert assert_agrees(database, replace(HEART, target=Classes(classes)), rows) == list(classes)


@cache
def regression(unit):
    rows = pd.DataFrame({"x": np.arange(200, dtype="float32") / 10})
    return TrepanRegressor(lambda rows: unit * rows.x.astype(float) ** 1.5, min_examples_per_node=0).fit(
        rows
    ).tree_, rows


@pytest.mark.parametrize("unit", [1, -1e-9, 1e12])
def test_a_tree_of_numbers_gives_them_exactly(database, unit):
    assert len(set(assert_agrees(database, *regression(unit)))) > 3


# As float32, 14.8 rounds up and 14.7 down. 12345.68 and 40.71284 have too many digits to be read back.
AMOUNTS = pd.DataFrame({"x": [-14.7, 0.1, 2, 9, 14.7, 14.8, 40.71284, 100, 12345.68, None]})
THRESHOLDS = [*AMOUNTS.x.dropna(), 14.69999999, 14.80000001]
STORED = {
    "single": AMOUNTS.astype("float32"),
    "double": AMOUNTS,
    "decimal": AMOUNTS,
    "text": AMOUNTS.astype("str"),
}


@pytest.mark.parametrize("op", [Op.AT_MOST, Op.ABOVE])
@pytest.mark.parametrize(("kind", "cells"), [*((kind, kind) for kind in STORED), ("double", "single")])
def test_a_number_on_a_threshold_falls_as_in_the_tree_however_it_is_stored(database, kind, cells, op):
    for threshold in THRESHOLDS:
        assert_agrees(database, one_test(AMOUNTS, op, threshold), STORED[cells], {"x": kind})


@pytest.mark.parametrize("op", [Op.AT_MOST, Op.ABOVE])
@pytest.mark.parametrize("cells", STORED)
def test_and_so_it_does_in_python(cells, op):
    rows = STORED[cells]
    for tree in (one_test(AMOUNTS, op, threshold) for threshold in THRESHOLDS):
        with_own_types = [predictor(tree)({"x": cell}) for cell in rows.x.to_numpy()]
        assert by_python(tree, rows) == with_own_types == tree.predict(rows).tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (np.float32([0.3, 14.8, 20.1]), [1, 1, 0]),
        (np.float32([1 / 3, 14.8, 20.1]), [1, 1, 0]),
        (np.float32([0.3, 14.8, 20.1]).astype(float), [1, 0, 0]),
        (np.float32([0, 0, 0, 14.8, 100]).astype(float), [1, 1, 1, 0, 0]),
        ([0.3, 14.8, np.nextafter(14.8, 15)], [1, 1, 0]),
    ],
)
def test_a_double_just_above_a_threshold_is_not_taken_for_a_float32(database, cells, expected):
    rows = pd.DataFrame({"x": cells})
    tree = one_test(rows, Op.AT_MOST, 14.8)
    assert assert_agrees(database, tree, rows) == by_python(tree, rows) == expected


@pytest.mark.parametrize("kind", ["text", "lax"])
def test_categories_that_a_collation_would_merge_stay_apart(database, kind):
    rows = pd.DataFrame({"x": ["cafe", "Cafe", "café", "cafe ", " cafe", "", " "]})
    database.load(rows, {"x": kind})
    for place, category in enumerate(rows.x):
        tree = one_test(rows, Op.ONE_OF, categories=(category,))
        assert database.answers(tree) == [at == place for at in range(len(rows))]


@pytest.mark.parametrize("text", ["a\\", "\\' OR 1 -- ", "a`b]c", "${x}", "/*! x */", "😀", "a\r\n\tb"])
def test_text_stays_text(database, text):
    name = "x" if text == "😀" else text.strip()  # MySQL has no such column, nor one that ends in a space
    rows = pd.DataFrame({name: [text, "b"]})
    tree = replace(one_test(rows, Op.ONE_OF, categories=(text,)), target=Classes((text, "other")))
    assert assert_agrees(database, tree, rows) == ["other", text]


@pytest.mark.parametrize("case", CASES)
def test_other_spellings_of_a_category(database, case):
    spellings, written, meant = CASES[case]
    first = next(filter(None, meant))
    for op, rest in (
        (Op.MISSING, {}),
        (Op.ONE_OF, {"categories": (first,)}),
        (Op.NOT_ONE_OF, {"categories": (first,)}),
    ):
        assert_agrees(database, stump(spellings, meant, op, **rest), pd.DataFrame({"x": written}))


def date_tree(cells):
    """It parts the first 60 dates from the rest, at the very second of the next."""
    rows = cells.to_frame("opened")
    return one_test(rows, Op.ABOVE, encode_table(rows)[1][60, 0] - 1), rows


DATE_TRUTH = [0] * 60 + [1] * 140 + [0]
IN_TEXT = ["%d/%m/%Y", "%m.%d.%Y", "%d %B %Y", "%b %d, %Y %I:%M %p", "%Y年%m月%d日", "%d-%m-%YT%H:%M:%S"]


@pytest.mark.parametrize("form", [form for form in FORMS if form not in ("day first", "in words")])
def test_dates(database, form):
    assert assert_agrees(database, *date_tree(FORMS[form][0])) == DATE_TRUTH


def test_iso_text_that_became_times_on_its_way_into_the_database(database):
    for text, times in ("text", "date objects"), ("text with an offset", "times in a zone"):
        tree, _ = date_tree(FORMS[text][0])
        assert assert_agrees(database, tree, FORMS[times][0].to_frame("opened")) == DATE_TRUTH


@pytest.mark.parametrize("text_format", IN_TEXT)
def test_dates_in_other_text_are_read_where_the_database_can(database, text_format):
    dates = FORMS["times" if "%M" in text_format else "s"][0].dt.floor("s")
    tree, rows = date_tree(dates.dt.strftime(text_format))
    if database.dialect == "sqlite":
        with pytest.raises(TrepanError, match="can read them: DuckDB, PostgreSQL, MySQL or MariaDB"):
            tree.to_sql(dialect="sqlite")
    else:
        for stored in rows, dates.to_frame("opened"):
            assert database.load(stored).answers(tree) == tree.predict(rows).tolist() == DATE_TRUTH


TWINS = pd.DataFrame({"Sc.maxis": [1, 1, 9], "Sc.Maxis": [9, 1, 1]})
TWIN_TREE = replace(one_test(TWINS.iloc[:, ::-1], Op.ABOVE, 5), schema=encode_table(TWINS)[0].schema)


def test_of_two_names_that_differ_only_by_case_the_second_gets_a_number(database):
    renamed = TWINS if database.dialect == "postgres" else TWINS.rename(columns={"Sc.Maxis": "Sc.Maxis_1"})
    assert database.load(renamed).answers(TWIN_TREE) == [1, 0, 0]
    if database.dialect != "mysql":
        assert 'so name it "sc_maxis_1" there' in TWIN_TREE.to_sql()
        database.load(TWINS.rename(columns={"Sc.Maxis": "sc_maxis_1"}))
        assert database.answers(TWIN_TREE, "standard") == [1, 0, 0]


def test_a_twin_under_another_name_is_an_error_and_not_its_sibling(database):
    database.load(TWINS.rename(columns={"Sc.Maxis": "other"}))
    for dialect in database.dialect, "standard":
        with pytest.raises(Exception, match=r"(?i)sc.maxis|dialect mysql"):
            database.answers(TWIN_TREE, dialect)


def test_duckdb_gives_a_twin_that_number_itself():
    with databases.duck() as database:
        database.cursor.register("t", TWINS.reset_index(names="place"))
        assert database.answers(TWIN_TREE) == [1, 0, 0]


def test_sqlite_s_own_dialect_notices_a_column_that_is_not_there():
    with databases.sqlite() as database, pytest.raises(sqlite3.OperationalError, match="no such column: sex"):
        database.load(pd.DataFrame({"gender": ["sex"]})).answers(named_after("sex"))


def test_numbers_as_text_in_a_column_of_no_type():
    assert by_sqlite(one_test(AMOUNTS, Op.AT_MOST, 14.7), STORED["text"]) == [1] * 5 + [0] * 5


only_mysql = pytest.mark.parametrize("database", ["mariadb"], indirect=True)


@only_mysql
@pytest.mark.parametrize("tree", [named_after("sex"), replace(HEART, nodes=(node("", 0, 1),))])
def test_mysql_refuses_standard_sql_and_says_what_to_do(database, tree):
    with pytest.raises(pymysql.ProgrammingError, match="export this tree with the dialect mysql"):
        database.load(pd.DataFrame({"sex": ["sex", "b"]})).select(tree.to_sql())


@only_mysql
@pytest.mark.parametrize("mode", ["NO_BACKSLASH_ESCAPES", "ANSI"])
def test_mysql_s_modes_change_nothing(database, mode):
    text = "a\\b\nc"
    database.load(pd.DataFrame({text: [text, "b"]}))
    database.cursor.execute(f"SET sql_mode = '{mode}'")
    try:
        assert database.answers(named_after(text)) == [text, "other"]
    finally:
        database.cursor.execute("SET sql_mode = DEFAULT")
