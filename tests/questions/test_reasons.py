from dataclasses import replace
from io import StringIO
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from trepan_core import Study, TrepanError, TrepanWarning, load_model, read_table
from trepan_core.cli import main
from trepan_core.questions.sufficiency import histograms

RNG = np.random.default_rng(0)


def people(count):
    return pd.DataFrame({
        "income": RNG.integers(10, 100, count),
        "ratio": RNG.uniform(0, 1, count),
        "plan": RNG.choice(["basic", "plus", "max"], count),
        "record": RNG.choice(["clean", "bad"], count),
    })  # fmt: skip


PEOPLE, FRESH = people(3_000), people(20_000)
ANN = {"income": 90, "ratio": 0.8376344086021505, "plan": "max", "record": "bad"}


def lender(rows):
    return np.where((rows.ratio > 0.6) & (rows.record == "bad") | (rows.income < 20), "decline", "approve")


@pytest.fixture(scope="module")
def study():
    return Study(PEOPLE, lender)


def test_a_declined_row_hears_its_weaknesses_in_few_digits_and_the_audience_s_words(study):
    reason = study.why(ANN, words={"names": {"ratio": "Debt share"}, "classes": {"decline": "No"}})
    assert (reason.answer, reason.holds) == ("decline", True)
    assert {one.column for one in reason.conditions} == {"ratio", "record"}
    assert reason.text.startswith('The model answers "No" because ')
    assert "Debt share is 0.838 (above 0." in reason.text

    covered = reason.covers(held_out := study.held_out.rows)
    assert (reason.coverage.hits, reason.agreement.hits) == (
        covered.sum(),
        (lender(held_out[covered]) == "decline").sum(),
    )
    assert reason.covers(FRESH).mean() == pytest.approx(0.2, abs=0.02)


def test_a_value_keeps_the_digits_that_put_it_on_its_side(study):
    tree = study.explain(max_nodes=7).tree
    bound = next(one.threshold for test in tree.tests for one in test.conditions if one.column == "ratio")
    assert f"ratio is {bound + 1e-6:.6f} (above" in tree.reasons(ANN | {"ratio": bound + 1.2e-6})


@pytest.mark.parametrize("seed", range(6))
def test_on_a_grid_no_condition_is_needless_and_no_rule_is_wider(seed):
    grid, rng = pd.DataFrame(product(range(2), repeat=6)).add_prefix("x"), np.random.default_rng(seed)
    weights = rng.integers(1, 5, 6)

    def model(rows):
        return rows.to_numpy() @ weights > weights.sum() / 2

    study, answers = Study(pd.concat([grid] * 40), model, min_examples_per_node=0, test=grid), model(grid)
    for at in rng.choice(len(grid), 8):
        reason, is_same = study.why(grid.iloc[at]), answers == answers[at]
        regions = (
            (grid[[*some]] == grid.loc[at, [*some]]).all(axis=1)
            for n in range(5)
            for some in combinations(grid, n)
        )
        widest = max((region.sum() for region in regions if is_same[region].all()), default=0)
        assert reason.holds == bool(widest)
        if reason.holds:
            assert (reason.covers(grid).sum(), is_same[reason.covers(grid)].all()) == (widest, True)
            for fewer in combinations(reason.conditions, len(reason.conditions) - 1):
                assert is_same[replace(reason, conditions=fewer).covers(grid)].mean() < 0.95


def test_where_no_short_rule_holds_the_best_is_flagged():
    rows = pd.DataFrame(RNG.integers(0, 2, (3_000, 8))).add_prefix("x")
    reason = Study(rows, lambda rows: rows.sum(axis=1) % 2 == 0).why(rows.iloc[0])
    assert not reason.holds
    assert "no short rule" in reason.text and "because" not in reason.text


def test_an_answer_that_nearly_every_row_gets_needs_no_condition():
    reason = Study(PEOPLE, lambda rows: rows.ratio > 0.99).why(ANN)
    assert (reason.conditions, reason.covers(FRESH).all()) == ((), True)
    assert "nearly every row" in reason.text


def test_a_number_s_reason_keeps_it_in_a_range():
    def price(rows):
        return 1_000 * rows.income + 500 * rows.ratio

    reason = Study(PEOPLE, price, outputs="number").why(ANN)
    bound = float(
        reason.text.partition("It is ")[2].partition(" or more because income is 90")[0].replace(",", "")
    )
    assert 70_000 <= bound <= 90_000
    assert (price(FRESH[reason.covers(FRESH)]) >= bound).mean() >= 0.95


def test_a_gap_can_be_the_reason():
    rows = PEOPLE.assign(ratio=PEOPLE.ratio.where(PEOPLE.index % 5 > 0))
    assert (
        Study(rows, lambda rows: rows.ratio.isna())
        .why(ANN | {"ratio": None})
        .text.endswith("because ratio is missing.")
    )


def test_a_column_of_predictions_gives_reasons_from_the_real_rows_but_no_ways():
    table = PEOPLE.assign(decision=lender(PEOPLE))
    study, row = Study(table, predictions="decision"), table[table.income < 15].iloc[0]
    for given in row, row.drop("decision"):
        assert (lender(FRESH[study.why(given).covers(FRESH)]) == "decline").mean() >= 0.95
    assert "way" not in study.reasons(table[:3])
    with pytest.raises(TrepanError, match="no model to ask"):
        study.what_would_change(row)
    with pytest.raises(TrepanError, match="row of the table as it stands"):
        study.why(ANN)


def test_a_slow_model_is_asked_about_few_rows():
    study = Study(PEOPLE, lender)
    study.oracle.affordable, before = 4_000, study.oracle.n_queries
    assert study.why(ANN).holds and study.what_would_change(ANN)
    assert study.oracle.n_queries - before < 600


def test_many_rows_give_a_table_under_their_own_index(study):
    rows = FRESH[:150].set_axis([f"case {number}" for number in range(150)])
    table = study.reasons(rows, to="approve", fixed=["record"])
    assert (table.answer == lender(rows)).all() and table.index.equals(rows.index)
    assert table.reason.iloc[149] == study.why(rows.iloc[149]).text
    assert ((table.new_answer == "approve") == (table.answer == "decline")).all()
    assert not table.way.str.contains("record").any()


def test_the_command_writes_the_same_table(demos, capsys, tmp_path):
    rows = read_table(demos / "heart.csv").assign(patient=[f"=P{number}" for number in range(297)])
    rows.to_csv(tmp_path / "heart.csv", index=False)
    files = [str(tmp_path / "heart.csv"), str(demos / "heart.onnx"), "--label", "diagnosis"]
    assert main([*files, "--reasons", "--rows", "2", "5", "--fixed", "age", "sex"]) == 0
    out, err = capsys.readouterr()
    written = pd.read_csv(StringIO(out), index_col="row")
    expected = Study(rows, load_model(demos / "heart.onnx"), "diagnosis").reasons(
        rows.iloc[[1, 4]], fixed=["age", "sex"]
    )
    assert written.patient.to_dict() == {2: "'=P1", 5: "'=P4"}
    assert written[["reason", "way"]].values.tolist() == expected[["reason", "way"]].values.tolist()
    assert "promise nothing about the world" in err
    for flags, message in (["--reasons", "-o", "a.html"], "CSV"), (["--to", "x"], "Add --reasons"):
        assert main([*files, *flags]) == 2
        assert message in capsys.readouterr().err


def test_the_histograms_are_sums_of_weights():
    binned, weights, agrees = RNG.integers(0, 64, (50, 3), np.uint8), RNG.random(50), RNG.random(50) < 0.5
    expected = np.zeros((2, 3, 64))
    for row, column in product(range(10, 40), range(3)):
        expected[int(agrees[row]), column, binned[row, column]] += weights[row]
    np.testing.assert_allclose(histograms(binned, np.arange(10, 40), weights, agrees), expected)


def test_an_answer_from_a_guessed_feeding_is_marked():
    rows = PEOPLE[["income", "plan"]]
    model = DecisionTreeClassifier().fit(
        rows.assign(plan=rows.plan.map({"basic": 0, "max": 1, "plus": 2})), rows.plan == "max"
    )
    with pytest.warns(TrepanWarning):
        study = Study(rows, model, accept_guess=True, codes=True)
    assert "unconfirmed" in study.why(ANN).text
    assert "unconfirmed" in study.what_would_change(ANN)[0].text
