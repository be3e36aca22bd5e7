"""Regressions whose right tree is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeRegressor

from trepan_core import Explanation, TrepanError, TrepanRegressor, explain
from trepan_core.tree import Stop

pytestmark = pytest.mark.filterwarnings("error", "ignore:The model answers .* for every row")


def homes(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "area": rng.integers(20, 200, n_rows),
            "age": rng.uniform(0, 80, n_rows).round(1),
            "town": rng.choice(["Ayr", "Bath", "Cork", "Derby"], n_rows),
            "noise": rng.normal(size=n_rows),
        }
    )


def steps(rows):
    return np.select([rows.area > 120, rows.town.isin(["Bath", "Cork"])], [30.25, 20.5], 10.0)


def smooth(rows):
    return rows.area * 3.0 - rows.age + 40 * (rows.town == "Bath")


ROWS, FRESH = homes(800), homes(3_000, seed=1)


@pytest.mark.parametrize("most", [1, 5])
def test_a_model_of_three_steps_gives_its_three_leaves(most):
    tree = TrepanRegressor(steps, max_conditions=most).fit(ROWS).tree_
    assert tree.predict(FRESH).tolist() == steps(FRESH).tolist()
    assert (tree.n_leaves, tree.n_conditions) == (3, 2)
    assert {(leaf.amount.low, leaf.amount.high, leaf.stop) for leaf in tree.leaves} == {
        (value, value, Stop.PURE) for value in (10, 20.5, 30.25)
    }


def test_two_of_three_takes_one_test():
    def model(rows):
        return np.where((rows.area > 90) * 1 + (rows.age <= 30) + (rows.town == "Ayr") >= 2, 250.0, -4.5)

    explainer = TrepanRegressor(model).fit(ROWS)
    assert [(test.m, test.n) for test in explainer.tree_.tests] == [(2, 3)]
    assert explainer.fidelity(FRESH) > 0.99


def test_a_regression_tree_is_found_again():
    numbers = ROWS[["area", "age"]]
    model = DecisionTreeRegressor(max_leaf_nodes=6).fit(numbers, numbers.area - 2 * numbers.age)
    assert TrepanRegressor(model, max_nodes=11, max_conditions=1).fit(numbers).fidelity(FRESH) > 0.99


@pytest.mark.parametrize("value", [0.0, 7.5, -3e-9, 1e12, 1 / 3])
def test_a_constant_model_gives_one_leaf_and_says_so(value):
    result = explain(ROWS, lambda rows: value * (rows.area + 0.1) / (rows.area + 0.1), outputs="number")
    assert (result.tree.n_nodes, result.fidelity) == (1, 1)
    assert result.tree.predict(FRESH[:1]) == pytest.approx([value], rel=1e-6, abs=0)
    assert result.headline.endswith("on every new row.")
    assert Explanation.from_json(result.to_json()) == result
    assert result.to_html()


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e12, 0), (1, 1e12), (-1e-9, 1e-3), (1e200, 0)])
def test_the_units_of_the_answer_change_nothing(scale, shift):
    plain = explain(ROWS, smooth, outputs="number", max_nodes=7, min_examples_per_node=0)
    scaled = explain(
        ROWS,
        lambda rows: smooth(rows) * scale + shift,
        outputs="number",
        max_nodes=7,
        min_examples_per_node=0,
    )
    assert (scaled.tree.predict(FRESH) - shift) / scale == pytest.approx(plain.tree.predict(FRESH), abs=6)
    assert scaled.fidelity == pytest.approx(plain.fidelity, abs=0.002)
    assert scaled.held_out.cart_same_nodes.value == pytest.approx(plain.held_out.cart_same_nodes.value)
    assert scaled.held_out.typical_miss.value == pytest.approx(
        abs(scale) * plain.held_out.typical_miss.value, rel=0.1
    )
    assert Explanation.from_json(scaled.to_json()) == scaled
    assert "nan" not in scaled.to_text() + scaled.tree.to_svg()


def test_a_heavy_tail_gets_leaves_of_its_own_on_the_right_column():
    def model(rows):
        return np.exp(1.5 * rows.noise)

    result = explain(homes(4_000), model, outputs="number", max_nodes=15)
    assert result.tree.tested_columns == ["noise"]
    assert r2_score(model(FRESH), result.tree.predict(FRESH)) > 0.8
    assert min(leaf.answer for leaf in result.tree.leaves) == pytest.approx(1, abs=0.6)


def test_a_pole_that_only_synthetic_rows_come_near_does_not_take_the_tree():
    rows, fresh = (table[table.noise.abs() > 0.2] for table in (ROWS, FRESH))

    def model(rows):
        return smooth(rows) + 1 / rows.noise**2

    assert TrepanRegressor(model).fit(rows).fidelity(fresh) > 0.95


def test_a_leaf_s_range_holds_nine_in_ten_of_the_model_s_answers_and_rounding_costs_little():
    tree = TrepanRegressor(smooth, max_nodes=15).fit(ROWS).tree_
    answers, leaves = smooth(FRESH).to_numpy(), tree.apply(FRESH)
    low, high = np.array([(node.amount.low, node.amount.high) for node in tree.nodes])[leaves].T
    assert np.mean((low <= answers) & (answers <= high)) == pytest.approx(0.9, abs=0.03)
    assert all(leaf.answer == round(leaf.answer) for leaf in tree.leaves)
    best = pd.Series(answers).groupby(leaves).transform("mean")
    assert r2_score(answers, tree.predict(FRESH)) > r2_score(answers, best) - 0.003


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (smooth, {"method": "paper"}, "paper method needs classes"),
        (smooth, {"class_weight": "balanced"}, "`class_weight` needs classes"),
        (smooth, {"threshold": 0.2}, "`threshold` needs classes"),
        (lambda rows: np.where(rows.area > 190, np.inf, 1.0), {}, "infinite number"),
        (lambda rows: np.c_[rows.area, rows.age], {}, "several labels or targets"),
        (lambda rows: rows.town, {}, "are text"),
    ],
)
def test_what_cannot_be_done_with_a_number_is_refused(model, settings, message):
    with pytest.raises(TrepanError, match=message):
        explain(ROWS, model, outputs="number", **settings)
