"""What estimators and boosters say of their categories and gaps."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier
from onnx.helper import set_model_props
from skl2onnx import to_onnx
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

from trepan_core.errors import ModelError
from trepan_core.models.formats import open_files
from trepan_core.models.libraries import predictor_of
from trepan_core.models.options import ModelOptions

pytestmark = pytest.mark.filterwarnings("ignore")

RNG = np.random.default_rng(0)
NUMBERS = RNG.normal(size=(600, 3))
GAPPY = np.where((RNG.random((600, 3)) < 0.2) & [True, False, False], np.nan, NUMBERS)
PLANS = ["basic", "max", "plus"]
ROWS = pd.DataFrame({"age": NUMBERS[:, 0], "plan": RNG.choice(PLANS, 600)})
TYPED = ROWS.astype({"plan": "category"})
Y = (NUMBERS.sum(axis=1) + RNG.normal(size=600) + (ROWS.plan == "max").to_numpy() > 0).astype(int)
QUIET = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
XGBOOST = XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1)
LIGHTGBM = LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1)
HIST = ensemble.HistGradientBoostingClassifier(max_iter=20)
FOREST = ensemble.RandomForestClassifier(20, random_state=0)


def opened(content):
    return open_files({"model": content}, ModelOptions(trust=True))


def encoding(*columns):
    return make_column_transformer((OneHotEncoder(), list(columns)), remainder=StandardScaler())


def assert_answers_as(predictor, model, batch, rows):
    output = predictor.run(batch)
    ours = output.values if output.probabilities is None else output.probabilities
    np.testing.assert_allclose(ours, model.predict_proba(rows), atol=1e-6)


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize(
    "model",
    [
        *(XGBClassifier(n_estimators=20, tree_method=how, n_jobs=1) for how in ("hist", "approx", "exact")),
        *(LIGHTGBM, HIST, FOREST, CatBoostClassifier(10, **QUIET)),
    ],
)
def test_inputs_that_had_no_gaps_are_told_unless_an_imputer_hides_it(model, scaled):
    whole = make_pipeline(StandardScaler(), model) if scaled else model
    assert predictor_of(whole.fit(GAPPY, Y)).signature.without_gaps == [1, 2]
    assert not predictor_of(make_pipeline(SimpleImputer(), model).fit(GAPPY, Y)).signature.without_gaps


@pytest.mark.parametrize(
    "model",
    [
        HIST,
        make_pipeline(
            make_column_transformer(("passthrough", ["plan", "age"])).set_output(transform="pandas"), HIST
        ),
        make_pipeline(make_column_transformer((encoding("plan"), ["plan", "age"])), LogisticRegression()),
        CalibratedClassifierCV(XGBOOST, cv=2),
        CalibratedClassifierCV(make_pipeline(encoding("plan"), LogisticRegression()), cv=2),
        TunedThresholdClassifierCV(LIGHTGBM, cv=2),
        ensemble.VotingClassifier([("a", XGBOOST), ("b", LIGHTGBM)], voting="soft"),
        ensemble.StackingClassifier([("a", XGBOOST), ("b", make_pipeline(encoding("plan"), FOREST))], cv=2),
    ],
)
@pytest.mark.parametrize("frozen", [False, True])
def test_categories_are_found_inside_wrappers(model, frozen):
    model.fit(TYPED, Y)
    model = FixedThresholdClassifier(FrozenEstimator(model)).fit(TYPED, Y) if frozen else model
    predictor = predictor_of(model)
    assert predictor.signature.categories == {"plan": PLANS}
    assert_answers_as(predictor, model, TYPED if predictor.signature.needs_category_dtype else ROWS, TYPED)


def test_an_encoder_of_an_array_lists_by_label():
    model = make_pipeline(encoding(1), LogisticRegression()).fit(ROWS.to_numpy(), Y)
    predictor = predictor_of(model)
    assert (predictor.signature.categories, predictor.signature.without_gaps) == ({"x1": PLANS}, [1])
    assert_answers_as(predictor, model, ROWS.set_axis(["x0", "x1"], axis=1), ROWS.to_numpy())


def test_categories_that_xgboost_cut_are_checked_against_what_is_left():
    rows = TYPED.assign(plan=TYPED.plan.cat.rename_categories(["Köln", "Rome", "Łódź"]))
    predictor = opened(bytes(XGBOOST.fit(rows, Y).get_booster().save_raw("json")))
    assert predictor.signature.categories == {"plan": []}
    assert predictor.signature.sparse_zero_is_missing
    np.testing.assert_allclose(predictor.run(rows).values, XGBOOST.predict_proba(rows)[:, 1])
    with pytest.raises(ModelError, match="only a part of the categories"):
        predictor.run(TYPED)


def test_lightgbms_ordered_categories_are_listed_without_their_place():
    rows = ROWS.astype({"plan": pd.CategoricalDtype(PLANS[::-1], ordered=True)})
    predictor = predictor_of(LIGHTGBM.fit(rows, Y))
    assert predictor.signature.unplaced_categories == [PLANS[::-1]]
    assert_answers_as(predictor, LIGHTGBM, TYPED, rows)


@pytest.mark.parametrize("kind", ["cbm", "json", "pickle"])
def test_catboost_keeps_its_categories_classes_and_threshold(tmp_path, kind):
    rows = ROWS.assign(ward=Y + RNG.integers(0, 2, 600))
    model = CatBoostClassifier(5, cat_features=["plan", "ward"], **QUIET).fit(
        rows, np.array(["no", "yes"])[Y]
    )
    model.set_probability_threshold(0.45)
    model.save_model(tmp_path / "model", format="json" if kind == "json" else "cbm")
    predictor = opened(pickle.dumps(model) if kind == "pickle" else (tmp_path / "model").read_bytes())
    assert (predictor.signature.text_inputs, predictor.signature.classes) == ([1, 2], ["no", "yes"])
    assert_answers_as(predictor, model, rows.astype({"ward": float}), rows)
    np.testing.assert_array_equal(predictor.run(rows).values, model.predict(rows))
    with pytest.raises(ModelError, match=r'cannot take missing values.*"plan"'):
        predictor.run(rows.assign(plan=None))


def test_a_catboost_regressor_gives_one_number():
    model = CatBoostRegressor(3, loss_function="Poisson", cat_features=[1], **QUIET).fit(ROWS.to_numpy(), Y)
    ours = predictor_of(model).run(ROWS.set_axis(["x0", "x1"], axis=1)).values
    np.testing.assert_allclose(ours, model.predict(ROWS.to_numpy()))
    with pytest.raises(ModelError, match="several labels or targets"):
        predictor_of(CatBoostRegressor(2, loss_function="MultiRMSE", **QUIET).fit(NUMBERS, NUMBERS))


def converted(model, rows, labels=Y, **metadata):
    graph = to_onnx(model.fit(rows, labels), rows.astype("float32"), options={id(model): {"zipmap": False}})
    set_model_props(graph, metadata)
    return opened(graph.SerializeToString())


def test_an_onnx_stack_has_its_own_classes_apart_from_their_names():
    stack = ensemble.StackingClassifier([("a", LogisticRegression())], cv=2)
    signature = converted(stack, NUMBERS, Y + 5, class_names=json.dumps(["no", "yes"])).signature
    assert (signature.classes, signature.class_names) == ([5, 6], ["no", "yes"])


def test_an_onnx_file_takes_gaps_only_where_it_fills_or_routes_them():
    assert not converted(FOREST, GAPPY).signature.takes_missing
    assert converted(HIST, GAPPY).signature.takes_missing
    filling = make_column_transformer((SimpleImputer(), [0]), remainder="passthrough")
    predictor = converted(make_pipeline(filling, FOREST), GAPPY)
    assert len(predictor.run(list(GAPPY.T)).values) == len(GAPPY)
    with pytest.raises(ModelError, match=r'cannot take missing values.*"x2"'):
        predictor.run(list(GAPPY.T[::-1]))
