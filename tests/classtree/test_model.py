from math import inf, log

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import entropy

from tests.classtree import naive
from trepan_core import BinClassTree, TrepanError
from trepan_core.classtree.answers import confusions_of_model, confusions_of_tree
from trepan_core.classtree.distinctions import distinctions, divergence
from trepan_core.classtree.question import explain_branch
from trepan_core.study import Study

NAMES = ["ant", "cat", "bee", "dog"]
INSECTS_AND_PETS = BinClassTree([2, 1, 1], [0, 2, 1, 3], NAMES)


def probabilities(rows):
    """Size tells pets from insects, sharply. Then wings tell bee from ant, and bark dog from cat, vaguely."""
    pet, bee, dog = 40 * rows["size"], 3 * rows["wings"], 3 * rows["bark"]
    left, right = softmax(np.c_[0 * bee, bee], axis=1), softmax(np.c_[0 * dog, dog], axis=1)
    top = softmax(np.c_[0 * pet, pet], axis=1)
    return np.c_[top[:, :1] * left, top[:, 1:] * right][:, [0, 2, 1, 3]]


def labels(rows):
    return np.array(NAMES)[probabilities(rows).argmax(axis=1)]


def study_of(model):
    rows = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (800, 3)), columns=["size", "wings", "bark"])
    return Study(rows, model, class_names=NAMES)


@pytest.fixture(scope="module")
def study():
    return study_of(probabilities)


def test_confused_classes_become_siblings(study):
    assert confusions_of_model(study, NAMES) == INSECTS_AND_PETS


def test_a_saved_tree_shows_the_same_confusions(study):
    assert confusions_of_tree(study.explain(max_nodes=7).tree, NAMES) == INSECTS_AND_PETS


@pytest.mark.parametrize("k", [1, 2, 7, 100])
def test_a_model_that_confuses_nothing_gets_the_balanced_shape(k):
    assert BinClassTree.from_probabilities(np.eye(k)) == BinClassTree.balanced(k)


def test_a_model_that_gives_only_labels_gets_the_balanced_shape():
    assert confusions_of_model(study_of(labels), NAMES) == BinClassTree.balanced(4, names=NAMES)


@pytest.mark.filterwarnings("error")
def test_exact_zeros_and_a_class_that_is_never_predicted_do_no_harm():
    assert str(BinClassTree.from_probabilities([[0.5, 0, 0.5], [1, 0, 0]])) == "((0, 2), 1)"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([0.5, 0.5], r"shape \(2,\)"),
        ([[2, -1]], r"-1 at \[0, 1\]"),
        ([["a"]], "cannot be read"),
        ([[]], "shape"),
    ],
)
def test_a_wrong_table_of_probabilities_is_named(table, message):
    with pytest.raises(TrepanError, match=message):
        BinClassTree.from_probabilities(table)


def test_the_branches_add_up_to_scipys_divergence_in_every_shape():
    rng = np.random.default_rng(0)
    p, q = rng.dirichlet(np.ones(6), (2, 20))
    p[:10, :3] = 0
    p /= p.sum(axis=1, keepdims=True)
    for points in naive.shapes(6):
        terms = divergence(BinClassTree(points, rng.permutation(6)), p, q)
        np.testing.assert_allclose(terms.sum(axis=1), entropy(p, q, axis=1))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("q", "terms"), [([0.25, 0.25, 0.25, 0.25], [0, 0, 0.5 * log(2)]), ([0.5, 0.5, 0, 0], [inf, 0, 0])]
)
def test_only_the_branch_that_differs_is_charged(q, terms):
    p = np.array([0.25, 0.25, 0.5, 0])
    assert divergence(BinClassTree([2, 1, 1]), p, np.array(q)).tolist() == pytest.approx(terms)


def test_a_tree_with_one_test_catches_the_top_distinction_and_misses_the_others(study):
    tree = study.explain(max_nodes=3, max_conditions=1).tree
    found = distinctions(INSECTS_AND_PETS, study, tree)
    assert (found.missed / found.drawn).tolist() == pytest.approx([0.1, 1, 1], abs=0.1)
    # The mean of sigmoid(3x) for x from 0 to 1.
    assert found.sureness.tolist() == pytest.approx([0.98, 0.785, 0.785], abs=0.03)
    assert found.reach.tolist() == pytest.approx([1, 0.5, 0.5], abs=0.1)
    guesses = [tree.nodes[leaf].probabilities for leaf in tree.apply(study.held_out.rows)]
    whole = entropy(probabilities(study.held_out.rows), guesses, axis=1).mean()
    assert found.missed.sum() == pytest.approx(whole, rel=0.02)


def test_pure_leaves_of_a_labels_only_model_leave_the_divergence_finite():
    study = study_of(labels)
    tree = study.explain(max_nodes=63, min_examples_per_node=0).tree
    found = distinctions(INSECTS_AND_PETS, study, tree)
    assert 0 < found.missed.sum() < found.drawn.sum() / 2
    assert np.isnan(found.sureness).all()


@pytest.mark.parametrize("model", [probabilities, labels])
@pytest.mark.parametrize(
    ("number", "column", "sides"),
    [(0, "size", ("ant, bee", "cat, dog")), (1, "wings", ("ant", "bee")), (2, "bark", ("cat", "dog"))],
)
def test_a_branch_is_explained_by_the_column_that_decides_it(model, number, column, sides):
    study = study_of(model)
    result = explain_branch(study, INSECTS_AND_PETS, number)
    assert result.held_out.importance[0][0] == column
    assert result.tree.classes[:2] == sides
    assert "neither" not in result.tree.to_text()
    assert result.tree.predict({"size": 0.0, "wings": 0.0, "bark": 0.0} | {column: 0.9}) == [sides[1]]
    assert result.fidelity > 0.93
    arriving = np.isin(labels(study.held_out.rows), ", ".join(sides).split(", "))
    assert result.held_out.fidelity.count == arriving.sum()


def test_a_branch_that_no_row_comes_to_is_refused():
    study = study_of(lambda rows: probabilities(rows.assign(size=1.0)))
    with pytest.raises(TrepanError, match="Too few rows come to the branch ant vs bee: 0 to grow from"):
        explain_branch(study, INSECTS_AND_PETS, 1)
    with pytest.raises(TrepanError, match=r"no branch 3\. Give one from 0 to 2"):
        explain_branch(study, INSECTS_AND_PETS, 3)
