import pickle
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests import naive
from trepan_core import TrepanClassifier, TrepanError, TrepanRegressor

ROWS, LABELS = load_iris(return_X_y=True, as_frame=True)
MODEL = LogisticRegression(max_iter=500).fit(ROWS, LABELS)


def small(model=MODEL, **settings):
    return TrepanClassifier(model, **{"max_nodes": 7, "min_examples_per_node": 30, **settings})


@dataclass(frozen=True)
class FirstColumnIsLarge:
    """Not a function, whose address would give the checks other names in each test process."""

    def __call__(self, rows):
        return (np.asarray(rows)[:, 0].astype(float) > 0.5).astype(int)


IGNORES_Y = "The answers come from the model, so y is ignored."
DOES_NOT_APPLY = {
    "check_classifiers_classes": IGNORES_Y,
    "check_classifiers_one_label": IGNORES_Y,
    "check_classifiers_regression_target": IGNORES_Y,
    "check_classifiers_train": IGNORES_Y,
    "check_class_weight_classifiers": IGNORES_Y,
    "check_regressors_train": IGNORES_Y,
    "check_supervised_y_2d": IGNORES_Y,
    "check_supervised_y_no_nan": IGNORES_Y,
}


@parametrize_with_checks(
    [small(FirstColumnIsLarge()), TrepanRegressor(FirstColumnIsLarge(), 7, 30)],
    expected_failed_checks=lambda _: DOES_NOT_APPLY,
    xfail_strict=True,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_a_clone_keeps_the_model_fitted():
    assert clone(small()).fit(ROWS).fidelity(ROWS) > 0.9


def test_cross_validation_scores_fidelity_without_y_and_accuracy_with_it():
    shuffled = ROWS.sample(frac=1, random_state=0)
    assert cross_val_score(small(), shuffled, cv=3).mean() > 0.9
    assert cross_val_score(small(), ROWS, (LABELS + 1) % 3, cv=3).mean() < 0.1


def test_a_grid_search_finds_that_three_classes_need_five_nodes():
    search = GridSearchCV(small(), {"max_nodes": [1, 3, 5]}, cv=3).fit(ROWS, LABELS)
    assert search.best_params_ == {"max_nodes": 5}


def test_a_fitted_explainer_pickles():
    fitted = small().fit(ROWS)
    restored = pickle.loads(pickle.dumps(fitted))
    assert (restored.tree_, restored.fidelity(ROWS)) == (fitted.tree_, fitted.fidelity(ROWS))


def test_a_leaf_keeps_the_models_mean_probabilities():
    tree = small(min_examples_per_node=0).fit(ROWS).tree_
    reached = tree.apply(ROWS)
    for leaf in tree.leaves:
        own = ROWS[reached == tree.positions[leaf.path]]
        assert leaf.probabilities == pytest.approx(MODEL.predict_proba(own).mean(axis=0), abs=1e-6)
        assert leaf.counts == tuple(np.bincount(MODEL.predict(own), minlength=3))


@pytest.mark.parametrize("labels", [["no", "yes"], [False, True], [1, 3]])
def test_answers_come_in_the_models_own_labels(labels):
    model = LogisticRegression().fit(ROWS, np.array(labels)[(LABELS > 0) * 1])
    fitted = small(model).fit(ROWS)
    assert fitted.classes_.tolist() == labels
    assert [(type(one), one) for one in fitted.predict(ROWS[::149]).tolist()] == [
        (type(one), one) for one in labels
    ]


def test_columns_are_matched_by_name_or_else_by_position():
    fitted = small().fit(ROWS)
    expected = fitted.predict(ROWS)
    for same in ROWS.iloc[:, ::-1], ROWS.assign(extra=1), ROWS.to_numpy(), ROWS.to_numpy().tolist():
        assert np.array_equal(fitted.predict(same), expected)
        assert fitted.fidelity(same) == fitted.fidelity(ROWS)
    with pytest.raises(TrepanError, match="lack"):
        fitted.predict(ROWS.add_prefix("other "))


def test_duplicate_and_empty_column_names_are_told_apart():
    rows = pd.DataFrame(np.random.default_rng(0).integers(9, size=(200, 3)), columns=["a", "a", ""])
    fitted = small(lambda x: (x.iloc[:, 1] > 4) & (x.iloc[:, 2] > 2)).fit(rows)
    assert sorted(fitted.tree_.tested_columns) == ["a (2)", "x2"]
    assert fitted.fidelity(rows) == 1


def test_an_object_array_may_mix_numbers_and_text():
    frame = naive.mixed_rows(200)
    fitted = small(lambda x: (x[:, 2] == "red") & (x[:, 1] > 9)).fit(frame.to_numpy())
    assert [column.kind for column in fitted.tree_.schema.columns[:3]] == ["number", "number", "category"]
    assert fitted.fidelity(frame.to_numpy()) == 1


def test_codes_marked_as_categories_are_tested_as_sets():
    rows = pd.DataFrame({"code": np.arange(200) % 8})
    (test,) = small(lambda x: x["code"].isin([1, 4, 6]), categorical=["code"]).fit(rows).tree_.tests
    assert [condition.categories for condition in test.conditions] == [(1, 4, 6)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_nodes": 0}, "from 1 to 1,023"),
        ({"max_nodes": 7.5}, "whole number"),
        ({"min_examples_per_node": 100_001}, "from 0 to 100,000"),
        ({"method": "cart"}, "'refined' or 'paper'"),
        ({"exclude": ["nope"]}, "'nope'.*Choose among .sepal"),
    ],
)
def test_a_bad_setting_is_named_with_its_range(settings, message):
    with pytest.raises(TrepanError, match=message):
        small(**settings).fit(ROWS)


def test_an_infinite_value_is_named():
    with pytest.raises(TrepanError, match='"wide" holds an infinite'):
        small().fit(ROWS.assign(wide=np.inf))


def test_growing_a_tree_imports_neither_torch_nor_the_dashboards_libraries():
    script = (
        "import sys, numpy, trepan_core\n"
        "trepan_core.TrepanClassifier(lambda x: x[:, 0] > 0, max_nodes=1).fit(numpy.eye(3))\n"
        "print({'torch', 'streamlit', 'plotly'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
