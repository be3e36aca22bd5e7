"""The SQL and Python exports give exactly the tree's answers."""

import ast
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from tests.export.code.running import by_duckdb, by_python, by_sqlite, predictor
from tests.export.trees import (
    AWKWARD,
    AWKWARD_SCHEMA,
    HEART,
    PATIENT,
    named_after,
    node,
    random_tree,
    random_trees,
    rows_for,
    single,
)
from trepan_core import TrepanRegressor
from trepan_core.errors import TrepanError
from trepan_core.tables.schema import Column, Schema
from trepan_core.targets import Classes
from trepan_core.tree import Op, Tree

runners = pytest.mark.parametrize("run", [by_sqlite, by_duckdb, by_python])


@runners
@settings(deadline=None, max_examples=40)
@given(random_trees(AWKWARD_SCHEMA, AWKWARD))
def test_code_equals_the_tree_on_thresholds_gaps_unseen_categories_and_awkward_names(run, tree):
    rows = rows_for(tree, 100)
    assert run(tree, rows) == list(tree.predict(rows))


@runners
@pytest.mark.parametrize("deep", [False, True])
def test_the_largest_trees_stay_within_the_limits_on_nesting(run, deep):
    tree = random_tree(1_023, deep=deep, classes=range(10))
    rows = rows_for(tree, 200)
    assert run(tree, rows) == list(tree.predict(rows))


@runners
def test_every_leaf_of_a_long_chain_is_reached(run):
    chain = [
        link
        for depth in range(300)
        for link in (
            node("n" * depth, 0, 1, single("age", Op.AT_MOST, depth)),
            node("n" * depth + "y", depth % 2, 0),
        )
    ]
    tree = replace(HEART, nodes=(*chain, node("n" * 300, 0, 0)))
    assert run(tree, pd.DataFrame({"age": range(301)})) == ["healthy", "sick"] * 150 + ["healthy"]


@runners
@pytest.mark.parametrize("classes", [(False, True), (-1, 7), (0.1, 2.0)])
def test_classes_keep_their_values(run, classes):
    rows = pd.DataFrame([PATIENT | {"age": 30}, PATIENT])
    assert run(replace(HEART, target=Classes(classes)), rows) == list(classes)


def test_a_single_precision_value_on_a_threshold_meets_it():
    tree = replace(
        HEART, nodes=(node("", 0, 1, single("age", Op.AT_MOST, 14.8)), node("y", 0, 0), node("n", 1, 1))
    )
    rows = pd.DataFrame({"age": np.float32([14.8])})  # 14.80000019
    assert by_duckdb(tree, rows) == list(tree.predict(rows)) == ["healthy"]
    assert predictor(tree)(dict(rows.iloc[0])) == "healthy"
    assert "age is 14.8 (at most 14.8)" in tree.reasons(rows)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, pd.NaT])
def test_python_takes_every_spelling_of_a_missing_value(gap):
    assert predictor(HEART)(PATIENT | {"smoker": 0, "cholesterol": gap}) == "sick"


def test_python_knows_a_date_by_its_text_as_the_tree_does():
    schema = Schema((Column("day", "category", categories=("2020-01-01", "2020-01-02")),))
    test = single("day", Op.ONE_OF, categories=("2020-01-01",))
    tree = Tree((node("", 0, 1, test), node("y", 1, 0.5), node("n", 0, 0.5)), schema, Classes(("no", "yes")))
    rows = pd.DataFrame({"day": [date(2020, 1, 1), date(2020, 1, 2)]})
    assert by_python(tree, rows) == list(tree.predict(rows)) == ["yes", "no"]


def test_python_imports_nothing():
    statements = ast.walk(ast.parse(HEART.to_python()))
    assert not any(isinstance(statement, ast.Import | ast.ImportFrom) for statement in statements)


def test_sql_refuses_a_name_that_it_cannot_spell():
    with pytest.raises(TrepanError, match="NUL"):
        named_after("a\0b").to_sql()


@runners
@pytest.mark.parametrize("unit", [1, -1e-9, 1e12, 1e300 / 1e10])
def test_code_gives_a_tree_s_numbers_exactly(run, unit):
    rows = pd.DataFrame({"x": np.arange(200.0)})
    tree = TrepanRegressor(lambda rows: unit * rows.x**1.5 / 7, min_examples_per_node=0).fit(rows).tree_
    assert run(tree, rows) == tree.predict(rows).tolist()
