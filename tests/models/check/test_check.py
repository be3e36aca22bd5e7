import io

import numpy as np
import pandas as pd
import pytest
import torch
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from tests.models.samples import DATA, pipeline_for
from trepan_core import explain, read_table
from trepan_core.errors import FixableError, TableError
from trepan_core.models import check_model
from trepan_core.tables.roles import Role

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def said(check, level):
    return " ".join(finding.message for finding in check.findings if finding.level == level)


def fixes(check):
    return [
        dict(fix.options) for finding in check.findings if finding.level == "stop" for fix in finding.fixes
    ]


def answers(check):
    assert check.passed, said(check, "stop")
    return check.model.predict(check.rows[check.features]).tolist()


def network():
    return MLPClassifier((8,), solver="lbfgs", alpha=1, max_iter=60, random_state=0)


@pytest.fixture(scope="module")
def pipeline(heart):
    rows = heart.drop(columns="diagnosis")
    return pipeline_for(rows, LogisticRegression(), handle_unknown="ignore").fit(rows, heart.diagnosis)


class TestColumns:
    def test_a_complete_pipeline_passes_with_its_columns_in_any_order(self, heart, pipeline):
        check = check_model(heart.iloc[:, ::-1].assign(id=range(len(heart))), pipeline)
        assert (check.label, check.roles["id"], check.roles["sex"]) == ("diagnosis", "ignored", "category")
        assert {finding.level for finding in check.findings} == {"ok"}
        assert answers(check) == pipeline.predict(heart).tolist()
        assert f"{pipeline.score(heart, heart.diagnosis):.0%} of 297" in said(check, "ok")

    def test_missing_and_spare_columns_are_listed(self, heart, pipeline):
        rows = heart.rename(columns={"age": "years"}).assign(ward=7)
        check = check_model(rows, pipeline, "diagnosis")
        assert 'takes "age", which the table lacks; it does not take "years" and "ward"' in said(
            check, "stop"
        )

    def test_an_input_cannot_be_the_label(self, heart, pipeline):
        assert 'takes "sex" as an input' in said(check_model(heart, pipeline, "sex"), "stop")

    def test_an_unknown_label_is_an_error(self, heart, pipeline):
        with pytest.raises(TableError, match='no column "outcome"'):
            check_model(heart, pipeline, "outcome")

    def test_an_identifier_is_used_if_the_model_takes_it(self, birds):
        rows = birds.assign(id=range(len(birds)))
        check = check_model(rows, DecisionTreeClassifier().fit(rows[["id"]], rows.species))
        assert (check.features, check.roles["id"], check.label) == (["id"], "number", "species")

    def test_a_spare_column_is_not_taken_for_the_label_unless_it_follows_the_answers(self, points):
        rows = pd.DataFrame(points).add_prefix("c")
        model = DecisionTreeClassifier().fit(rows, (points[:, 0] > 0).astype(int))
        check = check_model(rows.assign(site=np.resize(["north", "south"], len(rows))), model)
        assert (check.label, set(answers(check))) == (None, {0, 1})

    def test_the_wrong_width_is_said(self, birds, bare_network):
        check = check_model(birds.drop(columns="body_mass_g"), bare_network, "species")
        assert "takes 4 columns, but the table has 3" in said(check, "stop")

    def test_duplicate_empty_and_chinese_names_match_those_that_pandas_gave_at_training(
        self, tmp_path, birds
    ):
        text = "长度,a,a,,种类\n" + birds.to_csv(header=False, index=False)
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        training = pd.read_csv(io.StringIO(text))
        model = DecisionTreeClassifier().fit(training.iloc[:, [3, 2, 1, 0]], training["种类"])
        assert answers(check_model(read_table(tmp_path / "t.csv"), model)) == birds.species.tolist()

    def test_numbers_stored_as_text_are_numbers(self, birds, sizes):
        model = DecisionTreeClassifier().fit(sizes, birds.species)
        assert answers(check_model(birds.astype(str), model)) == birds.species.tolist()

    def test_codes_that_the_model_encodes_are_categories(self, heart):
        model = make_pipeline(OneHotEncoder(), LogisticRegression()).fit(heart[["vessels"]], heart.diagnosis)
        assert check_model(heart, model).roles["vessels"] == Role.CATEGORY

    def test_spellings_are_matched_whatever_their_case(self, heart, pipeline):
        rows = heart.assign(thallium=heart.thallium.str.upper())
        rows.loc[:9, "sex"] = rows.sex.str.title()
        check = check_model(rows, pipeline)
        assert answers(check) == pipeline.predict(heart).tolist()
        assert check.rows.sex.tolist() == heart.sex.tolist()
        assert check.rows.thallium.tolist() == rows.thallium.tolist()
        assert check.prepare(heart).thallium.tolist() == rows.thallium.tolist()

    def test_a_category_that_the_model_never_saw_is_named(self, heart, pipeline):
        rows = heart.copy()
        rows.loc[3, "sex"] = "other"
        check = check_model(rows, pipeline)
        assert 'does not know "other" in the column "sex"' in said(check, "warning")
        assert answers(check) == pipeline.predict(rows).tolist()

    def test_a_rare_category_that_the_model_fails_on_stops_the_check_rather_than_the_growth(self):
        rows = pd.DataFrame({"colour": ["red", "blue"] * 20_000})
        model = make_pipeline(OneHotEncoder(), LogisticRegression()).fit(rows[:10], [0, 1] * 5)
        rows.loc[31_234, "colour"] = "green"
        assert "green" in said(check_model(rows, model), "stop")

    def test_a_function_of_arrays_gets_arrays(self, points):
        # A DataFrame would run too, but its std divides by n - 1.
        check = check_model(points, lambda rows: rows.std(axis=1) > 2.5)
        assert answers(check) == (points.std(axis=1) > 2.5).tolist()


class TestScaling:
    @pytest.mark.parametrize(
        ("scaler", "inputs"), [(StandardScaler, "standardised"), (MinMaxScaler, "min-max")]
    )
    @pytest.mark.parametrize(
        "classifier", [network(), LogisticRegression(), RandomForestClassifier(5, random_state=0)]
    )
    def test_a_model_without_its_scaler_is_stopped_and_the_first_fix_is_exact(
        self, birds, sizes, scaler, inputs, classifier
    ):
        scaled = scaler().fit_transform(sizes)
        check = check_model(birds, classifier.fit(scaled, birds.species))
        assert fixes(check)[0] == {"inputs": inputs}
        fixed = check_model(birds, check.model.with_options(inputs=inputs))
        assert answers(fixed) == classifier.predict(scaled).tolist()
        assert "only approximate" in said(fixed, "warning")

    def test_a_function_is_held_to_the_label_too(self, birds, bare_network):
        check = check_model(birds, lambda rows: bare_network.predict(np.asarray(rows)), "species")
        with pytest.raises(FixableError, match="inputs='standardised'"):
            check.raise_if_stopped()

    def test_without_a_label_a_bare_network_is_a_question(self, sizes, bare_network):
        assert fixes(check_model(sizes, bare_network)) == [
            {"inputs": how} for how in ("standardised", "min-max", "raw")
        ]

    def test_a_table_that_is_scaled_already_is_no_question(self, standardised, bare_network):
        assert answers(check_model(standardised, bare_network)) == bare_network.predict(standardised).tolist()

    def test_the_user_can_insist_but_is_warned(self, birds, bare_network):
        check = check_model(birds, bare_network, inputs="raw")
        assert check.passed
        assert "most likely trained on columns standardised" in said(check, "warning")

    def test_a_raw_model_of_a_rare_class_is_left_alone(self):
        random = np.random.default_rng(0)
        rows = pd.DataFrame(random.normal(-3, 2, size=(3000, 3))).add_prefix("c")
        rare = rows.c0 + random.normal(size=3000) * 3 > 3
        check = check_model(rows.assign(rare=rare), LogisticRegression().fit(rows, rare), "rare")
        assert check.passed

    def test_a_timid_raw_model_is_left_alone_though_a_shift_would_embolden_it(self):
        rows = pd.read_csv(DATA / "credit.csv")
        numbers = rows.select_dtypes("number")
        model = LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1).fit(numbers, rows.Status)
        assert check_model(rows, model, "Status").passed

    def test_a_balanced_model_of_a_rare_class_is_stopped_though_raw_inputs_look_accurate(self):
        random = np.random.default_rng(0)
        inputs = random.normal(size=(2000, 3))
        rare = inputs[:, 0] + random.normal(size=2000) > 2.5
        model = LogisticRegression(class_weight="balanced").fit(inputs, rare)
        rows = pd.DataFrame(10 * inputs - 100).add_prefix("c").assign(rare=rare)
        assert fixes(check_model(rows, model, "rare"))[0] == {"inputs": "standardised"}

    def test_a_network_that_no_scaling_helps_is_a_question(self, birds):
        torch.manual_seed(0)
        shuffled = birds.assign(species=np.random.default_rng(0).permutation(birds.species))
        check = check_model(shuffled, torch.nn.Linear(4, 3), "species")
        assert {fix["inputs"] for fix in fixes(check)} == {"raw", "standardised", "min-max"}


def dummies(rows, **options):
    return StandardScaler().fit_transform(pd.get_dummies(rows, **options))


def transformed(rows, **options):
    text = list(rows.select_dtypes("str"))
    encoder = make_column_transformer((OneHotEncoder(**options), text), remainder=StandardScaler())
    return encoder.fit_transform(rows)


class TestOneHot:
    @pytest.mark.parametrize(
        "encode",
        [
            dummies,
            transformed,
            lambda rows: dummies(rows, drop_first=True),
            lambda rows: transformed(rows, drop="if_binary"),
        ],
    )
    def test_one_click_feeds_a_bare_network_exactly_as_in_training(self, heart, encode):
        inputs = encode(heart.drop(columns="diagnosis"))
        model = network().fit(inputs, heart.diagnosis == "healthy")
        fix = fixes(check_model(heart, model))[0]
        assert fix == {"one_hot": True, "inputs": "standardised"}
        check = check_model(heart, model, **fix)
        np.testing.assert_allclose(
            check.model.predict_proba(heart[check.features]), model.predict_proba(inputs), atol=1e-9
        )
        assert check.model.decoder.names == ("disease", "healthy")

    def test_named_dummies_are_built_by_name_even_for_categories_that_the_table_lacks(self, heart):
        inputs = pd.get_dummies(
            heart.drop(columns="diagnosis"), columns=[*heart.select_dtypes("str").columns[:-1], "vessels"]
        ).iloc[:, ::-1]
        model = RandomForestClassifier(5, random_state=0).fit(inputs, heart.diagnosis)
        some = heart.chest_pain != "asymptomatic"
        check = check_model(heart[some], model)
        assert answers(check) == model.predict(inputs[some]).tolist()
        assert check.roles["vessels"] == Role.CATEGORY

    def test_codes_marked_as_categories_are_spread_too(self, heart):
        rows = heart[["age", "vessels", "diagnosis"]]
        inputs = pd.get_dummies(rows.iloc[:, :2], columns=["vessels"]).to_numpy(float)
        model = DecisionTreeClassifier().fit(inputs, rows.diagnosis)
        check = check_model(rows, model, roles={"vessels": Role.CATEGORY}, one_hot=True)
        assert answers(check) == model.predict(inputs).tolist()

    def test_true_and_false_may_have_a_column_each(self, heart):
        rows = heart[["age", "thallium"]].assign(male=heart.sex == "male")
        inputs = np.c_[rows.age, OneHotEncoder(sparse_output=False).fit_transform(rows[["thallium", "male"]])]
        model = DecisionTreeClassifier().fit(inputs, heart.diagnosis)
        check = check_model(rows.assign(diagnosis=heart.diagnosis), model, one_hot=True)
        assert answers(check) == model.predict(inputs).tolist()

    def test_without_a_label_the_layout_is_said_to_be_a_guess(self, heart):
        rows = heart.drop(columns="diagnosis")
        check = check_model(
            rows, network().fit(dummies(rows), heart.diagnosis), one_hot=True, inputs="standardised"
        )
        assert "unconfirmed" in said(check, "warning")
        assert check.recipe.inputs.source == "guessed"


class TestCodes:
    @pytest.mark.parametrize(
        "code",
        [
            lambda cells: cells.astype("category").cat.codes,
            lambda cells: cells.factorize()[0],
            LabelEncoder().fit_transform,
        ],
    )
    @pytest.mark.parametrize("with_names", [True, False])
    def test_text_is_coded_as_in_training_only_on_request(self, penguins, code, with_names):
        rows = penguins.dropna(subset="body_mass_g")[["island", "sex", "body_mass_g", "species"]]
        inputs = rows.iloc[:, :3].assign(island=code(rows.island), sex=code(rows.sex))
        inputs = inputs if with_names else inputs.to_numpy()
        model = DecisionTreeClassifier().fit(inputs, rows.species)
        assert fixes(check_model(rows, model)) == [{"codes": True}]
        check = check_model(rows, model, codes=True)
        assert answers(check) == model.predict(inputs).tolist()
        assert "does not say that those were its codes" in said(check, "warning")

    def test_codes_are_scaled_with_the_numbers(self, heart):
        rows = heart.drop(columns="diagnosis")
        coded = rows.assign(
            **{name: LabelEncoder().fit_transform(rows[name]) for name in rows.select_dtypes("str")}
        )
        inputs = StandardScaler().fit_transform(coded)
        model = network().fit(inputs, heart.diagnosis)
        assert fixes(check_model(heart, model, codes=True))[0] == {"inputs": "standardised"}
        check = check_model(heart, model, codes=True, inputs="standardised")
        np.testing.assert_allclose(check.model.predict_proba(rows), model.predict_proba(inputs), atol=1e-9)

    def test_a_model_that_only_fails_on_text_is_offered_codes_too(self, heart):
        rows = heart[["age", "thallium", "diagnosis"]]
        inputs = rows.iloc[:, :2].assign(thallium=LabelEncoder().fit_transform(rows.thallium))
        model = make_pipeline(SimpleImputer(), LogisticRegression()).fit(inputs, rows.diagnosis)
        assert fixes(check_model(rows, model)) == [{"codes": True}]
        assert answers(check_model(rows, model, codes=True)) == model.predict(inputs).tolist()


class TestGaps:
    @pytest.fixture
    def gappy(self, birds):
        return birds.assign(body_mass_g=birds.body_mass_g.mask(birds.index % 10 == 0))

    @pytest.fixture
    def model(self, birds, sizes):
        return make_pipeline(StandardScaler(), LogisticRegression()).fit(sizes, birds.species)

    def test_each_usual_treatment_is_offered(self, gappy, model):
        assert [fix["gaps"] for fix in fixes(check_model(gappy, model))] == ["drop", "median", "mean", "zero"]

    @pytest.mark.parametrize("gaps", ["median", "mean", "zero"])
    def test_gaps_are_filled_for_the_model_and_stay_gaps_for_the_tree(self, gappy, model, gaps):
        rows = gappy.drop(columns="species")
        filled = rows.fillna(0 if gaps == "zero" else getattr(rows, gaps)())
        check = check_model(gappy, model, gaps=gaps)
        np.testing.assert_allclose(check.model.predict_proba(rows), model.predict_proba(filled))
        assert check.rows.body_mass_g.isna().sum() == 35
        assert '35 of 342 rows have an empty cell, in "body_mass_g"' in said(check, "warning")

    def test_dropped_rows_leave_the_test_table_too_and_the_reader_is_told(self, gappy, model):
        result = explain(gappy[100:], model, test=gappy[:100], gaps="drop", max_nodes=3)
        assert (result.provenance.n_growth_rows, result.held_out.fidelity.count) == (242 - 25, 90)
        assert "left out" in result.provenance.warnings[0]

    def test_a_column_that_the_model_fills_itself_is_not_blamed(self, gappy, birds, sizes):
        filler = make_column_transformer((SimpleImputer(), ["bill_length_mm"]), remainder="passthrough")
        model = make_pipeline(filler, LogisticRegression()).fit(sizes, birds.species)
        rows = gappy.assign(bill_length_mm=gappy.bill_length_mm.mask(gappy.index == 5))
        assert 'some in "body_mass_g".' in said(check_model(rows, model), "stop")

    def test_dropping_every_row_is_a_stop(self, gappy, model):
        assert "none would be left" in said(check_model(gappy[::10], model, gaps="drop"), "stop")


class TestClasses:
    @pytest.mark.parametrize("names", [("a", "b", "c"), (1, 2, 3), (0.5, 1.5, 2.5)])
    @pytest.mark.parametrize("labels_only", [False, True])
    def test_codes_are_named_from_the_label_column(self, points, names, labels_only):
        expected = np.array(names)[points[:, :3].argmax(axis=1)]
        rows = pd.DataFrame(points[:, :3]).add_prefix("c").assign(y=expected)
        model = (lambda x: np.asarray(x).argmax(axis=1)) if labels_only else np.asarray
        assert answers(check_model(rows, model, "y")) == expected.tolist()

    def test_another_class_order_is_stopped_and_offered(self, birds, sizes):
        codes, order = birds.species.factorize()
        model = DecisionTreeClassifier().fit(sizes, codes)
        assert fixes(check_model(birds, model))[0] == {"class_names": ["Adelie", "Gentoo", "Chinstrap"]}
        assert answers(check_model(birds, model, class_names=order)) == birds.species.tolist()

    def test_classes_are_spelt_as_the_label_column_spells_them(self, birds, sizes):
        model = DecisionTreeClassifier().fit(sizes, birds.species.str.upper())
        assert answers(check_model(birds, model)) == birds.species.tolist()

    def test_a_labels_only_model_that_skips_a_class_keeps_the_others_names(self, birds):
        check = check_model(birds, lambda rows: 2 * (rows.flipper_length_mm > 206), "species")
        assert answers(check) == np.where(birds.flipper_length_mm > 206, "Gentoo", "Adelie").tolist()

    def test_a_two_class_function_does_not_borrow_the_names_of_three(self, birds):
        check = check_model(birds, lambda rows: 1 * (rows.flipper_length_mm > 206), "species")
        assert set(answers(check)) == {0, 1}

    def test_a_table_that_lacks_a_class_does_not_shift_the_names(self, birds, sizes):
        model = DecisionTreeClassifier().fit(sizes, np.unique(birds.species, return_inverse=True)[1])
        check = check_model(birds[birds.species != "Adelie"], model, "species")
        assert set(answers(check)) == {1, 2}
        assert "give the class names" in said(check, "warning")


class TestAnswers:
    def test_one_class_for_every_row_and_no_better_than_chance_are_said(self, birds):
        warnings = said(check_model(birds, lambda rows: ["Adelie"] * len(rows), "species"), "warning")
        assert 'answers "Adelie" for every row' in warnings
        assert "no better than chance" in warnings

    def test_a_rare_class_is_not_mistaken_for_none(self):
        rows = pd.DataFrame({"x": np.arange(40_000) + 0.5})
        assert "every row" not in said(check_model(rows, lambda x: x.x == 7.5), "warning")

    @pytest.mark.parametrize(
        "model",
        [
            lambda rows: torch.nn.functional.dropout(torch.tensor(np.asarray(rows)), training=True),
            lambda rows: np.asarray(rows)[:, 0] > np.asarray(rows)[:, 0].mean(),
        ],
    )
    def test_answers_that_change_or_depend_on_other_rows_are_said(self, points, model):
        assert "Asked twice" in said(check_model(points, model), "warning")

    def test_nan_is_a_stop(self, points):
        assert "returned NaN" in said(check_model(points, lambda rows: rows * np.nan), "stop")

    @pytest.mark.parametrize("model", [torch.nn.Linear(2, 2), LogisticRegression().fit(np.eye(2), [0, 1])])
    def test_one_missing_value_in_a_large_table_is_found(self, model):
        rows = pd.DataFrame(np.random.default_rng(0).normal(size=(50_000, 2)), columns=["a", "b"])
        rows.loc[31_234, "b"] = np.nan
        assert 'cannot take missing values, and the table has some in "b"' in said(
            check_model(rows, model), "stop"
        )
