"""Models whose right tree is known, and tables that are awkward."""

import numpy as np
import pandas as pd
import pytest

from trepan_core import TrepanClassifier, TrepanError
from trepan_core.growth.steps import Action
from trepan_core.sampling.independent import IndependentSampler
from trepan_core.tree import Op, Stop

both_methods = pytest.mark.parametrize("method", ["refined", "paper"])


def normal(n_rows, n_columns=6, seed=0):
    return np.random.default_rng(seed).normal(size=(n_rows, n_columns))


def coins(n_rows, seed=0):
    return np.random.default_rng(seed).integers(2, size=(n_rows, 10))


def linear(rows):
    return rows[:, :4].sum(axis=1) > 0


def conditions(explainer):
    return [condition for test in explainer.tree_.tests for condition in test.conditions]


@both_methods
def test_three_of_five_becomes_one_test(method):
    explainer = TrepanClassifier(lambda x: x[:, :5].sum(axis=1) >= 3, method=method).fit(coins(300))
    assert [(test.m, test.n) for test in explainer.tree_.tests] == [(3, 5)]
    assert explainer.fidelity(coins(2_000, seed=1)) == 1


@both_methods
def test_a_deciding_flag_is_split_on_and_sampled_as_a_flag(method):
    seen = set()

    def model(rows):
        seen.update(rows[:, 0])
        return rows[:, 0].astype(int)

    explainer = TrepanClassifier(model, method=method).fit(np.column_stack([coins(80)[:, 0], normal(80)]))
    assert [(condition.column, condition.threshold) for condition in conditions(explainer)] == [("x0", 0)]
    assert seen == {0, 1}


@both_methods
def test_a_three_leaf_model_gives_three_leaves_with_its_own_thresholds(method):
    def model(rows):
        return np.where(rows[:, 0] <= 0.37, 0, np.where(rows[:, 1] <= -0.6, 1, 2))

    explainer = TrepanClassifier(model, method=method).fit(normal(1_000).round(2))
    assert explainer.tree_.n_leaves == 3
    assert {condition.threshold for condition in conditions(explainer)} == {0.37, -0.6}


@both_methods
def test_xor_is_found_though_its_first_split_changes_no_label(method):
    explainer = TrepanClassifier(lambda x: x[:, 3] ^ x[:, 5], method=method, max_conditions=1).fit(coins(500))
    assert explainer.fidelity(coins(1_000, seed=1)) == 1


@both_methods
@pytest.mark.parametrize("rows", [np.ones((20, 2)), normal(1), normal(50) + 9, np.full((9, 2), np.nan)])
def test_constant_columns_one_row_or_one_class_give_a_single_leaf(method, rows):
    explainer = TrepanClassifier(linear, method=method).fit(rows)
    assert explainer.tree_.n_nodes == 1
    assert explainer.fidelity(rows) == 1


@both_methods
def test_a_missing_value_can_be_the_rule(method):
    rows = normal(300)
    rows[::3, 2] = np.nan
    explainer = TrepanClassifier(lambda x: np.isnan(x[:, 2]), method=method).fit(rows)
    assert [(c.column, c.op in (Op.MISSING, Op.KNOWN)) for c in conditions(explainer)] == [("x2", True)]


def test_thresholds_are_readable_at_any_scale():
    rows = normal(500) * [1e-9, 1e12, 1, 1, 1, 1]
    explainer = TrepanClassifier(lambda x: (x[:, 0] > 3e-10) & (x[:, 1] <= 5e11)).fit(rows)
    assert sorted(condition.threshold for condition in conditions(explainer)) == [3e-10, 5e11]


def test_a_float32_on_the_threshold_meets_it():
    rows = (normal(600) * 3 + 14).round(1).astype(np.float32)
    explainer = TrepanClassifier(lambda x: x[:, 0] <= np.float32(14.8)).fit(rows)
    assert [condition.threshold for condition in conditions(explainer)] == [14.8]
    edge = np.full((1, 6), 14.8, np.float32)
    assert explainer.predict(edge)[0]
    assert explainer.predict(pd.DataFrame(edge))[0]


def test_the_categories_that_matter_are_found_among_500():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"shop": [f"s{code}" for code in rng.integers(500, size=6_000)], "x": rng.random(6_000)}
    )
    chosen = {f"s{code}" for code in range(0, 500, 25)}
    explainer = TrepanClassifier(lambda x: x["shop"].isin(chosen), min_examples_per_node=200).fit(rows)
    assert [set(condition.categories) for condition in conditions(explainer)] == [chosen]


def test_identifiers_stay_out_of_the_tree_and_its_schema():
    rows = pd.DataFrame({"name": [f"patient {number}" for number in range(40)], "x": np.arange(40)})
    explainer = TrepanClassifier(lambda x: x["x"] > 9, min_examples_per_node=50).fit(rows)
    assert "patient" not in explainer.tree_.to_json()


@pytest.mark.parametrize(
    "rows", [normal(30), np.tile(normal(40), (50, 1))], ids=["30 rows", "duplicated rows"]
)
def test_queries_make_up_for_few_distinct_rows(rows):
    few, many = (TrepanClassifier(linear, min_examples_per_node=floor).fit(rows) for floor in (0, 500))
    assert few.n_queries_ == len(rows) < many.n_queries_
    assert many.fidelity(normal(3_000, seed=1)) > few.fidelity(normal(3_000, seed=1)) + 0.08


def test_800_columns_give_a_tree_on_the_four_that_matter():
    explainer = TrepanClassifier(linear, max_nodes=3, max_conditions=4, min_examples_per_node=50).fit(
        normal(200, 800)
    )
    assert set(explainer.tree_.tested_columns) <= {"x0", "x1", "x2", "x3"}
    assert explainer.tree_.n_nodes == 3


def test_26_classes_get_a_leaf_each():
    rows = np.column_stack([np.arange(520) % 26, coins(520)])
    explainer = TrepanClassifier(lambda x: x[:, 0], max_nodes=51, min_examples_per_node=100).fit(rows)
    assert explainer.fidelity(rows) == 1


@pytest.mark.parametrize("max_conditions", [1, 5])
def test_a_model_that_differs_off_the_data_is_explained_on_it(max_conditions):
    def model(rows):
        is_legal = (np.sort(rows) == np.arange(6)).all(axis=1)
        return np.where(is_legal, (rows[:, 0] > 2) & (rows[:, 1] > 1), rows[:, 3] > rows[:, 4])

    boards = np.random.default_rng(0).permuted(np.tile(np.arange(6), (500, 1)), axis=1)
    explainer = TrepanClassifier(model, max_conditions=max_conditions).fit(boards[:200])
    assert explainer.fidelity(boards[200:]) == 1


def test_a_rare_class_gets_evidence_and_under_balanced_weights_leaves():
    def model(rows):
        return np.where(rows[:, 4] + rows[:, 5] > 3.3, 2, linear(rows))

    fresh = normal(40_000, seed=1)
    rare = fresh[model(fresh) == 2]
    explainer = TrepanClassifier(model, class_weight="balanced").fit(normal(1_500))
    root = explainer.tree_.root
    assert root.shares[2] == pytest.approx(0.01, abs=0.005)
    assert root.counts[2] / sum(root.counts) > 3 * root.shares[2]
    assert explainer.fidelity(rare) > 0.9 > TrepanClassifier(model).fit(normal(1_500)).fidelity(rare)
    assert np.array_equal(explainer.predict_proba(rare).argmax(axis=1), explainer.predict(rare))


def test_a_class_that_only_synthetic_rows_show_joins_the_classes():
    rows = np.array([[0, 0], [0, 1], [1, 0]] * 20) * 1.0
    rows = np.column_stack([rows[:, 0] * 2 + rows[:, 1], np.arange(60)])
    known = set(map(tuple, rows))

    def model(asked):
        return [
            ("a", "b")[row[1] > 30] if row in known or row[0] < 2 else "new"
            for row in map(tuple, asked.tolist())
        ]

    steps = list(TrepanClassifier(model, method="paper").grow(rows))
    assert (steps[0].tree.classes, steps[-1].tree.classes) == (("a", "b"), ("a", "b", "new"))
    assert all(len(node.shares) == len(step.tree.classes) for step in steps for node in step.tree.nodes)


def test_a_region_too_thin_to_fill_stays_a_leaf_and_says_so(monkeypatch):
    monkeypatch.setattr(IndependentSampler, "top_up", lambda self, region, rows, floor: rows)
    step = list(TrepanClassifier(linear, method="paper").grow(normal(50)))[1]
    assert (step.action, step.tree.root.stop) == (Action.CLOSE, Stop.THIN)
    assert "too thin" in step.sentence


def test_settings_that_would_exhaust_memory_are_refused_before_any_query():
    with pytest.raises(TrepanError, match="Lower MIN_EXAMPLES_PER_NODE"):
        TrepanClassifier(pytest.fail, max_nodes=1_023, min_examples_per_node=100_000).fit(normal(10))


@both_methods
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "values", [2**62 + np.arange(0, 10**6, 2_000), normal(500)[:, 0] * 1e299], ids=["2**62", "1e299"]
)
def test_numbers_at_the_limits_of_a_float_stay_in_their_leaves(method, values):
    low, high = np.quantile(values, [0.3, 0.6])
    rows = values[:, None]
    explainer = TrepanClassifier(lambda x: (x[:, 0] > low) * 1 + (x[:, 0] > high), method=method).fit(rows)
    assert explainer.tree_.n_leaves == 3
    assert explainer.fidelity(rows) > 0.98


@both_methods
def test_a_test_is_put_the_way_round_that_needs_no_negations(method):
    rows = pd.DataFrame(np.random.default_rng(0).choice(list("abcd"), (400, 3)), columns=list("xyz"))
    explainer = TrepanClassifier(lambda x: (x != "a").sum(axis=1) >= 2, method=method).fit(rows)
    assert [(c.op, c.categories) for c in conditions(explainer)] == [(Op.ONE_OF, ("a",))] * 3
