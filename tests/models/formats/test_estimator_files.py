import pickle
import sys

import joblib
import lightgbm
import numpy as np
import pytest
import sklearn
import skops.io
import xgboost
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from tests.models.samples import assert_answers_as, opened, pipeline_for, upload, written
from trepan_core.errors import FixableError, ModelError
from trepan_core.models import check_model, load_model

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def rows(penguins):
    return penguins.drop(columns="species")


@pytest.fixture
def typed(rows):
    return rows.astype({"island": "category", "sex": "category"})


@pytest.mark.parametrize(
    "classifier",
    [
        MLPClassifier(8, max_iter=20),
        RandomForestClassifier(3),
        GradientBoostingClassifier(n_estimators=2),
        HistGradientBoostingClassifier(max_iter=2),
        KNeighborsClassifier(),
        CalibratedClassifierCV(SVC(), cv=2),
        GridSearchCV(LogisticRegression(), {"C": [1, 2]}, cv=2),
    ],
)
def test_a_skops_pipeline_needs_no_trust(penguins, rows, classifier):
    pipeline = pipeline_for(rows, classifier).fit(rows, penguins.species)
    assert_answers_as(opened(skops.io.dumps(pipeline)), pipeline, rows)


def test_a_skops_file_answers_from_the_worker(penguins, rows):
    pipeline = pipeline_for(rows, CalibratedClassifierCV(cv=2)).fit(rows, penguins.species)
    assert_answers_as(load_model(upload(skops.io.dumps(pipeline))), pipeline, rows)


def doubled(rows):
    return 2 * rows


def test_a_skops_file_that_names_a_function_needs_trust(points):
    pipeline = make_pipeline(FunctionTransformer(doubled), LogisticRegression()).fit(points, points[:, 0] > 0)
    with pytest.raises(FixableError, match="doubled"):
        opened(skops.io.dumps(pipeline))
    assert_answers_as(opened(skops.io.dumps(pipeline), trust=True), pipeline, points)


@pytest.mark.parametrize(
    ("field", "value"), [("children_left", 10**6), ("children_right", 0), ("feature", 4)]
)
def test_a_tree_that_points_outside_itself_is_refused(points, field, value):
    forest = RandomForestClassifier(2).fit(points, points[:, 0] > 0)
    getattr(forest.estimators_[1].tree_, field)[0] = value
    with pytest.raises(ModelError, match="points outside itself"):
        opened(skops.io.dumps(make_pipeline(forest)))


def test_a_boosted_tree_that_points_outside_itself_is_refused(points):
    model = HistGradientBoostingClassifier(max_iter=2).fit(points, points[:, 0] > 0)
    model._predictors[1][0].nodes["left"][0] = 10**6
    with pytest.raises(ModelError, match="points outside itself"):
        opened(skops.io.dumps(model))


@pytest.mark.parametrize(
    "save",
    [
        pickle.dumps,
        lambda model: pickle.dumps(model, protocol=0),
        *(
            lambda model, how=how: written(lambda *both: joblib.dump(*both, compress=how), model)
            for how in (0, 3, "gzip", "bz2", "xz", "lzma")
        ),
    ],
)
def test_a_pickle_loads_once_trusted(points, save):
    model = LogisticRegression().fit(points, points[:, 0] > 0)
    with pytest.raises(FixableError, match="trust=True"):
        load_model(upload(save(model)))
    assert_answers_as(opened(save(model), trust=True), model, points)


@pytest.mark.parametrize("save", [pickle.dumps, skops.io.dumps])
def test_another_scikit_learn_version_is_named_beside_ours(points, save, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sklearn.base, "__version__", "1.2.2")
        content = save(DecisionTreeClassifier().fit(points, points[:, 0] > 0))
    first = check_model(points, opened(content, trust=True)).findings[0]
    assert first.level == "warning"
    assert f"scikit-learn 1.2.2, and this is {sklearn.__version__}" in first.message


def test_both_versions_are_named_when_an_old_pickle_fails_before_any_estimator_is_built(points, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sklearn.base, "__version__", "0.21.3")
        content = pickle.dumps(DecisionTreeClassifier().fit(points, points[:, 0] > 0))
    with pytest.raises(ModelError, match=f"scikit-learn 0.21.3, and this is {sklearn.__version__}"):
        opened(content.replace(b"sklearn.tree._classes", b"sklearn.tree._renamed"), trust=True)


@pytest.mark.parametrize("name", ["model.json", "model.ubj"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_an_xgboost_file_keeps_its_categories_and_its_early_stop(
    tmp_path, penguins, rows, typed, name, n_classes
):
    codes = penguins.species.factorize()[0] % n_classes
    model = xgboost.XGBClassifier(enable_categorical=True, early_stopping_rounds=2, n_jobs=1)
    model.fit(typed, codes, eval_set=[(typed, np.roll(codes, 30))], verbose=False).save_model(tmp_path / name)
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    ours = opened((tmp_path / name).read_bytes())
    np.testing.assert_allclose(
        ours.predict_proba(rows[:20].iloc[:, ::-1]), model.predict_proba(typed[:20]), atol=1e-6
    )
    np.testing.assert_array_equal(ours.predict(rows), model.predict(typed))


@pytest.mark.parametrize("objective", ["binary:logistic", "binary:logitraw", "binary:hinge"])
def test_an_xgboost_booster_is_read_by_its_objective(points, objective):
    matrix = xgboost.DMatrix(points, points[:, 0] > 0)
    booster = xgboost.train({"objective": objective, "nthread": 1}, matrix, 5)
    threshold = 0 if objective == "binary:logitraw" else 0.5
    ours = opened(bytes(booster.save_raw())).predict(points)
    np.testing.assert_array_equal(ours, booster.predict(matrix) > threshold)


@pytest.fixture
def lightgbm_text(penguins, typed):
    model = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1).fit(typed, penguins.species)
    return model.booster_.model_to_string(), model.predict_proba(typed)


def test_a_lightgbm_file_survives_windows_line_ends_and_reordered_columns(rows, lightgbm_text):
    text, expected = lightgbm_text
    model = load_model(upload(text.replace("\n", "\r\n").encode()))
    np.testing.assert_allclose(model.predict_proba(rows.iloc[:, ::-1]), expected)


@pytest.mark.parametrize("end", ["Tree=3", "end of trees", "feature_importances", "end of parameters"])
def test_a_cut_lightgbm_file_is_refused(lightgbm_text, end):
    with pytest.raises(ModelError, match="cut short"):
        opened(lightgbm_text[0].partition(end)[0].encode())


def test_a_missing_extra_gets_the_install_command(lightgbm_text, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(ModelError, match=r'pip install "trepan-dashboard\[lightgbm\]"'):
        opened(lightgbm_text[0].encode())
