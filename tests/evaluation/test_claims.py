"""No figure or sentence says more than is true."""

import re

import numpy as np
import pandas as pd
import pytest

from trepan_core import Study, explain, load_model, read_table
from trepan_core.errors import TrepanWarning
from trepan_core.evaluation.cases import Cases
from trepan_core.tables.division import set_aside
from trepan_core.tree import Condition, Op, Test
from trepan_core.tree.condition_text import condition_lines

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(RNG.normal(size=(12_000, 6)), columns=list("abcdef"))
HELD_OUT = set_aside(len(ROWS))[1]
QUICK = {"max_conditions": 1, "min_examples_per_node": 0}


def rare(rows):
    return np.where((rows.a > 3) | (rows[list("bcdef")].sum(axis=1) > 6), "fraud", "fine")


def test_the_headline_owns_up_to_a_rare_class_that_is_missed():
    result = explain(ROWS, rare, max_nodes=3, **QUICK)
    frauds = ROWS.iloc[HELD_OUT][rare(ROWS.iloc[HELD_OUT]) == "fraud"]
    caught = (result.tree.predict(frauds) == "fraud").sum()
    assert (
        f'over 99% of new rows, but on just {caught} of the {len(frauds)} that it calls "fraud"'
        in result.headline
    )
    assert "only over" not in result.headline


def test_a_class_that_is_served_as_well_as_the_rest_gets_no_mention():
    result = explain(ROWS, lambda rows: np.where(rows.a + rows.b / 5 > 0, "up", "down"), max_nodes=3, **QUICK)
    assert re.fullmatch(r"These 2 rules give the model's answer on 9\d% of new rows\.", result.headline)


def test_a_node_counts_all_its_real_rows_and_calls_a_sample_a_sample():
    study = Study(ROWS, lambda rows: np.where(rows.a > 1, "high", "low"))
    tree = study.explain(max_nodes=3, **QUICK).tree
    [leaf] = [leaf for leaf in tree.leaves if tree.words(leaf) == "high"]
    here = Cases.of(study, tree).at(leaf.path)
    assert here.in_words == f"A sample of {len(here):,} of the {(ROWS.a > 1).sum():,} real rows"


@pytest.mark.parametrize(
    ("cells", "odd", "true_of_it"),
    [
        (ROWS.a, np.nan, "or missing"),
        (pd.Series(np.where(ROWS.a > 0, "red", "blue")), "green", "is not"),
        ((ROWS.a > 0) * 1.0, 2.0, "x > 0"),
        ((ROWS.a > 0) * ROWS.b.abs().round().clip(1), -1.0, "x ≤ 0"),
    ],
)
def test_a_row_meets_its_rule_though_only_held_out_rows_have_such_a_value(cells, odd, true_of_it):
    table = pd.DataFrame({"x": cells.mask(cells.index.isin(HELD_OUT[:3]), odd), "y": ROWS.c})

    def model(rows):
        return np.where((rows.x == "red") if isinstance(odd, str) else (rows.x > 0), "up", "down")

    tree = explain(table, model, max_nodes=3, **QUICK).tree
    assert true_of_it in str(tree.rule(tree.trace(table.iloc[HELD_OUT[0]]).leaf))


def test_a_bound_that_takes_gaps_does_not_count_extra_to_one_that_does_not():
    schema = explain(ROWS.mask(ROWS > 2), rare, max_nodes=1).tree.schema
    tight, loose = (Condition("a", Op.ABOVE, 1.0, if_missing=True), Condition("a", Op.ABOVE, 0.0))
    assert condition_lines(Test(1, (tight, loose)), schema) == ["a > 1 or missing", "a > 0"]


@pytest.mark.parametrize("method", ["paper", "refined"])
@pytest.mark.parametrize("seed", range(3))
def test_every_finished_test_rests_on_min_examples_per_node(method, seed, demos):
    rows, network = read_table(demos / "penguins.csv"), load_model(demos / "penguins.onnx")
    tree = explain(rows, network, method=method, random_state=seed).tree
    assert min(sum(node.counts) for node in tree.nodes if node.test) >= 1_000


def test_the_limit_on_categories_is_told_where_it_applies():
    table = ROWS.assign(town=RNG.integers(62, size=len(ROWS)), shop=RNG.integers(61, size=len(ROWS)))
    with pytest.warns(TrepanWarning, match='over 61 categories in "town"\\. '):
        Study(table, rare, categorical=["town", "shop"])
