import sqlite3

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier

from trepan_core import (
    BinClassTree,
    Explanation,
    Study,
    TrepanClassifier,
    TrepanError,
    TrepanRegressor,
    explain,
)
from trepan_core.classtree.question import explain_branch
from trepan_core.export import FORMATS
from trepan_core.export.view import scene_of
from trepan_core.targets.cut_off import flagged

ROWS, TEST = (pd.DataFrame({"debt": np.random.default_rng(seed).integers(0, 100, 600)}) for seed in (0, 1))
QUICK = {"max_nodes": 5, "min_examples_per_node": 0, "test": TEST}


def risk(rows):
    """The probability of "bad" is 0.2 at a debt of 36.1, and 0.5 at 50."""
    bad = expit((rows["debt"] - 50) / 10)
    return np.c_[1 - bad, bad]


def explained(model=risk, names=("good", "bad"), **settings):
    return explain(ROWS, model, class_names=names, **QUICK | settings)


@pytest.mark.parametrize(
    ("settings", "last_good", "note"),
    [
        ({}, 50, "Cut-off: 0.5, so the likelier class wins."),
        ({"threshold": 0.2}, 36, 'Cut-off: "bad" from a probability of 0.2 up.'),
        ({"threshold": 0.5}, 49, 'Cut-off: "bad" from a probability of 0.5 up.'),
        ({"threshold": 0.2, "positive": "good"}, 63, 'Cut-off: "good" from a probability of 0.2 up.'),
    ],
)
def test_the_tree_and_its_figures_follow_the_cut_off(settings, last_good, note):
    result = explained(**settings)
    assert result.tree.predict(TEST).tolist() == np.where(TEST.debt > last_good, "bad", "good").tolist()
    assert result.held_out.by_class[1].count == (TEST.debt > last_good).sum()
    assert (result.fidelity, result.held_out.cart_same_nodes.value, result.tree.target.note) == (1, 1, note)


def test_the_cut_off_stands_wherever_the_tree_does():
    result = Explanation.from_json(explained(threshold=0.2).to_json())
    for name in FORMATS.keys() - {"json", "png", "pdf", "pptx"}:
        assert b"from a probability of 0.2" in FORMATS[name].render(result), name
    assert "0.2" in scene_of(result.tree)["note"]


def test_a_class_s_name_cannot_leave_the_comment_that_holds_it():
    name = "*/ 1; /* \n# coding: rot13"
    tree = explained(names=("good", name), threshold=0.2).tree
    database = sqlite3.connect(":memory:")
    assert database.execute(f"SELECT {tree.to_sql()} FROM (SELECT 99 AS debt)").fetchall() == [(name,)]
    database.close()
    exec(tree.to_python().encode(), module := {})
    assert module["predict"]({"debt": 99}) == name


@pytest.mark.parametrize("dtype", [float, np.float32])
@pytest.mark.parametrize("threshold", [0.1, 0.3, 0.7])
def test_a_row_exactly_on_the_cut_off_falls_as_in_the_user_s_code(dtype, threshold):
    def model(rows):
        tenths = rows["debt"].to_numpy() // 10
        return (np.c_[10 - tenths, tenths] / 10).astype(dtype)

    tree = TrepanClassifier(model, threshold=threshold, min_examples_per_node=0).fit(ROWS)
    assert tree.predict(TEST).tolist() == (model(TEST)[:, 1] >= threshold).tolist()


def test_below_the_cut_off_the_likeliest_other_class_wins():
    def model(rows):
        return softmax(np.c_[5 - rows.debt / 10, 0 * rows.debt + 1, rows.debt / 10 - 5], axis=1)

    chances = model(TEST)
    expected = np.where(chances[:, 2] >= 0.1, 2, chances[:, :2].argmax(axis=1))
    assert (
        explain(ROWS, model, threshold=0.1, positive="2", **QUICK).tree.predict(TEST).tolist()
        == expected.tolist()
    )
    with pytest.raises(TrepanError, match="Say with the option `positive`"):
        explain(ROWS, model, threshold=0.1, **QUICK)
    assert explain(ROWS, model, **QUICK).tree.target.note == ""


def test_a_model_s_own_threshold_is_reported_as_found_and_can_be_overruled():
    model = FixedThresholdClassifier(LogisticRegression(C=1e-4), threshold=0.3).fit(ROWS, ROWS.debt > 50)
    note = explain(ROWS, model, **QUICK).tree.target.note
    assert note == 'Cut-off: the model\'s own, which on these rows acts as 0.3 for "True".'
    tree = explain(ROWS, model, threshold=0.6, **QUICK).tree
    assert tree.predict(TEST).tolist() == (model.predict_proba(TEST)[:, 1] >= 0.6).tolist()


def test_each_cut_off_flags_its_share():
    answers = Study(ROWS, risk, test=TEST).growth.answers
    assert flagged(answers, 1, [0.2, None]) == [(ROWS.debt > 36).mean(), (ROWS.debt > 50).mean()]


def test_a_tree_of_a_probability_is_judged_against_that_probability():
    result = explained(probability_of="good", max_nodes=15)
    assert result.fidelity == pytest.approx(r2_score(risk(TEST)[:, 0], result.tree.predict(TEST)))
    assert result.fidelity > 0.99
    assert 'the model\'s probability of "good"' in result.headline
    assert all(0 <= leaf.amount.low <= leaf.answer <= leaf.amount.high <= 1 for leaf in result.tree.leaves)
    assert Explanation.from_json(result.to_json()) == result


def test_the_class_false_has_a_probability_too():
    model = KNeighborsClassifier().fit(ROWS, ROWS.debt > 50)
    assert TrepanRegressor(model, probability_of=False).fit(ROWS).predict(
        pd.DataFrame({"debt": [0, 99]})
    ).tolist() == [1, 0]


def test_a_study_s_cut_off_does_not_reach_the_question_of_a_branch():
    result = explain_branch(Study(ROWS, risk, threshold=0.2), BinClassTree([1]), 0)
    assert result.tree.predict(pd.DataFrame({"debt": [45, 55]})).tolist() == ["0", "1"]


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (risk, {"threshold": 20}, "between 0 and 1"),
        (risk, {"threshold": float("nan")}, "between 0 and 1"),
        (risk, {"threshold": 0.2, "positive": "awful"}, 'classes are "good" and "bad"'),
        (risk, {"probability_of": "awful"}, "`probability_of` is 'awful'"),
        (risk, {"threshold": 0.2, "probability_of": "bad"}, "not both"),
        (lambda rows: (rows.debt > 50) * 1, {"threshold": 0.2}, "needs probabilities"),
        (lambda rows: (rows.debt > 50) * 1, {"probability_of": "bad"}, "needs probabilities"),
    ],
)
def test_a_cut_off_that_cannot_be_applied_is_refused(model, settings, message):
    with pytest.raises(TrepanError, match=message):
        explained(model, **settings)
