import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.rule_bound import case_for, noughts_and_crosses
from tests.export.code.running import by_pandas_in_sqlite, by_python
from trepan_core import Explanation, Study, TrepanClassifier, TrepanError, explain
from trepan_core.evaluation.cases import Cases
from trepan_core.evaluation.distribution import scatter
from trepan_core.growth.refined.lines import best_cuts, zero_cuts
from trepan_core.lesson import lesson
from trepan_core.settings import Settings

QUICK = {"pairs": True, "min_examples_per_node": 100, "max_nodes": 7}


@pytest.fixture(scope="module")
def loans():
    rng = np.random.default_rng(0)
    price = rng.integers(200, 3_000, 1_200)
    amount, debt = (price * rng.uniform(0.3, 1.2, len(price))).round(), rng.integers(0, 2_000, len(price))
    return pd.DataFrame(
        {"Amount": amount, "Price": price, "Debt": debt, "Age": rng.integers(20, 70, len(price))}
    )


def rules(tree):
    return [str(tree.rule(leaf)) for leaf in tree.leaves]


@pytest.mark.parametrize("shape", ["tree", "list"])
@pytest.mark.parametrize(
    ("model", "ways"),
    [
        (lambda rows: rows["Amount"] > 0.8 * rows["Price"], ["Amount > 0.8 × Price"]),
        (
            lambda rows: rows["Amount"] + rows["Debt"] > 2_000,
            ["Amount + Debt > 2000", "Debt + Amount > 2000"],
        ),
        (lambda rows: rows["Price"] - rows["Debt"] > 500, ["Price − Debt > 500", "Debt ≤ Price − 500"]),
    ],
)
def test_a_ratio_a_sum_and_a_difference_are_said_as_they_are(loans, model, ways, shape):
    tree = explain(loans, model, shape=shape, **QUICK).tree
    assert (tree.n_nodes, tree.n_items) == (3, 2)
    assert rules(tree)[0].replace("≤", ">") in [way.replace("≤", ">") for way in ways]


def test_columns_that_count_one_by_one_are_not_paired(loans):
    tree = explain(loans, lambda rows: (rows["Age"] > 40) & (rows["Debt"] > 900), **QUICK).tree
    assert (tree.n_items, tree.n_conditions) == (2, 2)


def test_an_excluded_column_is_in_no_pair(loans):
    tree = explain(loans, lambda rows: rows["Amount"] > 0.8 * rows["Price"], exclude=["Price"], **QUICK).tree
    assert "Price" not in tree.tested_columns


def test_the_lessons_slope_is_one_condition():
    tree = lesson("Slope", Settings(3, 500, 3, pairs=True)).explanation.tree
    assert "water > 0.8 × sun + 1" in rules(tree)


@pytest.fixture(scope="module")
def numbers(loans):
    rows = loans.assign(Price=loans["Price"].where(loans.index % 9 > 0))
    study = Study(
        rows, lambda rows: (rows["Amount"] / rows["Price"]).fillna(2) + rows["Age"] / 90, outputs="number"
    )
    return rows, study, study.explain(**QUICK)


def test_every_form_of_a_tree_with_pairs_and_gaps_answers_alike(numbers):
    rows, _, result = numbers
    tree, expected = result.tree, result.tree.predict(rows).tolist()
    pairs = [one.pair for test in tree.tests for one in test.conditions if one.pair]
    assert pairs
    assert all(float(f"{pair.factor:.2g}") == pair.factor for pair in pairs)
    assert (
        by_python(tree, rows)
        == by_pandas_in_sqlite(tree, rows)
        == tree.predict(rows.to_numpy()).tolist()
        == expected
    )
    assert [tree.prediction(tree.trace(row).leaf) for _, row in rows[:50].iterrows()] == expected[:50]
    assert Explanation.from_json(result.to_json()) == result


def test_a_node_has_the_rows_for_its_scatter(numbers):
    rows, study, result = numbers
    condition = next(
        one for test in result.tree.tests for one in test.conditions if "Price" in one.subject.columns[1:]
    )
    assert scatter(Cases.of(study, result.tree), condition.subject).n_left_out == rows["Price"].isna().sum()


def test_a_saved_pair_must_name_two_number_columns(numbers):
    damaged = json.dumps(json.loads(numbers[2].to_json())).replace('"other": "Price"', '"other": "Cost"')
    with pytest.raises(TrepanError, match="does not fit"):
        Explanation.from_json(damaged)


def test_reasons_give_both_values_in_the_audiences_words(loans):
    study, words = (
        Study(loans, lambda rows: rows["Amount"] > 0.8 * rows["Price"]),
        {"names": {"Price": "the price"}},
    )
    row, fact = (
        {"Amount": 900, "Price": 1_000, "Debt": 0, "Age": 30},
        "Amount is 900 with the price 1000 (Amount > 0.8 × the price)",
    )
    assert fact in study.explain(**QUICK).with_words(**words).tree.reasons(row)
    assert fact in study.why(row, words=words, pairs=True).text


def test_the_paper_method_refuses_pairs():
    with pytest.raises(TrepanError, match="refined"):
        Settings(method="paper", pairs=True)


def test_the_scans_find_the_best_side():
    rng = np.random.default_rng(0)
    own, other, stakes, factors = (
        *rng.integers(0, 9, (2, 200)).astype(float),
        rng.normal(size=200),
        np.array([-1, 0.5, 2]),
    )
    own[:9] = np.nan
    differences = own - factors[:, None] * other

    def best(one, cuts):
        return max(max(stakes[one <= cut].sum(), stakes[one > cut].sum()) for cut in cuts)

    assert zero_cuts(own, other, factors, stakes) == pytest.approx([best(one, [0]) for one in differences])
    assert best_cuts(own, other, factors, stakes, 512) == pytest.approx(
        [best(one, one[9:]) for one in differences]
    )


def test_positions_from_real_games_are_imitated_as_well_as_from_the_real_rows_alone():
    case = case_for(noughts_and_crosses, "mlp", 3)
    default, real = (
        TrepanClassifier(case.model, min_examples_per_node=floor).fit(case.train).fidelity(case.test)
        for floor in (1_000, 0)
    )
    assert default > max(0.92, real - 0.03)
