"""Lists whose right rules are known, and what holds for every list."""

from functools import cache
from threading import Event

import numba
import numpy as np
import pandas as pd
import pytest

from tests import naive
from tests.growth.search.test_kernels import LAYOUT, candidates, random_bins
from trepan_core import Explanation, TrepanClassifier, TrepanError, TrepanRegressor, explain
from trepan_core.binning.masks import Mask, MaskTest
from trepan_core.cli import main
from trepan_core.growth.rule_list.conjunction import best_conjunction

RNG = np.random.default_rng(0)
LOANS = pd.DataFrame(
    {
        "debt": RNG.integers(0, 100, 2_000),
        "income": RNG.integers(10, 90, 2_000),
        "job": RNG.choice(["none", "part", "full", "own"], 2_000),
        "noise": RNG.normal(size=2_000).round(2),
    }
)


def lender(rows):
    rules = [(rows.debt > 60) & (rows.income <= 40), rows.job == "none"]
    return np.select(rules, ["decline", "refer"], "approve")


@pytest.fixture(scope="module")
def result():
    return explain(
        LOANS.assign(truth=lender(LOANS)), lender, "truth", shape="list", max_nodes=21, max_conditions=3
    )


def test_a_model_of_two_rules_gives_those_two(result):
    assert (result.fidelity, len(result.tree.tests), result.tree.n_items) == (1, 2, 3)
    lines = [line.partition(" (")[0] for line in result.tree.to_text().splitlines()]
    assert lines[0] == "1. If debt > 60 and income ≤ 40: decline"
    assert lines[1:] in (
        ["2. Otherwise, if job is none: refer", "Otherwise: approve"],
        ["2. Otherwise, if job is not none: approve", "Otherwise: refer"],
    )
    assert result.headline.startswith("These 2 rules")


def test_it_grows_rule_by_rule_and_rewrites_none(result):
    assert [len(step.tree.tests) for step in result.steps] == [0, 1, 2, 2]
    assert all(step.tree.tests == result.tree.tests[: len(step.tree.tests)] for step in result.steps)


def test_a_later_rule_says_that_no_earlier_one_applies_wherever_it_stands_alone(result):
    tree, row = result.tree, {"debt": 0, "income": 50, "job": "none", "noise": 0}
    assert tree.reasons(row).endswith("no earlier rule applies.")
    assert tree.rule(tree["ny"]).on_its_own.endswith("none, and no earlier rule applies")
    assert tree.to_rules()["order"].tolist() == [1, 2, 3]


def test_it_is_saved_drawn_and_exported_like_any_tree(result):
    assert Explanation.from_json(result.to_json()) == result
    exec(result.tree.to_python(), module := {})
    assert [module["predict"](row) for row in LOANS.to_dict("records")] == lender(LOANS).tolist()
    assert all("1. If" in text for text in (result.tree.to_svg(), result.to_html()))
    assert "rank=same" in result.tree.to_dot()


def test_a_saved_tree_that_is_no_list_cannot_claim_to_be_one():
    tree = explain(LOANS, lambda rows: (rows.debt > 50) ^ (rows.income > 50), max_conditions=1).tree
    with pytest.raises(TrepanError, match="do not have its shape"):
        type(tree).from_json(tree.to_json().replace('"shape":"tree"', '"shape":"list"'))


def test_of_rules_that_do_not_overlap_the_largest_comes_first():
    rows = LOANS.assign(job=RNG.choice([*"abcde"], 2_000, p=[0.05, 0.3, 0.1, 0.35, 0.2]))
    reaches = [leaf.reach for leaf in explain(rows, lambda rows: rows.job, shape="list").tree.leaves]
    assert len(reaches) == 5
    assert reaches[:-1] == sorted(reaches[:-1], reverse=True)


def test_a_number_in_steps_gives_its_steps():
    def price(rows):
        return np.select([(rows.job == "own") & (rows.income > 50), rows.debt > 30], [900.5, 200.5], 500.5)

    fitted = TrepanRegressor(price, shape="list").fit(LOANS)
    assert (len(fitted.tree_.tests), fitted.score(LOANS)) == (2, pytest.approx(1, abs=1e-4))


def test_a_wide_table_is_narrowed_to_the_columns_that_matter():
    rows = RNG.normal(size=(1_000, 150))
    fitted = TrepanClassifier(
        lambda x: (x[:, 140] > 0) & (x[:, 77] > 0), shape="list", min_examples_per_node=50
    )
    assert sorted(fitted.fit(rows).tree_.tested_columns) == ["x140", "x77"]


def test_the_paper_method_is_refused():
    with pytest.raises(TrepanError, match="only trees"):
        explain(LOANS, lender, shape="list", method="paper")


def test_a_stop_before_the_search_leaves_one_leaf():
    (stop := Event()).set()
    assert [step.action for step in TrepanClassifier(lender, shape="list").grow(LOANS, stop)] == ["start"]


def test_the_command_line_has_it(demos, capsys):
    assert (
        main([str(demos / "heart.csv"), str(demos / "heart.onnx"), "--shape", "list", "--max-nodes", "7"])
        == 0
    )
    assert "\n3. Otherwise, if " in capsys.readouterr().out


@cache
def random_run(seed):
    rng = np.random.default_rng(seed)
    explainer = TrepanClassifier(
        naive.mixed_model,
        shape="list",
        max_nodes=int(rng.integers(1, 24)),
        min_examples_per_node=int(rng.choice([0, 30, 150])),
        max_conditions=int(rng.integers(1, 5)),
        max_total_conditions=[None, int(rng.integers(0, 12))][rng.integers(2)],
        class_weight=[None, "balanced"][rng.integers(2)],
        exclude=[(), ("size",), tuple(naive.mixed_rows(1))][seed % 7 // 3],
        random_state=seed,
    )
    return explainer, naive.mixed_rows(int(rng.choice([8, 60, 400])), seed)


@pytest.mark.parametrize("seed", range(24))
def test_every_list_keeps_its_limits(seed):
    explainer, rows = random_run(seed)
    tree = explainer.fit(rows).tree_
    assert tree.n_nodes <= explainer.max_nodes
    assert explainer.max_total_conditions is None or tree.n_conditions <= explainer.max_total_conditions
    assert not set(tree.tested_columns) & set(explainer.exclude)
    for node in (node for node in tree.nodes if node.test):
        assert tree[node.path + "y"].is_leaf
        assert node.test.m == node.test.n <= explainer.max_conditions
        assert all(len(condition.categories) <= 3 for condition in node.test.conditions)
        assert sum(node.counts) >= explainer.min_examples_per_node


def test_the_list_does_not_depend_on_the_number_of_threads(monkeypatch):
    explainer, rows = TrepanClassifier(naive.mixed_model, 11, 100, shape="list"), naive.mixed_rows(300)
    with_all = explainer.fit(rows).tree_
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    assert explainer.fit(rows).tree_ == with_all


@pytest.mark.parametrize("seed", range(12))
def test_the_ascent_ends_where_no_condition_on_a_new_number_helps(seed):
    rng = np.random.default_rng(seed)
    binned, stakes, masks = (
        random_bins(rng),
        rng.normal(size=120).astype(np.float32),
        np.zeros((3, 2), np.int64),
    )
    n = best_conjunction(binned, stakes, masks, 0, 0.0, np.ones(3), np.full(3, 999), 0.5, *LAYOUT[:3])
    found = tuple(Mask(*mask) for mask in masks[:n].tolist())

    def value(masks):
        return stakes[naive.passes(binned, MaskTest(len(masks), masks))].sum()

    others = candidates({0, 2, 3} - {mask.column for mask in found})
    changed = [(*found[:slot], mask, *found[slot + 1 :]) for slot in range(min(n + 1, 3)) for mask in others]
    assert value(found) >= max(map(value, changed), default=0) - 1e-4
