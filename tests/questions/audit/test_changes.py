import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from trepan_core import Study, TrepanError


def lender(rows):
    return np.where(rows["income"] > 40, "grant", "refuse")


def stricter(rows):
    return np.where((rows["town"] == "Cork") & (rows["debt"] > 30), "refuse", lender(rows))


def test_the_moves_and_the_segment_are_those_of_the_two_models(loans):
    study = Study(loans.assign(due=stricter(loans)), lender, "due")
    audit, differs = study.changes(stricter), lender(loans) != stricter(loans)

    [(direction, figures)] = audit.figures.items()
    assert direction == 'This model answers "grant", the other model "refuse"'
    assert (figures["Of all rows"].hits, figures["Of all rows"].count) == (differs.sum(), len(loans))
    assert figures["The other model is right, held out"].value == 1

    [segment], held_out = audit.segments, study.held_out.rows
    assert {one.column for one in segment.conditions} == {"town", "debt"}
    inside = segment.covers(held_out) & (lender(held_out) == "grant")
    changed = lender(held_out) != stricter(held_out)
    assert (segment.rate.hits, segment.rate.count) == ((inside & changed).sum(), inside.sum())
    assert (segment.overall.hits, segment.overall.count) == (
        changed.sum(),
        (lender(held_out) == "grant").sum(),
    )
    assert sorted(segment.positions) == [*np.flatnonzero(inside)]
    assert audit.counterpart.tolist() == stricter(held_out).tolist()


def test_two_columns_need_no_model_and_neither_explains_the_other(loans):
    audit = Study(loans.assign(new=lender(loans), old=stricter(loans)), predictions="new").changes("old")
    assert f"{(lender(loans) != stricter(loans)).sum()} of the 2,400 answers differ" in audit.headline
    assert {one.column for one in audit.segments[0].conditions} == {"town", "debt"}


def test_each_side_has_its_own_cut_off_and_columns(loans):
    label = (loans["income"] + np.random.default_rng(1).normal(0, 20, len(loans)) > 50).astype(int)
    ours, theirs = (
        LogisticRegression().fit(loans[names], label) for names in (["income"], ["debt", "income"])
    )
    chances = [model.predict_proba(loans[model.feature_names_in_])[:, 1] for model in (ours, theirs)]
    study = Study(loans.assign(label=label), ours, "label", threshold=0.3)
    for other, cut_off, expected in (
        (None, 0.6, chances[0] >= 0.6),
        (theirs, None, chances[1] >= 0.3),
        (theirs, 0.8, chances[1] >= 0.8),
    ):
        audit = study.changes(other, other_threshold=cut_off)
        assert (
            sum(line["Of all rows"].hits for line in audit.figures.values())
            == ((chances[0] >= 0.3) != expected).sum()
        )


def test_a_segment_may_name_a_column_that_only_the_other_model_takes(loans):
    study = Study(loans, lender, roles={"town": "ignored", "debt": "ignored"}, order=["income"])
    assert study.check.features == ["income"]
    audit = study.changes(stricter, order=["income", "town", "debt"])
    assert {one.column for one in audit.segments[0].conditions} == {"town", "debt"}


def test_rows_stay_paired_with_a_repeated_index_gaps_and_a_test_table(loans):
    loans = loans.assign(
        old=pd.Series(stricter(loans)).where(loans.index % 7 > 0),
        debt=loans["debt"].where(loans.index % 5 > 0),
    )
    loans = loans.set_axis(loans.index % 100)
    study = Study(loans[:1_800], lender, test=loans[1_800:], roles={"old": "ignored"}, gaps="drop")
    complete = loans.dropna()
    [line] = study.changes("old").figures.values()
    assert line["Of all rows"].hits == (complete["old"] != lender(complete)).sum()
    assert line["Of all rows"].count == len(complete)


@pytest.mark.parametrize("share", [0.05, 0.5, 1.0])
def test_a_shift_of_one_size_counts_wherever_it_applies(loans, share):
    def price(rows):
        return 1.5 * rows["income"].to_numpy()

    audit = Study(loans, price, outputs="number").changes(
        lambda rows: price(rows) + 20 * (rows["debt"].to_numpy() <= 50 * share), outputs="number"
    )
    higher, lower = (line["Of all rows"].hits for line in audit.figures.values())
    assert (higher, lower) == (0, (loans["debt"] <= 50 * share).sum())


def test_the_same_model_differs_nowhere(loans):
    audit = Study(loans, lender).changes(lender)
    assert audit.points == ("Against the other model, lender, 0 of the 2,400 answers differ (0%).",)


@pytest.mark.parametrize(
    ("other", "options", "words"),
    [
        (None, {}, "nothing to compare with"),
        ("last year", {}, 'no column "last year"'),
        (None, {"other_threshold": 0.3}, "needs probabilities"),
        (None, {"other_threshold": 3}, "between 0 and 1"),
        (
            lambda rows: rows["debt"] * 1.5,
            {"outputs": "number"},
            "gives classes and the other gives a number",
        ),
        (lambda rows: np.where(rows["debt"] > 9, "A", "B"), {}, "class_names"),
    ],
)
def test_what_cannot_be_compared_is_refused(loans, other, options, words):
    with pytest.raises(TrepanError, match=words):
        Study(loans, lender).changes(other, **options)
