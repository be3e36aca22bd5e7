"""What a model and its parts say is enough for a right tree, with no option set."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse
import skl2onnx
import skops.io
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.preprocessing import (
    LabelEncoder,
    OneHotEncoder,
    OrdinalEncoder,
    PolynomialFeatures,
    StandardScaler,
    TargetEncoder,
)
from xgboost import XGBClassifier

from tests.models.people import (
    QUICK,
    TEXT,
    N,
    agreement,
    as_file,
    assert_right,
    forest,
    people,
    pipeline,
    through_a_file,
)
from tests.models.samples import opened, upload
from trepan_core import Explanation, TrepanWarning, explain, load_model
from trepan_core.models import check_model

ROWS, Y = people()
NUMBERS = ROWS[["age", "income"]]
TABLE = ROWS.assign(y=Y)


def assert_speaks_of(result, rows, truth):
    """The tree, its SQL and its Python all take the user's own rows."""
    answers, tree = result.tree.predict(rows).tolist(), Explanation.from_json(result.to_json()).tree
    assert agreement(result, rows, truth) >= 0.97
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("people", database)
        assert [one for (one,) in database.execute(f"SELECT {tree.to_sql()} FROM people")] == answers
    exec(tree.to_python(), module := {})
    assert [module["predict"](row) for row in rows.to_dict("records")] == answers


class TestSpelling:
    @pytest.mark.parametrize(
        ("plans", "reading"),
        [
            (("?", "private", "state"), {}),
            (("?", "private", ""), {}),
            (("", "private", "?"), {}),
            ((" ?", " private", " state"), {}),
            (("?", "private", "state"), {"na_values": "?"}),
            (("None", "basic", "full"), {}),
            (("NA", "EU", "AS"), {}),
            (("NA", "EU", "AS"), {"keep_default_na": False}),
            (("04124", "80331", "01067"), {"dtype": {"plan": str}}),
            (("04124", "80331", "01067"), {}),
        ],
    )
    def test_a_model_that_lists_its_categories_settles_how_the_file_is_read(self, plans, reading):
        rows, y = people(plans)
        seen = pd.read_csv(as_file(rows), **reading)
        model = pipeline(seen, y)
        assert_speaks_of(
            assert_right(through_a_file(rows, y), model, model.predict(seen)), seen, model.predict(seen)
        )

    def test_the_tree_keeps_the_zeros_of_a_code(self):
        rows, y = people(("04124", "80331", "01067"))
        assert "plan is 04124" in explain(through_a_file(rows, y), pipeline(rows, y), **QUICK).to_text()

    def test_mixed_case_is_one_category_in_the_tree_and_in_a_test_table(self):
        model, mixed = (
            pipeline(ROWS, Y),
            ROWS.assign(plan=ROWS.plan.where(ROWS.index % 2 == 0, ROWS.plan.str.title())),
        )
        shouted, answers = ROWS.assign(plan=ROWS.plan.str.upper())[900:], model.predict(ROWS)
        result = explain(mixed.assign(y=Y)[:900], model, test=shouted, **QUICK)
        assert_speaks_of(result, mixed, answers)
        assert result.provenance.has_test_table
        assert agreement(result, shouted, answers[900:]) == pytest.approx(result.fidelity)


class TestOutputs:
    @pytest.mark.parametrize("words", [("decline", "approve"), (True, False)])
    def test_a_function_s_own_words_are_never_renamed_after_the_label(self, words):
        y = np.where(
            np.random.default_rng(1).random(N) < np.where(ROWS.income < 60, 0.3, 0.01), "bad", "good"
        )

        def policy(rows):
            return np.where(rows["income"] < 60, *words)

        assert_right(ROWS.assign(y=y), policy, policy(ROWS))

    @pytest.mark.parametrize("threshold", [0.1, 0.3, 0.8])
    @pytest.mark.parametrize("with_names", [True, False])
    def test_neither_a_cut_off_nor_class_weights_pass_for_scaling(self, threshold, with_names):
        y = (np.random.default_rng(1).random(N) < (ROWS.age - 18) / 300).astype(int)
        inputs = NUMBERS if with_names else NUMBERS.to_numpy()
        inner = HistGradientBoostingClassifier(max_depth=2, max_iter=30, class_weight="balanced").fit(
            inputs, y
        )
        model = FixedThresholdClassifier(FrozenEstimator(inner), threshold=threshold).fit(inputs, y)
        assert_right(NUMBERS.assign(y=y), model, model.predict(inputs))

    @pytest.mark.parametrize(
        "beside",
        [{"threshold": 0.15}, {"best_thr": np.float64(0.15)}, {"config": {"cut_off": 0.15, "f1": 0.7}}],
    )
    def test_a_saved_cut_off_is_applied_and_printed(self, beside):
        y = (ROWS.income + np.random.default_rng(1).normal(0, 15, N) > 72).astype(int)
        model = LogisticRegression().fit(NUMBERS, y)
        truth = (model.predict_proba(NUMBERS)[:, 1] >= 0.15) * 1
        assert "0.15" in assert_right(NUMBERS.assign(y=y), {"model": model, **beside}, truth).tree.target.note

    def test_class_names_in_an_onnx_file_name_its_codes(self):
        matrix, y = NUMBERS.to_numpy(np.float32), (ROWS.age > 50) * 1
        model = LogisticRegression().fit(matrix, y)
        graph = skl2onnx.to_onnx(model, matrix)
        graph.metadata_props.add(key="class_names", value=json.dumps(["young", "old"]))
        truth = np.array(["young", "old"])[model.predict(matrix)]
        result = assert_right(NUMBERS.assign(y=truth), opened(graph.SerializeToString()), truth)
        assert result.tree.classes == ("young", "old")

    def test_the_label_s_scaler_is_undone(self):
        price = 1_000 * ROWS.income + 50 * ROWS.age
        scaler = StandardScaler().fit(price.to_numpy()[:, None])
        model = LinearRegression().fit(NUMBERS, scaler.transform(price.to_numpy()[:, None]).ravel())
        check = check_model(NUMBERS.assign(price=price), {"model": model, "y_scaler": scaler})
        np.testing.assert_allclose(check.model.predict(NUMBERS), price)


class TestTables:
    def test_an_arrow_table_goes_by_its_names(self):
        model = forest(NUMBERS, ROWS.income > 55)
        table = pa.table(ROWS[["income", "age"]].assign(y=ROWS.income > 55))
        assert_right(table, model, model.predict(NUMBERS))

    @pytest.mark.parametrize("as_text", [None, "%Y-%m-%d", "%d/%m/%Y"])
    def test_a_function_gets_its_dates(self, as_text):
        opened_on = pd.Timestamp("2020-01-01") + pd.to_timedelta(
            np.random.default_rng(1).integers(0, 1_400, N), "D"
        )
        rows = ROWS.assign(opened=opened_on)

        def model(rows):
            return np.where(rows["opened"].dt.year >= 2022, "new", "old")

        table = rows.assign(y=model(rows), opened=opened_on.strftime(as_text) if as_text else opened_on)
        assert "2021-12-3" in assert_right(table, model, model(rows)).to_text()

    def test_the_plain_case_has_no_stop_and_says_its_assumption_once(self):
        model = forest(NUMBERS.to_numpy(), ROWS.age > 60)
        table = NUMBERS.assign(
            customer_id=range(N), opened="2021-03-04", y=np.where(ROWS.age > 60, "old", "new")
        )
        with pytest.warns(TrepanWarning, match="table's order"):
            result = explain(table, model, **QUICK)
        assert (result.is_confirmed, result.to_text().count("table's order")) == (True, 1)
        assert agreement(result, table, table.y) == 1


class TestParts:
    @pytest.mark.parametrize(
        "encoder",
        [
            OrdinalEncoder(categories=[["max", "basic", "plus"], ["Rome", "Lima", "Oslo", "Kyiv"]]),
            TargetEncoder(),
        ],
    )
    @pytest.mark.parametrize("encoder_has_names", [True, False])
    @pytest.mark.parametrize("model_has_names", [True, False])
    def test_an_encoder_of_some_columns(self, encoder, encoder_has_names, model_has_names):
        text = ROWS[TEXT] if encoder_has_names else ROWS[TEXT].to_numpy()
        coded = ROWS.assign(**dict(zip(TEXT, encoder.fit(text, Y).transform(text).T, strict=True)))
        coded = coded if model_has_names else coded.to_numpy()
        model = forest(coded, Y)
        assert_right(TABLE, [encoder, model], model.predict(coded))

    @pytest.mark.parametrize("as_maps", [True, False])
    def test_a_dict_of_label_encoders_and_a_scaler(self, as_maps):
        encoders = {name: LabelEncoder().fit(TABLE[name]) for name in (*TEXT, "y")}
        coded = ROWS.assign(**{name: encoders[name].transform(ROWS[name]) for name in TEXT})
        scaler = StandardScaler().fit(coded)
        model = forest(scaler.transform(coded), encoders["y"].transform(Y))
        truth = encoders["y"].inverse_transform(model.predict(scaler.transform(coded)))
        maps = {
            name: {one: code for code, one in enumerate(encoder.classes_)}
            for name, encoder in encoders.items()
        }
        assert_right(
            TABLE, {"model": model, "scaler": scaler, "encoders": maps if as_maps else encoders}, truth
        )

    def test_several_transformers_in_files_of_their_own_and_in_any_order(self):
        gappy = ROWS.assign(income=ROWS.income.mask(ROWS.index % 7 == 0))
        imputer, encoder = SimpleImputer().fit(gappy[["income"]]), OrdinalEncoder().fit(gappy[TEXT])
        made = gappy.assign(income=imputer.transform(gappy[["income"]]))
        made[TEXT] = encoder.transform(made[TEXT])
        squares = PolynomialFeatures(include_bias=False).fit(made)
        scaler = StandardScaler().fit(squares.transform(made))
        axes = PCA(9).fit(scaler.transform(squares.transform(made)))
        inputs = axes.transform(scaler.transform(squares.transform(made)))
        parts = {
            "a": axes,
            "b": LogisticRegression().fit(inputs, Y),
            "c": scaler,
            "d": imputer,
            "e": squares,
            "f": encoder,
        }
        with load_model(*(upload(skops.io.dumps(part), name) for name, part in parts.items())) as model:
            check = check_model(gappy.assign(y=Y), model)
            assert check.recipe.is_confirmed
            np.testing.assert_allclose(check.model.predict_proba(gappy), parts["b"].predict_proba(inputs))

    @pytest.mark.parametrize("scaler_has_names", [True, False])
    def test_a_scaler_of_some_columns_before_a_model_without_names(self, scaler_has_names):
        rows = NUMBERS.assign(children=ROWS.age % 4)
        y, some = (rows.age > 60) | (rows.children == 3), rows[["age", "income"]]
        some = some if scaler_has_names else some.to_numpy()
        scaler = StandardScaler().fit(some)
        inputs = np.c_[scaler.transform(some), rows.children]
        model = forest(inputs, y)
        assert_right(rows.assign(y=y), [scaler, model], model.predict(inputs))

    def test_a_scaler_that_was_saved_as_its_figures(self):
        scaler = StandardScaler().fit(NUMBERS)
        model = forest(scaler.transform(NUMBERS), ROWS.age > 60)
        figures = {"mean": scaler.mean_, "scale": scaler.scale_, "var": scaler.var_, "n_samples_seen": N}
        assert_right(NUMBERS.assign(y=ROWS.age > 60), {"model": model, "scaler": figures}, ROWS.age > 60)

    def test_the_label_s_encoder_is_not_used_for_an_input_with_the_same_words(self):
        rows, y = people(("yes", "no"))
        names, y = LabelEncoder().fit(["no", "yes"]), y.map({"risk": "yes", "fine": "no"})
        inputs = pd.get_dummies(rows)
        model = forest(inputs, names.transform(y))
        assert_right(rows.assign(y=y), [model, names], names.inverse_transform(model.predict(inputs)))

    @pytest.mark.parametrize("prefix", [None, ""])
    def test_one_hot_columns_are_read_from_their_names(self, prefix):
        rows, y = people(("?", "plus", "max"))
        inputs = pd.get_dummies(rows, prefix=prefix, prefix_sep="_" if prefix is None else "").drop(
            columns="income"
        )
        model = forest(inputs, y)
        assert_right(rows.assign(y=y), model, model.predict(inputs))


class TestBoosters:
    @pytest.mark.parametrize(
        "model",
        [
            LGBMClassifier(verbose=-1, n_estimators=20),
            HistGradientBoostingClassifier(max_iter=20),
            CalibratedClassifierCV(LGBMClassifier(verbose=-1, n_estimators=20), cv=2),
            CalibratedClassifierCV(XGBClassifier(enable_categorical=True, n_estimators=9), cv=2),
            CatBoostClassifier(20, cat_features=TEXT, verbose=0, allow_writing_files=False),
        ],
        ids=lambda model: type(model).__name__,
    )
    def test_ordered_and_plain_categories(self, model):
        plans = pd.CategoricalDtype(["basic", "plus", "max"], ordered=True)
        typed, y = ROWS.astype({"plan": plans, "city": "category"}), (Y == "risk") * 1
        assert_right(ROWS.assign(y=y), model.fit(typed, y), model.predict(typed))

    def test_xgboost_s_categories_beyond_ascii(self):
        rows, y = people(cities=("Łódź", "Kraków", "Gdańsk", "Poznań"))
        typed, y = rows.astype(dict.fromkeys(TEXT, "category")), (y == "risk") * 1
        model = XGBClassifier(enable_categorical=True, n_estimators=9).fit(typed, y)
        assert_right(rows.assign(y=y), opened(bytes(model.get_booster().save_raw())), model.predict(typed))

    @pytest.mark.parametrize("is_sparse", [True, False])
    def test_xgboost_shows_whether_it_was_trained_on_a_sparse_matrix(self, is_sparse):
        encoder, y = OneHotEncoder().fit(ROWS[TEXT]), (Y == "risk") * 1
        inputs = encoder.transform(ROWS[TEXT])
        inputs = scipy.sparse.csr_matrix(inputs) if is_sparse else inputs.toarray()
        model = XGBClassifier(n_estimators=9).fit(inputs, y)
        assert_right(ROWS[TEXT].assign(y=y), [encoder, model], model.predict(inputs))
