"""Each library's regressions, from Python and from a file, against the model's own answers."""

import numpy as np
import pandas as pd
import pytest
import skl2onnx
import skops.io
import torch
from lightgbm import LGBMRegressor
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression, PoissonRegressor, Ridge
from sklearn.metrics import median_absolute_error, r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from torch import nn
from xgboost import XGBClassifier, XGBRegressor

from tests.models.samples import DATA, opened, pipeline_for, written
from trepan_core import TrepanClassifier, TrepanRegressor, explain
from trepan_core.errors import FixableError, ModelError
from trepan_core.models import as_model, check_model
from trepan_core.models.training import train_network
from trepan_core.tables.division import set_aside

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

TABLE = pd.read_csv(DATA / "diamonds.csv").sample(800, random_state=0).reset_index(drop=True)
ROWS, PRICE = TABLE.drop(columns="price"), TABLE["price"]
NUMBERS = ROWS.select_dtypes("number")
MATRIX = NUMBERS.to_numpy(np.float32)
QUICK = {"max_nodes": 7, "min_examples_per_node": 30}


def assert_explains(table, model, answers, **options):
    """`answers` are the original model's, for every row."""
    result, held_out = explain(table, model, **QUICK, **options), set_aside(len(table))[1]
    theirs, ours = np.ravel(answers)[held_out].astype(float), result.tree.predict(table.iloc[held_out])
    assert result.fidelity == pytest.approx(r2_score(theirs, ours), abs=1e-4)
    assert result.held_out.typical_miss.value == pytest.approx(median_absolute_error(theirs, ours), rel=1e-3)
    assert result.fidelity > 0.6
    return result


def stop_of(table, model, **options):
    return next(one for one in check_model(table, model, **options).findings if one.level == "stop")


def offered(fixes):
    return [fix.options["outputs"] for fix in fixes]


@pytest.mark.parametrize(
    "estimator",
    [
        Ridge(),
        PoissonRegressor(),
        SVR(C=1e4),
        KNeighborsRegressor(),
        RandomForestRegressor(5, max_depth=4, random_state=0),
        GradientBoostingRegressor(n_estimators=20),
        HistGradientBoostingRegressor(max_iter=20, loss="gamma"),
        GridSearchCV(Ridge(), {"alpha": [1, 10]}, cv=2),
        TransformedTargetRegressor(Ridge(), func=np.sqrt, inverse_func=np.square),
        TransformedTargetRegressor(
            MLPRegressor(hidden_layer_sizes=16, learning_rate_init=0.02, max_iter=30, random_state=0),
            transformer=StandardScaler(),
        ),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_scikit_learn_regressor_needs_no_option_and_no_trust(estimator):
    model = pipeline_for(ROWS, estimator, sparse_output=False).fit(ROWS, PRICE)
    result = assert_explains(TABLE, opened(skops.io.dumps(model)), model.predict(ROWS))
    held_out = set_aside(len(TABLE))[1]
    assert (result.provenance.label, result.provenance.warnings) == ("price", ())
    assert result.held_out.model_accuracy.value == pytest.approx(
        r2_score(PRICE[held_out], model.predict(ROWS)[held_out])
    )
    assert "the model's price" in result.headline


@pytest.mark.parametrize(
    "booster",
    [
        XGBRegressor(enable_categorical=True),
        XGBRegressor(enable_categorical=True, objective="count:poisson", max_delta_step=5),
        LGBMRegressor(verbose=-1),
        LGBMRegressor(verbose=-1, objective="tweedie"),
    ],
)
def test_a_booster_and_its_file_give_numbers(booster):
    typed = ROWS.astype(dict.fromkeys(["cut", "color", "clarity"], "category"))
    booster.set_params(n_estimators=30, n_jobs=1).fit(typed, PRICE)
    is_xgboost = isinstance(booster, XGBRegressor)
    content = (
        bytes(booster.get_booster().save_raw("json"))
        if is_xgboost
        else booster.booster_.model_to_string().encode()
    )
    for model in booster, opened(content):
        assert_explains(TABLE, model, booster.predict(typed))


def test_an_xgboost_regressor_of_a_rate_is_not_cut_into_classes(tmp_path):
    booster = XGBRegressor(objective="reg:logistic", n_estimators=9).fit(NUMBERS, PRICE / PRICE.max())
    booster.save_model(tmp_path / "rate.json")
    assert_explains(NUMBERS, opened((tmp_path / "rate.json").read_bytes()), booster.predict(NUMBERS))


@pytest.mark.parametrize(
    "steps",
    [
        [StandardScaler(), LinearRegression()],
        # Unscaled, as ONNX scales in float32, which can move a row across a forest's threshold.
        [RandomForestRegressor(3, max_depth=4, random_state=0)],
        [StandardScaler(), MLPRegressor(hidden_layer_sizes=4, solver="lbfgs", max_iter=50, random_state=0)],
    ],
)
def test_an_onnx_regressor_says_that_it_is_one(steps):
    model = make_pipeline(*steps).fit(MATRIX, PRICE)
    content = skl2onnx.to_onnx(model, MATRIX).SerializeToString()
    assert (
        assert_explains(NUMBERS.assign(price=PRICE), opened(content), model.predict(MATRIX)).provenance.label
        == "price"
    )


def linear_network(rows):
    fitted, layer = LinearRegression().fit(rows, PRICE), nn.Linear(rows.shape[1], 1)
    layer.load_state_dict(
        {"weight": torch.tensor(fitted.coef_[None]), "bias": torch.tensor([fitted.intercept_])}
    )
    return nn.Sequential(layer), fitted.predict(rows)


def test_a_torch_network_is_asked_about_and_a_price_is_never_offered_as_a_logit():
    network, answers = linear_network(MATRIX)
    table = NUMBERS.assign(price=PRICE)
    assert answers.min() < 0
    for model in network, opened(written(torch.save, network)):
        with pytest.raises(FixableError, match="outputs='number'") as raised:
            explain(table, model)
        assert "logit" not in str(raised.value)
        assert_explains(table, model, answers, outputs="number")


def test_a_keras_network_gives_numbers(tmp_path):
    import keras

    fitted = LinearRegression().fit(MATRIX, PRICE)
    network = keras.Sequential([keras.Input((6,)), keras.layers.Dense(1)])
    network.set_weights([fitted.coef_[:, None], np.array([fitted.intercept_])])
    network.save(tmp_path / "price.keras")
    for model in network, opened((tmp_path / "price.keras").read_bytes(), trust=True):
        assert_explains(NUMBERS.assign(price=PRICE), model, fitted.predict(MATRIX), outputs="number")


def test_a_regression_on_scaled_columns_stops_until_it_gets_them():
    scaler, table = StandardScaler().fit(NUMBERS), NUMBERS.assign(price=PRICE)
    network, answers = linear_network(scaler.transform(NUMBERS))
    for model in network, Ridge().fit(scaler.transform(NUMBERS), PRICE):
        assert stop_of(table, model, outputs="number").fixes[0].options == {"inputs": "standardised"}
    assert "without a scaler" in stop_of(NUMBERS, network, outputs="number").message
    assert_explains(table, network, answers, outputs="number", inputs="standardised")
    assert_explains(table, [scaler, network], answers, outputs="number")


def test_a_model_of_the_logarithm_is_not_said_to_give_the_price():
    model = pipeline_for(ROWS, Ridge()).fit(ROWS, np.log(PRICE))
    result = assert_explains(TABLE, model, model.predict(ROWS))
    assert "not in its units" in result.provenance.warnings[0]
    assert ("price" in result.headline, result.held_out.model_accuracy) == (False, None)


def test_a_spare_column_that_the_model_does_not_follow_is_no_label():
    table = ROWS.assign(weight=np.random.default_rng(0).random(len(ROWS)))
    assert check_model(table, pipeline_for(ROWS, Ridge()).fit(ROWS, PRICE)).label is None


@pytest.mark.parametrize(
    ("function", "label", "ways_out"),
    [
        (lambda rows: (rows.carat * 300).round().astype(int), None, ["number", "labels"]),
        (lambda rows: (rows.carat * 30).round(), None, ["number", "labels"]),
        (lambda rows: rows.carat * 4 + 0.1, None, ["number"]),
        (lambda rows: rows.carat - 1, None, ["number", "logit"]),
        (lambda rows: rows.carat - 1, PRICE, ["number"]),
        (lambda rows: rows.carat * 400.5, PRICE > 2_000, ["logit", "number"]),
        (lambda rows: rows.carat / 9, PRICE / 20_000, ["number", "probabilities"]),
        (lambda rows: rows.carat.round() * 5_000, PRICE, ["number", "labels"]),
    ],
)
def test_a_column_that_could_be_several_things_is_asked_about(function, label, ways_out):
    table, name = (ROWS, None) if label is None else (ROWS.assign(truth=label), "truth")
    assert offered(stop_of(table, function, label=name).fixes) == ways_out


def test_many_whole_numbers_are_classes_once_the_user_says_so():
    def codes(rows):
        return (rows.carat * 30).round().astype(int)

    with pytest.raises(FixableError, match="different whole numbers"):
        TrepanClassifier(codes).fit(ROWS)
    assert set(codes(ROWS)) <= set(TrepanClassifier(codes, outputs="labels", **QUICK).fit(ROWS).classes_)


TWO = np.c_[PRICE, NUMBERS.carat]


@pytest.mark.parametrize(
    "make",
    [
        lambda: LinearRegression().fit(NUMBERS, TWO),
        lambda: MultiOutputRegressor(Ridge()).fit(NUMBERS, TWO),
        lambda: XGBRegressor(n_estimators=2).fit(NUMBERS, TWO),
        lambda: opened(bytes(XGBRegressor(n_estimators=2).fit(NUMBERS, TWO).get_booster().save_raw())),
        lambda: opened(bytes(XGBClassifier(n_estimators=2).fit(NUMBERS, TWO > 1).get_booster().save_raw())),
        lambda: make_pipeline(StandardScaler(), XGBClassifier(n_estimators=2)).fit(NUMBERS, TWO > 1),
        lambda: MLPClassifier(4, max_iter=2).fit(NUMBERS, TWO > 1),
        lambda: make_pipeline(StandardScaler(), MLPClassifier(4, max_iter=2)).fit(NUMBERS, NUMBERS > 5),
        lambda: opened(skl2onnx.to_onnx(LinearRegression().fit(MATRIX, TWO), MATRIX).SerializeToString()),
        lambda: opened(
            skl2onnx.to_onnx(MLPRegressor(max_iter=2).fit(MATRIX, TWO), MATRIX).SerializeToString()
        ),
    ],
)
def test_a_model_that_says_that_it_has_several_targets_is_refused(make):
    with pytest.raises(ModelError, match="several labels or targets"):
        explain(NUMBERS, make())


def test_a_function_s_several_unbounded_columns_remain_logits():
    assert as_model(lambda rows: np.c_[rows.x, rows.y]).predict(ROWS).tolist() == (ROWS.y > ROWS.x).tolist()


def test_each_estimator_points_to_the_other():
    with pytest.raises(ModelError, match="Use TrepanRegressor"):
        TrepanClassifier(Ridge().fit(NUMBERS, PRICE)).fit(NUMBERS)
    classifier = XGBClassifier(n_estimators=2).fit(NUMBERS, PRICE > 2_000)
    with pytest.raises(ModelError, match="Use TrepanClassifier, or name one of them in probability_of"):
        TrepanRegressor(classifier).fit(NUMBERS)
    with pytest.raises(ModelError, match="set the option `probability_of`"):
        explain(NUMBERS, classifier, outputs="number")


@pytest.mark.parametrize("unit", [1, 1e-9, 1e12])
def test_a_network_trained_on_amounts_answers_in_their_units(unit):
    table, held_out = TABLE.assign(price=PRICE * unit), set_aside(len(TABLE))[1]
    trained = train_network(table, "price")
    answers = (model := opened(trained.content)).predict(ROWS)
    assert trained.accuracy == pytest.approx(r2_score(table.price[held_out], answers[held_out]), abs=1e-4)
    assert trained.accuracy > 0.9
    assert_explains(table, model, answers)


def test_a_long_run_of_whole_numbers_is_not_trained_on_until_the_user_says_what_it_is():
    table = ROWS.assign(rank=pd.qcut(PRICE, 60, labels=False))
    with pytest.raises(FixableError, match="amounts or the codes") as raised:
        train_network(table, "rank")
    assert [train_network(table, "rank", **fix.options).gives_number for fix in raised.value.fixes] == [
        True,
        False,
    ]
