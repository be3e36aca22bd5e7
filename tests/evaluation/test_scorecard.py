import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix, r2_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests import naive
from trepan_core import TrepanError, explain
from trepan_core.tables.division import set_aside
from trepan_core.targets.scores import Share

ROWS = naive.mixed_rows(600)
GROWING, HELD_OUT = (ROWS.iloc[part] for part in set_aside(600))
TRUTH = np.where(np.arange(600) % 5, naive.mixed_model(ROWS), "high")


@pytest.fixture(scope="module")
def result():
    return explain(
        ROWS.assign(level=TRUTH), naive.mixed_model, label="level", max_nodes=9, min_examples_per_node=100
    )


@pytest.mark.parametrize(("hits", "count"), [(0, 5), (5, 5), (72, 74), (4_000, 9_000)])
def test_the_interval_is_wilsons(hits, count):
    assert Share(hits, count).interval == pytest.approx(binomtest(hits, count).proportion_ci(method="wilson"))


def test_every_figure_is_counted_on_the_held_out_quarter(result):
    card, tree = result.held_out, result.tree
    answers, guesses = naive.mixed_model(HELD_OUT), tree.predict(HELD_OUT)
    paths = np.array([naive.leaf_of(tree, row).path for row in HELD_OUT.to_dict("records")])
    agrees = answers == guesses
    assert (tree.root.n_real, card.fidelity) == (450, Share(agrees.sum(), 150))
    assert result.fidelity == agrees.mean()
    assert card.by_node == tuple(
        Share.of(agrees[np.char.startswith(paths, node.path)]) for node in tree.nodes
    )
    assert card.by_class == tuple(Share.of(agrees[answers == name]) for name in tree.classes)
    assert card.by_step == tuple(Share.of(step.tree.predict(HELD_OUT) == answers) for step in result.steps)
    assert np.array_equal(card.confusion_matrix(), confusion_matrix(answers, guesses, labels=tree.classes))
    assert card.commonest == card.by_step[0]
    assert card.model_accuracy == Share.of(answers == TRUTH[HELD_OUT.index])
    assert card.tree_accuracy == Share.of(guesses == TRUTH[HELD_OUT.index])


def test_held_out_rows_have_no_say_in_the_tree(result):
    changed = ROWS.copy()
    changed.iloc[HELD_OUT.index] = naive.mixed_rows(150, seed=9).set_axis(HELD_OUT.index)
    changed.loc[HELD_OUT.index[0], "colour"] = "only held out"
    assert explain(changed, naive.mixed_model, max_nodes=9, min_examples_per_node=100).tree == result.tree


def test_the_cart_curve_matches_a_cart_of_each_size():
    def model(rows):
        return np.asarray(rows).sum(axis=1) > 0

    rows, test = np.random.default_rng(0).normal(size=(2, 2_000, 3))
    card = explain(rows, model, test=test, max_nodes=13, max_conditions=1, min_examples_per_node=0).held_out
    carts = (DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=leaves) for leaves in range(2, 8))
    assert card.cart_by_size[1:] == tuple(
        Share.of(cart.fit(rows, model(rows)).predict(test) == model(test)) for cart in carts
    )


def test_importance_is_the_fidelity_lost_by_shuffling():
    rows = np.random.default_rng(0).integers(2, size=(4_000, 3))
    card = explain(rows, lambda x: np.asarray(x)[:, :2].all(axis=1), min_examples_per_node=0).held_out
    assert dict(card.importance) == pytest.approx({"x0": 0.25, "x1": 0.25}, abs=0.03)


def test_the_headline_warns_of_low_fidelity():
    poor = explain(ROWS, naive.mixed_model, max_nodes=1)
    good = explain(ROWS, lambda rows: rows["count"] > 9, min_examples_per_node=0)
    assert "only" in poor.headline
    assert good.headline == "These 2 rules give the model's answer on 100% of new rows."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rows": ROWS[:3]}, "too few rows"),
        ({"rows": ROWS, "test": ROWS[:0]}, "test table has no rows"),
        ({"rows": ROWS, "max_node": 3}, "no setting 'max_node'"),
    ],
)
def test_a_job_that_cannot_be_done_says_why(arguments, message):
    with pytest.raises(TrepanError, match=message):
        explain(model=naive.mixed_model, **arguments)


def test_a_function_keeps_a_column_that_looks_like_an_identifier():
    rows = ROWS.assign(id=range(600))[["id", "count", "size"]]
    result = explain(rows, lambda x: x.iloc[:, 1] > 20, min_examples_per_node=0)
    assert result.tree.tested_columns == ["count"]


def test_every_figure_for_numbers_is_counted_on_the_held_out_rows():
    def model(rows):
        return np.exp(np.asarray(rows)[:, 0]) + np.asarray(rows)[:, 1]

    rows, test = np.random.default_rng(0).normal(size=(2, 1_000, 3))
    result = explain(rows, model, test=test, outputs="number", max_nodes=9, max_conditions=1)
    card, tree, answers = result.held_out, result.tree, model(test)
    misses, leaves = np.abs(tree.predict(test) - answers), tree.apply(test)
    assert [score.value for score in card.by_step] == pytest.approx(
        [r2_score(answers, step.tree.predict(test)) for step in result.steps]
    )
    for leaf in tree.leaves:
        here = leaves == tree.positions[leaf.path]
        assert result.score_at(leaf).value == pytest.approx(np.median(misses[here]))
        assert dict(card.leaf_ranges(tree))[leaf] == pytest.approx(np.percentile(answers[here], [5, 50, 95]))
    carts = (DecisionTreeRegressor(max_leaf_nodes=size).fit(rows, model(rows)) for size in range(2, 6))
    assert [score.value for score in card.cart_by_size[1:]] == pytest.approx(
        [r2_score(answers, cart.predict(test)) for cart in carts]
    )
    assert card.commonest.value == pytest.approx(0, abs=0.02)
    assert [name for name, _ in card.importance] == ["x0", "x1"]
