import csv
import io

import pytest
from scipy.stats import binomtest

from tests.export.explanations import explained
from tests.export.trees import AWKWARD, HEART, named_after


def test_each_leaf_has_its_rule_class_reach_and_held_out_fidelity():
    rules = explained(HEART).to_rules()
    low, high = binomtest(8, 10).proportion_ci(method="wilson")
    assert list(rules.index) == ["yyy", "yyn", "yn", "n"]
    assert list(rules.loc["yn"]) == pytest.approx(["age > 70", "sick", 0.15, 10, 0.8, low, high])


def test_a_leaf_that_no_held_out_row_reaches_claims_no_fidelity():
    assert explained(HEART).to_rules().loc["n"].filter(like="fidelity").isna().all()


def test_a_tree_alone_claims_no_fidelity():
    assert list(HEART.to_rules()) == ["rule", "class", "reach"]


def first_class(name):
    return next(csv.DictReader(io.StringIO(named_after(name).to_csv(), newline="")))["class"]


@pytest.mark.parametrize("name", [name for name in AWKWARD if name != "=1+1"])
def test_names_come_back_from_csv(name):
    assert first_class(name) == name


@pytest.mark.parametrize(
    ("name", "cell"),
    [("=1+1", "'=1+1"), ("+1", "'+1"), ("-a", "'-a"), ("@a", "'@a"), ("\t=1", "\t'=1"), ("a;=1", "a;'=1")],
)
def test_no_cell_can_run_as_a_formula(name, cell):
    assert first_class(name) == cell
