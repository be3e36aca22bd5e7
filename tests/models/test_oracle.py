import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from lightgbm import LGBMClassifier
from scipy.special import expit, log_softmax, softmax
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import all_estimators
from torch import nn
from xgboost import XGBClassifier

from tests.models.samples import assert_answers_as, assert_answers_as_network, pipeline_for, small_network
from trepan_core.errors import FixableError, ModelError, SettingsError
from trepan_core.models import as_model
from trepan_core.models.libraries.scikit import PREDICTS_MOST_PROBABLE
from trepan_core.models.oracle import Oracle

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("classes", [("no", "yes"), (False, True), (1, 2, 3), (-1.0, 1.0)])
@pytest.mark.parametrize("estimator", [DecisionTreeClassifier, RidgeClassifier])
def test_classes_are_the_models_own_plain_values(points, classes, estimator):
    model = estimator().fit(points, np.resize(classes, len(points)))
    answers = Oracle(model).ask(points)
    assert answers.classes == classes
    assert list(map(type, answers.classes)) == list(map(type, classes))
    assert answers.predictions.tolist() == model.predict(points).tolist()


@pytest.mark.parametrize(
    "function", [lambda x: x, lambda x: softmax(x, axis=1), lambda x: log_softmax(x, axis=1), torch.tensor]
)
def test_logits_and_probabilities_and_their_logs_are_told_apart(points, function):
    np.testing.assert_allclose(Oracle(function).ask(points).probabilities, softmax(points, axis=1))


def test_one_column_of_probabilities_is_two_classes(points):
    answers = Oracle(lambda x: expit(x[:, 0])).ask(points)
    np.testing.assert_allclose(answers.probabilities, expit(points[:, :1] * [-1, 1]))
    np.testing.assert_array_equal(answers.values, points[:, 0] > 0)


def test_scores_that_are_not_probabilities_give_labels_only(points):
    answers = Oracle(expit).ask(points)
    assert answers.probabilities is None
    np.testing.assert_array_equal(answers.values, points.argmax(axis=1))


def test_one_unbounded_column_is_a_question_whose_answer_works(points):
    model = as_model(lambda x: x[:, :1])
    with pytest.raises(FixableError, match=r"outputs='number' or outputs='logit'") as raised:
        model.predict(points)
    number, fixed = (model.with_options(**fix.options) for fix in raised.value.fixes)
    np.testing.assert_array_equal(number.predict(points), points[:, 0])
    np.testing.assert_allclose(fixed.predict_proba(points)[:, 1], expit(points[:, 0]))


@pytest.mark.parametrize(("first", "later"), [(0.3, 1.7), (1.0, 0.4)])
def test_a_later_answer_that_contradicts_the_probe_is_refused(first, later):
    oracle = Oracle(lambda x: x[:, 0])
    oracle.ask(np.full((3, 1), first))
    with pytest.raises(FixableError, match="were taken for"):
        oracle.ask(np.full((3, 1), later))


def test_a_new_label_is_appended_and_queries_are_counted():
    oracle = Oracle(lambda x: np.array(["m", "z", "a"])[x[:, 0]])
    assert oracle.ask(np.array([[1], [0]])).values.tolist() == [1, 0]
    later = oracle.ask(np.array([[2], [1], [0]]))
    assert (later.values.tolist(), later.classes, oracle.n_queries) == ([2, 1, 0], ("m", "z", "a"), 5)
    assert oracle.ask(np.array([[1]])).classes == ("m", "z")


def test_a_class_that_is_never_predicted_keeps_its_column(points):
    oracle = Oracle(lambda x: x[:, :3] - [0, 1000, 0])
    answers = oracle.ask(points)
    assert (answers.classes, set(answers.values), answers.probabilities.shape) == (
        (0, 1, 2),
        {0, 2},
        (101, 3),
    )


def test_a_tuned_threshold_wins_over_the_most_probable_class(points):
    model = FixedThresholdClassifier(LogisticRegression(C=0.01), threshold=0.7).fit(points, points[:, 0] > 0)
    assert (model.predict(points) != model.predict_proba(points).argmax(axis=1)).any()
    assert_answers_as(as_model(make_pipeline(model)), model, points)


def test_a_subclass_that_overrides_predict_is_believed(points):
    class Contrary(LogisticRegression):
        def predict(self, rows):
            return ~super().predict(rows)

    model = Contrary().fit(points, points[:, 0] > 0)
    assert_answers_as(as_model(model), model, points)


def test_an_ordinary_classifier_is_called_once(points, monkeypatch):
    search = GridSearchCV(make_pipeline(LogisticRegression()), {}, cv=2).fit(points, points[:, 0] > 0)
    expected = search.predict(points)
    monkeypatch.setattr(LogisticRegression, "predict", None)
    np.testing.assert_array_equal(Oracle(search).ask(points).values, expected)


def test_every_classifier_that_is_called_once_does_predict_its_most_probable_class(points):
    known = dict(all_estimators("classifier"))
    for name in PREDICTS_MOST_PROBABLE:
        if name.startswith("sklearn."):
            model = known[name.removeprefix("sklearn.")]()
            model.set_params(**{key: 3 for key in ("n_estimators", "max_iter") if key in model.get_params()})
            assert_answers_as(as_model(model.fit(points[:60], np.arange(60) % 3)), model, points)


def test_a_sparse_pipeline_gets_its_columns_by_name(penguins):
    rows = penguins.drop(columns="species")
    model = pipeline_for(rows, LogisticRegression()).set_params(columntransformer__sparse_threshold=1)
    model.fit(rows, penguins.species)
    assert hasattr(model[0].transform(rows), "toarray")
    np.testing.assert_array_equal(as_model(model).predict(penguins.iloc[:, ::-1]), model.predict(rows))


def test_a_column_that_the_pipeline_drops_is_not_needed(birds):
    model = make_pipeline(make_column_transformer((StandardScaler(), slice(1, 3))), LogisticRegression())
    model.fit(birds, birds.species)
    np.testing.assert_array_equal(as_model(model).predict(birds.iloc[:, [2, 1]]), model.predict(birds))


def test_names_on_one_side_only_go_by_position_and_without_a_warning(birds, sizes):
    named = DecisionTreeClassifier().fit(sizes, birds.species)
    unnamed = DecisionTreeClassifier().fit(sizes.to_numpy(), birds.species)
    assert list(as_model(named).predict(sizes.to_numpy())) == list(birds.species)
    assert list(as_model(unnamed).predict(sizes)) == list(birds.species)


@pytest.mark.parametrize("dtype", ["category", "string[pyarrow]", object])
@pytest.mark.parametrize("missing", [np.nan, None])
def test_missing_text_reaches_the_model_as_it_did_in_training(dtype, missing):
    rows = pd.DataFrame({"colour": ["red", missing, "blue"] * 4}, dtype=object)
    model = make_pipeline(OneHotEncoder(), DecisionTreeClassifier()).fit(rows, [0, 1, 2] * 4)
    assert as_model(model).predict(rows.astype("str").astype(dtype)).tolist() == [0, 1, 2] * 4


@pytest.mark.parametrize("booster", [XGBClassifier(enable_categorical=True), LGBMClassifier(verbose=-1)])
def test_a_booster_gets_the_category_codes_of_training(penguins, booster):
    rows = penguins[["island", "bill_depth_mm", "sex"]].rename(columns={"bill_depth_mm": "bill depth"})
    typed = rows.astype({"island": "category", "sex": "category"})
    booster.set_params(n_estimators=5, n_jobs=1).fit(typed, penguins.species.factorize()[0])
    some = (rows.island != "Biscoe").to_numpy()
    ours = as_model(booster).predict_proba(rows[some].iloc[:, ::-1])
    np.testing.assert_allclose(ours, booster.predict_proba(typed)[some], atol=1e-6)


def test_lightgbm_with_ordered_categories_gets_the_tables_own_dtypes(heart):
    slopes = pd.CategoricalDtype(["up", "flat", "down"], ordered=True)
    rows = heart[["st_slope", "sex", "age"]].astype({"st_slope": slopes, "sex": "category"})
    model = LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1).fit(rows, heart.diagnosis)
    assert_answers_as(as_model(model), model, rows)


def test_a_torch_module_answers_in_eval_mode_and_is_left_as_it_was(points):
    network = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Dropout(), nn.Linear(8, 3))
    network[3].eval()
    answers = Oracle(network).ask(points)
    assert [layer.training for layer in network] == [True, True, True, False]
    assert network[1].num_batches_tracked == 0
    expected = network.eval()(torch.tensor(points).float()).softmax(dim=1).detach()
    np.testing.assert_allclose(answers.probabilities, expected, atol=1e-6)


def test_a_double_precision_module_gets_doubles(points):
    network = small_network()
    ours = as_model(pickle.loads(pickle.dumps(network)).double())
    assert_answers_as_network(ours, network, points)


def test_a_keras_style_object_is_told_to_keep_quiet(points, capsys):
    class KerasStyle:
        def predict(self, rows, verbose=1):
            print("1/1 ━━━━" * verbose, end="")
            return softmax(rows[:, :3], axis=1)

    answers = Oracle(KerasStyle()).ask(pd.DataFrame(points, columns=list("abcd")))
    np.testing.assert_array_equal(answers.values, points[:, :3].argmax(axis=1))
    assert capsys.readouterr().out == ""


def test_a_function_that_writes_to_its_argument_leaves_the_rows_alone(points):
    def function(rows):
        rows -= 1
        return rows[:, 0] > 0

    before = points.copy()
    np.testing.assert_array_equal(Oracle(function).ask(points).values, before[:, 0] > 1)
    np.testing.assert_array_equal(points, before)


def test_many_rows_are_asked_in_batches_and_one_or_none_work_too():
    rows = np.random.default_rng(0).normal(size=(40_000, 3))
    oracle = Oracle(lambda x: x.squeeze())
    np.testing.assert_array_equal(oracle.ask(rows).values, rows.argmax(axis=1))
    assert oracle.ask(rows[:1]).values.tolist() == [rows[0].argmax()]
    assert oracle.ask(rows[:0]).values.shape == (0,)


def test_scaling_is_estimated_once_from_the_first_rows():
    oracle = Oracle(as_model(lambda x: x[:, 0] > 0, inputs="standardised"))
    oracle.ask(np.arange(21.0)[:, None])
    assert oracle.ask(np.array([[11.0], [12.0], [9.9]])).values.tolist() == [1, 1, 0]


def test_class_names_stand_for_the_models_codes(points):
    model = as_model(lambda x: 2 * (x[:, 0] > 0), class_names=["a", "b", "c"])
    assert model.predict(points).tolist() == ["c" if value > 0 else "a" for value in points[:, 0]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda x: lambda rows: (1000 * rows[:, 0]).round(), "amounts or the codes of classes"),
        (lambda x: LogisticRegression(), "not fitted"),
        (lambda x: LogisticRegression, "fitted instance"),
        (lambda x: MultiOutputClassifier(LogisticRegression()).fit(x, x > 0), "several labels"),
        (lambda x: LogisticRegression().fit(x[:, :3], x[:, 0] > 0), "takes 3 columns, but the table has 4"),
        (lambda x: "model.onnx", "load_model"),
        (lambda x: 7, "no predict method"),
        (lambda x: lambda rows: 1 / 0, "ZeroDivisionError"),
        (lambda x: lambda rows: sys.exit(1), "SystemExit"),
        (lambda x: lambda rows: None, "shape"),
        (lambda x: lambda rows: rows[1:], "shape"),
        (lambda x: lambda rows: rows * np.nan, "NaN"),
        (lambda x: lambda rows: np.ones((len(rows), 1001)) / 1001, "limit is 1,000"),
        (lambda x: as_model(expit, class_names=["a", "b"]), "4 classes, but 2 names"),
    ],
)
def test_every_failure_is_a_model_error_that_names_its_cause(points, make, message):
    with pytest.raises(ModelError, match=message):
        Oracle(make(points)).ask(points)


@pytest.mark.parametrize(
    ("option", "message"), [({"inputs": "zscore"}, "'standardised'"), ({"trust": "no"}, "True or False")]
)
def test_a_wrong_option_lists_the_right_values(option, message):
    with pytest.raises(SettingsError, match=message):
        as_model(expit, **option)


def test_a_function_needs_neither_torch_nor_scikit_learn():
    script = (
        "import sys, numpy; from trepan_core.models.oracle import Oracle; Oracle(abs).ask(numpy.eye(2));"
        "sys.exit('torch' in sys.modules or 'sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
