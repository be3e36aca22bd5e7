import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier

from trepan_core import Study, TrepanError
from trepan_core.questions.audit.mistakes import MAY_HAVE_SEEN


def screen(rows):
    return np.where(rows["debt"] > 35, "fraud", "fine")


def test_false_alarms_and_misses_are_found_apart(loans):
    is_false_alarm, is_miss = loans["town"] == "Bray", loans["income"] > 90
    truth = np.where(
        screen(loans) == "fraud",
        np.where(is_false_alarm, "fine", "fraud"),
        np.where(is_miss, "fraud", "fine"),
    )
    audit = Study(loans.assign(truth=truth), screen, "truth").errors()
    assert [(one.kind.title, one.rule) for one in audit.segments] == [
        ('False alarms (wrongly "fraud")', "town is Bray"),
        ('Misses (wrongly "fine")', "income > 90"),
    ]
    assert MAY_HAVE_SEEN in audit.notes


@pytest.mark.parametrize("classes", [["a", "b"], ["a", "b", "c"]])
def test_that_the_model_gives_an_unreliable_answer_is_no_segment(loans, classes):
    def model(rows):
        return np.array(classes)[np.digitize(rows["income"], [40, 70][: len(classes) - 1])]

    is_wrong = (model(loans) == "a") & (np.random.default_rng(1).random(len(loans)) < 0.3)
    audit = Study(loans.assign(truth=np.where(is_wrong, "b", model(loans))), model, "truth").errors(
        unseen=True
    )
    assert not audit.segments
    assert MAY_HAVE_SEEN not in audit.notes


def test_overestimates_and_underestimates_are_found_apart_despite_gaps_in_the_label(loans):
    truth = (
        2.0 * loans["income"]
        - 30 * (loans["town"] == "Cork") * (loans["sex"] == "male")
        + 30 * (loans["debt"] > 45) * (loans["town"] != "Cork")
    )
    table = loans.assign(price=truth.where(loans.index % 9 > 0))
    over, under = Study(table, lambda rows: 2.0 * rows["income"], "price", outputs="number").errors().segments
    assert over.kind.title.startswith("Overestimates")
    assert (over.covers(loans) == (truth < 2 * loans["income"])).all()
    assert (under.covers(loans) == (truth > 2 * loans["income"])).mean() > 0.99


def test_a_model_that_learnt_its_rows_by_heart_is_searched_on_the_test_table(loans):
    rows = loans[["income", "debt", "height"]].to_numpy()
    label = (rows[:, 0] > 50) ^ ((rows[:, 1] > 35) & (np.random.default_rng(1).random(len(rows)) < 0.5))
    model, table = (
        ExtraTreesClassifier(20, random_state=0).fit(rows[:1_000], label[:1_000]),
        np.c_[rows, label],
    )
    audit = Study(table[:1_000], model, "x3", test=table[1_000:]).errors()
    assert any("half of the held-out rows" in note for note in audit.notes)
    assert {one.conditions[0].column for one in audit.segments} >= {"x1"}
    assert rows[audit.segments[0].covers(rows), 1].mean() > 38


def test_without_a_label_it_says_what_it_needs(loans):
    with pytest.raises(TrepanError, match="true answers"):
        Study(loans, screen).errors()
