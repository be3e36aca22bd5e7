"""Each way is checked on the original model, and against brute force."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from trepan_core import Study, TrepanError

RNG = np.random.default_rng(0)
PEOPLE = pd.DataFrame({
    "income": RNG.uniform(10, 100, 2_000),
    "debt": RNG.integers(0, 50, 2_000),
    "plan": pd.Categorical(RNG.choice(["basic", "plus", "max"], 2_000)),
})  # fmt: skip
ANN = {"income": 30.123456, "debt": 40, "plan": "basic"}
GRID = pd.DataFrame(product(range(3), range(3), range(3), "uv", "xyz"), columns=[*"abcde"])


def score(rows):
    return rows.income - rows.debt + 100 * (rows.plan == "max")


def lender(rows):
    assert (rows.dtypes == PEOPLE.dtypes).all()
    return np.where(score(rows) > 20.5, "approve", "decline")


@pytest.fixture(scope="module")
def study():
    return Study(PEOPLE, lender)


def edited(row, way):
    return pd.DataFrame([dict(row) | way.edits])


def test_the_least_round_edit_comes_first_in_plain_words(study):
    plan, income, debt = study.what_would_change(ANN)
    assert (plan.edits, plan.answer, plan.distance) == ({"plan": "max"}, "approve", 1)
    assert income.text == 'If income were 61 instead of 30.1, the model would answer "approve".'
    assert debt.edits == {"debt": 9}


def test_limits_are_kept_and_nothing_found_is_an_answer(study):
    assert [way.edits for way in study.what_would_change(ANN, fixed=["plan", "debt"])] == [{"income": 61}]
    assert [way.edits for way in study.what_would_change(ANN, exclude=["plan", "debt"])] == [{"income": 61}]
    assert [
        way.edits for way in study.what_would_change(ANN | {"income": 35}, None, ["plan"], falling="income")
    ] == [{"debt": 14}]
    none = study.what_would_change(ANN | {"income": 35}, fixed=["plan", "income"], rising=["debt"])
    assert none == [] and none.text.startswith("No change was found")
    assert study.what_would_change(ANN, to="decline").text == 'The model answers "decline" already.'


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        (ANN, {"to": "maybe"}, 'classes are "approve" and "decline"'),
        (ANN, {"fixed": ["age"]}, "'age', which the model does not take"),
        (ANN, {"rising": ["plan"]}, "no order"),
        ({"income": 3}, {}, 'lacks "debt" and "plan"'),
        (ANN | {"debt": "much"}, {}, "much"),
        (ANN, {"most": 0}, "from 1 up"),
        (PEOPLE[:2], {}, "one row"),
    ],
)
def test_a_bad_question_says_why(study, row, options, message):
    with pytest.raises(TrepanError, match=message):
        study.what_would_change(row, **options)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("gives_probabilities", [False, True])
def test_no_way_has_fewer_edits(seed, gives_probabilities):
    """The answers are random, so nothing but trying finds the few rows that differ."""
    rng = np.random.default_rng(seed)
    chances = pd.Series(rng.uniform(0, 0.45, len(GRID)), pd.MultiIndex.from_frame(GRID))
    chances.iloc[rng.choice(len(GRID), 4, replace=False)] = 0.9

    def model(rows):
        chance = chances[pd.MultiIndex.from_frame(rows)].to_numpy()
        return np.column_stack([1 - chance, chance]) if gives_probabilities else (chance > 0.5).astype(int)

    study, flagged = Study(pd.concat([GRID] * 4), model, test=GRID), GRID[chances.to_numpy() > 0.5]
    for _, row in GRID[chances.to_numpy() < 0.5].sample(6, random_state=seed).iterrows():
        ways = study.what_would_change(row)
        assert len(ways[0].edits) == (flagged != row).sum(axis=1).min()
        assert all(chances[tuple(edited(row, way).iloc[0])] > 0.5 for way in ways)
        assert (order := [(len(way.edits), way.distance) for way in ways]) == sorted(order)


def test_labels_alone_find_a_way_that_takes_many_edits():
    rows = pd.DataFrame(RNG.integers(0, 10, (3_000, 12))).add_prefix("x")
    [way, *_] = Study(rows, lambda rows: rows.sum(axis=1) > 62).what_would_change([0] * 12)
    assert (len(way.edits), sum(way.edits.values())) == (7, 63)


def test_the_one_column_that_matters_is_found_among_hundreds():
    rows = pd.DataFrame(RNG.integers(0, 4, (600, 600))).add_prefix("x")
    assert Study(rows, lambda rows: rows.x598 > 2).what_would_change([0] * 600)[0].edits == {"x598": 3}


def test_a_cut_off_and_a_class_to_reach_are_honoured():
    rows = PEOPLE[["income", "debt"]]
    model = LogisticRegression(C=1e-3).fit(rows, np.digitize(rows.income - rows.debt, [10, 50]))
    study, row = Study(rows, model), {"income": 20, "debt": 30}
    assert {(*model.predict(edited(row, way)), way.answer) for way in study.what_would_change(row, to=2)} == {
        (2, 2)
    }
    [way, *_] = study.what_would_change(row, to=2, threshold=0.1, positive=2)
    assert 0.1 <= model.predict_proba(edited(row, way))[0, 2] < 0.13


def test_a_number_is_brought_to_a_bound():
    study = Study(PEOPLE, score, outputs="number")
    ways = study.what_would_change(ANN, to=5, fixed=["plan"], words={"units": {"income": "k€"}})
    assert [way.edits for way in ways] == [{"income": 45}, {"debt": 25}]
    assert [way.answer for way in ways] == pytest.approx([5, 5.123456])
    assert ways[0].text.startswith("If income were k€45 instead of k€30.1")
    assert max(way.answer for way in study.what_would_change(ANN, to=-20)) <= -20
    assert all(abs(way.answer + 9.9) > score(PEOPLE).std() / 2.1 for way in study.what_would_change(ANN))


def test_a_column_of_a_few_long_numbers_gets_round_ones_as_printed():
    rates = np.float32([1.8, 3.2, 3.9, 10.6]).astype(float)
    study = Study(
        pd.DataFrame({"rate": np.tile(rates, 100), "debt": PEOPLE.debt[:400]}), lambda rows: rows.rate <= 3.2
    )
    [way] = study.what_would_change({"rate": rates[2], "debt": 3})
    assert (way.edits, way.text.partition(",")[0]) == ({"rate": 3.2}, "If rate were 3.2 instead of 3.9")


def test_a_one_hot_group_changes_as_one():
    rows = pd.get_dummies(PEOPLE, dtype=int)
    row = {"income": 20, "debt": 40, "plan_basic": 1, "plan_max": 0, "plan_plus": 0}
    study = Study(rows, lambda rows: rows.plan_max == 1)
    assert [way.edits for way in study.what_would_change(row)] == [{"plan_basic": 0, "plan_max": 1}]
    assert study.what_would_change(row, fixed="plan_basic") == []


@pytest.mark.parametrize("as_text", [False, True])
def test_dates_and_gaps_are_edited_in_the_table_s_own_form(as_text):
    days = pd.Series(pd.date_range("2021-01-01", periods=100)).sample(1_000, replace=True, random_state=0)
    rows = pd.DataFrame({"opened": days.dt.strftime("%d/%m/%Y") if as_text else days}).reset_index(drop=True)
    rows["debt"] = PEOPLE.debt[:1_000].where(PEOPLE.debt > 3)

    def model(rows):
        return (pd.to_datetime(rows.opened, format="%d/%m/%Y") > "2021-03-01") | (rows.debt > 45)

    row = rows[~model(rows) & rows.debt.isna()].iloc[0]
    texts = {way.text.partition(" instead")[0]: way for way in Study(rows, model).what_would_change(row)}
    assert texts.keys() == {"If opened were 2021-03-02", "If debt were 46"}
    assert "instead of missing" in texts["If debt were 46"].text
    assert all(model(edited(row, way)).item() for way in texts.values())


def test_a_way_that_keeps_the_row_like_a_real_one_is_told_from_one_that_does_not():
    size = RNG.uniform(0, 10, 2_000)
    rows = pd.DataFrame(
        {"length": size, "width": size + RNG.normal(0, 0.1, 2_000), "age": RNG.uniform(0, 10, 2_000)}
    )
    study = Study(rows, lambda rows: (rows.length > 7) | (rows.age > 9.5))
    ways = study.what_would_change({"length": 4, "width": 4, "age": 1})
    assert {(*way.edits,): way.is_unusual for way in ways} == {("length",): True, ("age",): False}


def test_the_curve_is_the_model_s(study):
    curve = study.curve(ANN, "debt")
    assert (curve.cells, curve.own_cell) == ([*range(50)], 40)
    assert curve.target.predictions(curve.answers).tolist() == ["approve"] * 10 + ["decline"] * 40
