"""Where something is missing: a stop, then an unconfirmed tree, and a right one with predictions."""

from collections import OrderedDict

import numpy as np
import pandas as pd
import pytest
import skl2onnx
import torch
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from torch import nn
from xgboost import XGBClassifier

from tests.models.people import QUICK, N, as_file, assert_right, forest, people, pipeline, through_a_file
from tests.models.samples import opened, written
from trepan_core import Explanation, TrepanClassifier, TrepanWarning, explain, read_table
from trepan_core.errors import FixableError, ModelError, TableError
from trepan_core.models import as_model, check_model

ROWS, Y = people()
NUMBERS, TABLE = ROWS[["age", "income"]], ROWS.assign(y=Y)
CODES = {"plan": {"plus": 0, "max": 1, "basic": 2}, "city": {"Lima": 0, "Rome": 1, "Kyiv": 2, "Oslo": 3}}
IS_OLD_OR_RICH = ((ROWS.age > 55) | (ROWS.income > 70)) * 1


def coded(codes=CODES):
    return ROWS.assign(**{name: ROWS[name].map(codes[name]) for name in codes})


def trained(network, inputs, y):
    torch.manual_seed(0)
    for layer in network.modules():
        getattr(layer, "reset_parameters", lambda: None)()
    optimiser, inputs = torch.optim.Adam(network.parameters(), 0.02), torch.tensor(inputs).float()
    for _ in range(60):
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(inputs), torch.tensor(y.to_numpy())).backward()
        optimiser.step()
    return network.eval()(inputs).softmax(1).detach().numpy()


def by_hand():
    model = forest(coded(), Y)
    return TABLE, model, model.predict(coded()), model.predict_proba(coded())


def codes_from_one():
    inputs = coded({name: {one: code + 1 for one, code in codes.items()} for name, codes in CODES.items()})
    model = forest(inputs.to_numpy(), Y)
    return TABLE, model, model.predict(inputs.to_numpy()), model.predict_proba(inputs.to_numpy())


def dummies_in_another_order(**options):
    inputs = pd.get_dummies(ROWS, columns=["city", "plan"], **options).to_numpy(float)
    model = forest(inputs, Y)
    return TABLE, model, model.predict(inputs), model.predict_proba(inputs)


def dummies_without_the_first():
    return dummies_in_another_order(drop_first=True)


def network_on_scaled_dummies():
    wide = pd.get_dummies(ROWS, columns=["city", "plan"]).to_numpy(float)
    network = nn.Sequential(nn.Linear(9, 8), nn.ReLU(), nn.Linear(8, 2))
    chances = trained(network, StandardScaler().fit(wide[:900]).transform(wide), (Y == "risk") * 1)
    return TABLE, network, np.array(["fine", "risk"])[chances.argmax(axis=1)], chances


def forest_without_its_scaler():
    inputs = pd.DataFrame(MinMaxScaler().fit(NUMBERS[:900]).transform(NUMBERS), columns=NUMBERS.columns)
    model = forest(inputs, IS_OLD_OR_RICH)
    return NUMBERS.assign(y=IS_OLD_OR_RICH), model, model.predict(inputs), model.predict_proba(inputs)


def swapped_columns():
    model = forest(inputs := NUMBERS.to_numpy()[:, ::-1], IS_OLD_OR_RICH)
    return NUMBERS.assign(y=IS_OLD_OR_RICH), model, model.predict(inputs), model.predict_proba(inputs)


def renamed_column():
    model = pipeline(seen := ROWS.rename(columns={"age": "years"}), Y)
    return TABLE, model, model.predict(seen), model.predict_proba(seen)


def xgboost_code_for_missing():
    rows = NUMBERS.assign(income=ROWS.income.mask(ROWS.index % 4 == 0, -999))
    y = ((rows.income > 55) | (rows.income == -999)) * 1
    model = XGBClassifier(n_estimators=20, missing=-999).fit(rows, y)
    saved = opened(bytes(model.get_booster().save_raw("json")))
    return rows.assign(y=y), saved, model.predict(rows), model.predict_proba(rows)


def gaps_filled_before_training():
    rows = NUMBERS.assign(income=ROWS.income.mask(ROWS.index % 4 == 0))
    filled = rows.fillna(rows[:900].mean())
    model = LGBMClassifier(n_estimators=20, verbose=-1).fit(filled, y := (filled.income > 40) * 1)
    return rows.assign(y=y), model, model.predict(filled), model.predict_proba(filled)


def catboost_took_none_for_missing():
    rows, y = people(("None", "basic", "full"))
    seen = pd.read_csv(as_file(rows)).fillna("missing")
    model = CatBoostClassifier(20, cat_features=["plan", "city"], verbose=0, allow_writing_files=False)
    return through_a_file(rows, y), model.fit(seen, y), model.predict(seen), model.predict_proba(seen)


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.narrow, self.wide, self.last = (
            nn.Linear(*sizes) for sizes in ((2, 32), (32, 8), (8, 32), (32, 2))
        )

    def forward(self, x):
        x = self.first(x).relu()
        return self.last((x + self.wide(self.narrow(x).relu())).relu())


def only_weights(network):
    rows = (NUMBERS - NUMBERS.mean()) / NUMBERS.std()
    chances = trained(network, rows.to_numpy(), IS_OLD_OR_RICH)
    model = opened(written(torch.save, network.state_dict()))
    return rows.assign(y=IS_OLD_OR_RICH), model, chances.argmax(axis=1), chances


def residual_block():
    return only_weights(Residual())


def leaky_slope():
    return only_weights(nn.Sequential(nn.Linear(2, 16), nn.LeakyReLU(0.2), nn.Linear(16, 2)))


def dropout_before_batch_norm():
    return only_weights(
        nn.Sequential(nn.Linear(2, 16), nn.Dropout(), nn.BatchNorm1d(16), nn.ReLU(), nn.Linear(16, 2))
    )


def two_activations():
    layers = {
        "fc1": nn.Linear(2, 16),
        "a": nn.Tanh(),
        "fc2": nn.Linear(16, 8),
        "b": nn.ELU(),
        "out": nn.Linear(8, 2),
    }
    return only_weights(nn.Sequential(OrderedDict(layers)))


class Embedded(nn.Module):
    def __init__(self):
        super().__init__()
        self.tables, self.head = nn.ModuleList([nn.Embedding(4, 3), nn.Embedding(3, 3)]), nn.Linear(8, 2)

    def forward(self, x_cat, x_cont):
        return self.head(
            torch.cat([table(x_cat[:, at]) for at, table in enumerate(self.tables)] + [x_cont / 50], 1)
        )


def embeddings():
    torch.manual_seed(0)
    network, inputs = Embedded(), coded()
    arguments = torch.tensor(inputs[["city", "plan"]].to_numpy()), torch.tensor(NUMBERS.to_numpy()).float()
    logits = network(*arguments)
    network.head.bias.data[1] -= (logits[:, 1] - logits[:, 0]).median().detach()
    chances = network(*arguments).softmax(1).detach().numpy()
    return ROWS.assign(y=chances.argmax(axis=1)), network, chances.argmax(axis=1), chances


CASES = [
    by_hand,
    codes_from_one,
    dummies_in_another_order,
    dummies_without_the_first,
    network_on_scaled_dummies,
    forest_without_its_scaler,
    swapped_columns,
    renamed_column,
    xgboost_code_for_missing,
    gaps_filled_before_training,
    catboost_took_none_for_missing,
    residual_block,
    leaky_slope,
    dropout_before_batch_norm,
    two_activations,
    embeddings,
]


@pytest.mark.parametrize("case", CASES)
def test_a_guess_stops_the_run_and_once_accepted_is_marked_in_every_form(case):
    table, model, *_ = case()
    with pytest.raises(FixableError, match=r'only guess.*table\["prediction"\] = model\.predict') as stop:
        explain(table, model, "y")
    with pytest.warns(TrepanWarning, match="unconfirmed"):
        result = explain(table, model, "y", **QUICK, **stop.value.fixes[0].options)
    reopened = Explanation.from_json(result.to_json())
    assert reopened == result
    assert all(
        "unconfirmed" in said
        for said in (reopened.headline, result.to_text(), result.to_html(), repr(result))
    )
    assert "ok" not in {
        one.level for one in check_model(table, model, "y", **stop.value.fixes[0].options).findings
    }


@pytest.mark.parametrize("case", CASES)
def test_a_column_of_probabilities_proves_the_very_model(case):
    table, model, _, chances = case()
    check = check_model(table.assign(risk=chances[:, 1].round(4)), model, "y", predictions="risk")
    check.raise_if_stopped()
    assert check.recipe.is_confirmed
    assert np.mean(np.abs(check.model.predict_proba(check.rows) - chances)[:, 1] < 0.01) >= 0.99


@pytest.mark.parametrize("case", CASES)
def test_a_column_of_labels_gives_a_right_tree(case):
    table, model, truth, _ = case()
    check = check_model(table.assign(decision=truth), model, "y", predictions="decision")
    assert "proved" in " ".join(one.message for one in check.findings if one.level == "ok")
    assert "decision" not in check.features
    assert np.mean(check.model.predict(check.rows) == truth) >= 0.99


@pytest.mark.parametrize(
    ("case", "options"),
    [
        (by_hand, {"codes": CODES}),
        (dummies_in_another_order, {"one_hot": ["city", "plan"]}),
        (dummies_without_the_first, {"one_hot": ["city", "plan"]}),
        (swapped_columns, {"order": ["income", "age"]}),
        (renamed_column, {"formulas": {"years": "age"}}),
        (gaps_filled_before_training, {"gaps": {"income": 50}}),
        (embeddings, {"codes": CODES, "order": ["city", "plan", "age", "income"]}),
    ],
)
def test_what_the_user_states_is_no_guess(case, options):
    table, model, truth, _ = case()
    check = check_model(table, model, "y", **options)
    assert (check.passed, check.recipe.is_confirmed) == (True, True)
    assert "stated" in check.recipe.to_frame().source.tolist()
    assert np.mean(check.model.predict(table) == truth) >= 0.99


@pytest.mark.parametrize("name", ["prediction", "y_pred", "model_score"])
def test_a_column_of_predictions_is_noticed(name):
    table, model, truth, _ = dummies_in_another_order()
    assert name not in assert_right(table.assign(**{name: truth}), model, truth).tree.schema.names


def test_a_function_s_predictions_are_not_one_of_the_tree_s_columns():
    def model(rows):
        return (rows.age * rows.income > 2_500) * 1

    result = explain(NUMBERS.assign(prediction=model(ROWS)), model, **QUICK)
    assert result.tree.schema.names == ["age", "income"]


def test_another_model_s_predictions_are_a_stop_that_shows_the_rows():
    model, other = pipeline(ROWS, Y), Y.where(ROWS.index % 10 > 0, "fine")
    differing = np.flatnonzero(model.predict(ROWS) != other) + 1
    check = check_model(TABLE.assign(theirs=other), model, "y", predictions="theirs")
    assert not check.passed
    assert f"differs on {len(differing)} of 1,200 rows" in check.findings[-1].message
    assert sorted(check.differing.index) == differing.tolist()
    assert "does not reproduce it" in check_model(TABLE.assign(prediction=other), model).findings[-1].message


def test_a_rare_class_is_not_proved_by_never_giving_it():
    model = forest(NUMBERS, y := (ROWS.age > 200) | (ROWS.index == 0))
    column = ROWS.index.isin([5, 6])
    assert not check_model(NUMBERS.assign(y=y, flag=column), model, "y", predictions="flag").passed


@pytest.mark.parametrize("answer", ["risk", 0.7 + 1e-7 * (np.arange(N) % 3)])
def test_a_column_that_is_constant_but_for_rounding_proves_nothing(answer):
    with pytest.raises(ModelError, match="proves nothing"):
        explain(TABLE.assign(answer=answer), forest(coded(), Y), "y", predictions="answer")


def test_predictions_show_a_cut_off_and_the_names_of_the_classes():
    y = (ROWS.income + np.random.default_rng(1).normal(0, 15, N) > 72) * 1
    model = LogisticRegression().fit(NUMBERS, y)
    truth = np.where(model.predict_proba(NUMBERS)[:, 1] >= 0.2, "alert", "quiet")
    result = assert_right(NUMBERS.assign(y=y, decision=truth), model, truth, predictions="decision")
    assert result.provenance.recipe.threshold.value == 0.2


def test_rounded_prices_prove_a_regression():
    inputs = coded()
    model = RandomForestRegressor(9, random_state=0).fit(
        inputs, 900 * ROWS.income + 7_000 * inputs.city - 999 * inputs.plan
    )
    check = check_model(ROWS.assign(quote=model.predict(inputs).round(-1)), model, predictions="quote")
    np.testing.assert_allclose(check.model.predict(ROWS), model.predict(inputs))


def test_an_identifier_never_stands_in_for_an_absent_input():
    model = forest(NUMBERS.assign(pressure=120).to_numpy(), IS_OLD_OR_RICH)
    with pytest.raises(
        ModelError, match=r'takes 3 columns, but the table has 2.*"customer_id" will not stand in'
    ):
        explain(NUMBERS.assign(customer_id=range(N), y=IS_OLD_OR_RICH), model, "y")


def test_codes_that_none_of_ours_come_near_are_still_a_guess():
    model = forest(
        inputs := ROWS.assign(plan=ROWS.plan.map({"basic": 700, "plus": 300, "max": 200}))[["age", "plan"]], Y
    )
    with pytest.raises(FixableError, match='"plan" is coded'):
        explain(ROWS[list(inputs)], model)


def test_a_forest_that_lost_its_scaler_shows_it_without_a_label():
    table, model, *_ = forest_without_its_scaler()
    with pytest.raises(FixableError, match="scaled"):
        explain(table.drop(columns="y"), model)


@pytest.mark.parametrize(
    ("cities", "encoding"),
    [(("Łódź", "Kraków", "Gdańsk", "Warszawa"), "cp1250"), (("İzmir", "Ankara", "Muğla", "Bursa"), "cp1254")],
)
@pytest.mark.parametrize("train", [pipeline, lambda rows, y: forest(pd.get_dummies(rows), y)])
def test_letters_in_another_code_page_stop_the_run(cities, encoding, train):
    rows, y = people(cities=cities)
    model, file = train(rows, y), as_file(rows.assign(y=y), encoding)
    with pytest.raises(FixableError, match=r"`encoding`.*does not know"):
        explain(read_table(file), model)
    assert explain(read_table(file, encoding), model, **QUICK).is_confirmed
    with pytest.raises(TableError, match="does not know"):
        explain(rows, model, test=read_table(file))


def test_a_forest_in_onnx_is_not_trusted_with_gaps():
    rows = NUMBERS.assign(income=ROWS.income.mask(ROWS.index % 4 == 0)).astype(np.float32)
    model = forest(rows.to_numpy(), y := rows.income.isna() | (rows.income > 60))
    with pytest.raises(FixableError, match="cannot take missing values"):
        explain(rows.assign(y=y), opened(skl2onnx.to_onnx(model, rows.to_numpy()).SerializeToString()))


def test_an_estimator_stops_at_a_guess_too_and_warns_once_it_is_accepted():
    _, model, *_ = by_hand()
    with pytest.raises(FixableError, match="codes=True"):
        TrepanClassifier(model).fit(ROWS)
    with pytest.warns(TrepanWarning, match="unconfirmed"):
        TrepanClassifier(as_model(model, codes=True), **QUICK).fit(ROWS)


def test_more_rows_than_the_limit_are_refused_at_once():
    with pytest.raises(TableError, match="limit is 5,000,000"):
        explain(np.zeros((5_000_001, 1), np.int8), lambda rows: 1 / 0)
