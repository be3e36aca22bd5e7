import numpy as np
import pandas as pd
import pytest

from trepan_core import load_model, read_table
from trepan_core.evaluation.cases import MOST_CASES, Cases, model_answer
from trepan_core.evaluation.distribution import distribution
from trepan_core.study import Study

STUMP = {"max_nodes": 3, "max_conditions": 1, "min_examples_per_node": 0, "method": "paper"}
AGES = np.arange(20, 80)
ROWS = pd.DataFrame(
    {
        "age": AGES,
        "pet": pd.Series(["cat", "dog", None] * 20, dtype="str"),
        "mass": np.where(AGES % 10 == 0, np.nan, AGES / 10).astype(np.float32),
    }
)


def model(rows):
    """Old above 50, with one exception that only a held-out row shows."""
    return np.where((rows["age"] > 50) | (rows["age"] == 23), "old", "young")


@pytest.fixture(scope="module")
def study():
    is_held_out = ROWS["age"].isin([23, 24, 70, 71])
    labelled = ROWS.assign(stage=np.where(AGES > 50, "old", "young"))
    return Study(labelled[~is_held_out], model, "stage", test=labelled[is_held_out])


@pytest.fixture(scope="module")
def cases(study):
    return Cases.of(study, study.explain(**STUMP).tree)


def test_rows_of_both_kinds_come_in_the_order_of_the_table(cases):
    assert cases.rows.equals(ROWS)
    assert cases.names[2:5] == ["Row 3", "Row 4, held out", "Row 5, held out"]


def test_a_node_holds_the_rows_that_meet_its_rule(cases):
    sides = sorted(cases.at(path).rows["age"].tolist() for path in "yn")
    assert sides == [list(range(20, 51)), list(range(51, 80))]
    assert len(cases.at("")) == 60


def test_the_differing_rows_keep_their_own_answers_and_label(study, cases):
    differing = Cases.held_out(study, cases.tree).differing()
    classes = np.array(cases.tree.classes)
    assert differing.rows["age"].tolist() == [23]
    assert [*classes[differing.model_answers], *classes[differing.tree_answers]] == ["old", "young"]
    assert differing.truth.tolist() == ["young"]


def test_a_row_comes_in_plain_values(cases):
    assert cases.row(0) == {"age": 20, "pet": "cat", "mass": None}
    assert cases.row(2) == {"age": 22, "pet": None, "mass": 2.2}


def test_a_large_table_is_sampled():
    rows = pd.DataFrame({"age": np.arange(3 * MOST_CASES) % 100})
    study = Study(rows[10:], model, test=rows[:10])
    assert len(Cases.of(study, study.explain(**STUMP).tree)) == MOST_CASES + 10


@pytest.mark.parametrize(("age", "answer"), [(50.0, "young"), (50.5, "old"), (None, "young")])
def test_an_edited_value_reaches_the_model_unrounded(study, cases, age, answer):
    target, given, probability = model_answer(study, cases.tree, {"age": age, "pet": None, "mass": None})
    assert (target.words(given), probability) == (answer, None)


def test_the_model_gives_the_probability_of_its_own_answer():
    rows = pd.DataFrame({"x": np.linspace(0.1, 0.9, 9)})
    study = Study(rows, lambda rows: np.column_stack([rows["x"], 1 - rows["x"]]))
    assert model_answer(study, study.explain(**STUMP).tree, {"x": 0.25})[1:] == (1, 0.75)


@pytest.mark.parametrize("cut", [20, 50, 50.5, 79])
def test_no_bin_straddles_the_cut(cases, cut):
    found = distribution(cases, "age", cut)
    assert found.counts[:, found.edges[1:] < cut + 1].sum() == (cut >= AGES).sum()
    assert found.counts.sum() == 60


def test_whole_numbers_fill_their_bins_evenly(cases):
    assert set(distribution(cases, "age", 49).counts.sum(axis=0)) - {0} == {3}


def test_categories_are_counted_by_class_and_missing_values_apart(cases):
    found = distribution(cases, "pet")
    expected = pd.crosstab(model(ROWS), ROWS["pet"]).loc[list(cases.tree.classes), list(found.categories)]
    assert found.counts.tolist() == expected.to_numpy().tolist()
    assert found.n_left_out == 20
    assert distribution(cases, "mass", 4.0).n_left_out == 6


def test_rows_go_by_their_identifier_if_the_table_has_one(demos):
    rows = read_table(demos / "heart.csv")
    rows.insert(0, "patient_id", 70_000 + 3 * np.arange(len(rows)))
    study = Study(rows, load_model(demos / "heart.onnx"))
    cases = Cases.of(study, study.explain(max_nodes=1).tree)
    assert [name.removesuffix(", held out") for name in cases.names[:2]] == [
        "patient_id 70000",
        "patient_id 70003",
    ]
    assert cases.row(1)["age"] == rows.age[1]
