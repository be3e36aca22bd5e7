"""Models that were saved in parts. The right answers come from applying the parts by hand."""

import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
import skl2onnx
import skops.io
import torch
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, MinMaxScaler, OneHotEncoder, RobustScaler, StandardScaler
from xgboost import XGBClassifier

from tests.models.samples import assert_same_answers, small_network, softmax_of, upload, written
from trepan_core import explain, load_model
from trepan_core.errors import FixableError, ModelError
from trepan_core.models import Model, as_model, check_model
from trepan_core.models.formats import open_files
from trepan_core.models.options import ModelOptions


def opened(files, **options):
    options = ModelOptions(trust=True, **options)
    return Model(open_files(files, options), options)


def pickled(thing):
    return written(joblib.dump, thing)


def test_weights_with_their_scaler_and_label_encoder_leave_only_the_network_to_guess(birds, sizes):
    network, names = small_network(), LabelEncoder().fit(birds.species)
    scaler = RobustScaler().fit(sizes[:100])
    files = [
        upload(written(torch.save, network.state_dict()), "net.pt"),
        upload(skops.io.dumps(scaler), "scaler.skops"),
        upload(skops.io.dumps(names), "names.skops"),
    ]
    expected = softmax_of(network, scaler.transform(sizes))
    with load_model(*files, activation="tanh") as model:
        check = check_model(sizes.iloc[:, ::-1], model)
        assert check.recipe.guesses == ["activation: tanh"]
        assert_same_answers(check.model, sizes, names.inverse_transform(expected.argmax(axis=1)), expected)
        assert list(model.files) == ["net.pt", "scaler.skops", "names.skops"]


def test_a_pickled_scaler_needs_trust_though_its_model_does_not(sizes):
    network = upload(written(torch.save, small_network()), "net.pt")
    with pytest.raises(FixableError, match=r"^scaler\.pkl is a pickle"):
        load_model(network, upload(pickled(StandardScaler().fit(sizes)), "scaler.pkl"))


def test_a_checkpoint_may_hold_its_scaler_and_names(sizes):
    network, scaler = small_network(), StandardScaler().fit(sizes.to_numpy())
    checkpoint = {
        "model_state_dict": network.state_dict(),
        "optimizer": torch.optim.Adam(network.parameters()).state_dict(),
        "criterion": torch.nn.CrossEntropyLoss(),
        "epoch": 7,
        "scaler": scaler,
        "feature_names": list(sizes),
        "classes": ["c", "a", "b"],
    }
    model = opened({"net.pt": written(torch.save, checkpoint)}, activation="tanh")
    expected = softmax_of(network, scaler.transform(sizes.to_numpy()))
    assert_same_answers(
        model, sizes.iloc[:, ::-1], np.array(["c", "a", "b"])[expected.argmax(axis=1)], expected
    )
    assert not model.signature.notes


def test_a_scaler_of_some_columns_changes_those_in_place(heart):
    inputs = pd.get_dummies(heart.drop(columns="diagnosis"))
    scaler = MinMaxScaler().fit(inputs[["cholesterol", "age"]])
    inputs[["cholesterol", "age"]] = scaler.transform(inputs[["cholesterol", "age"]])
    classifier = LogisticRegression(max_iter=2_000).fit(inputs, heart.diagnosis)
    bundle = pickled({"model": classifier, "scaler": scaler, "accuracy": 0.9})
    check = check_model(heart, opened({"all.pkl": bundle}, one_hot=True))
    assert {finding.level for finding in check.findings} == {"ok"}
    assert_same_answers(check.model, heart, classifier.predict(inputs), classifier.predict_proba(inputs))


@pytest.mark.parametrize("kind", ["xgboost", "onnx", "python"])
def test_a_sparse_encoder_feeds_a_model_of_any_library(heart, kind, tmp_path):
    rows, names = heart.drop(columns="diagnosis"), LabelEncoder().fit(heart.diagnosis)
    text = list(rows.select_dtypes("str"))
    encoder = make_column_transformer((OneHotEncoder(), text), remainder=StandardScaler(), sparse_threshold=1)
    inputs = encoder.fit_transform(rows)
    classifier = XGBClassifier(n_estimators=5, n_jobs=1) if kind == "xgboost" else LogisticRegression()
    classifier.fit(inputs, names.transform(heart.diagnosis))
    if kind == "python":
        model = as_model([encoder, classifier, names])
    else:
        content = (
            bytes(classifier.get_booster().save_raw("json"))
            if kind == "xgboost"
            else skl2onnx.to_onnx(classifier, inputs.toarray().astype("float32")).SerializeToString()
        )
        model = opened({"model": content, "encoder": pickled(encoder), "names": pickled(names)})
    expected = names.inverse_transform(classifier.predict(inputs))
    assert_same_answers(model, rows, expected, classifier.predict_proba(inputs))


def test_named_inputs_get_their_own_columns_whatever_the_scaler_s_order(birds, sizes):
    scaler = make_column_transformer((StandardScaler(), list(sizes)[::-1]), verbose_feature_names_out=False)
    inputs = scaler.set_output(transform="pandas").fit_transform(sizes)[list(sizes)]
    classifier = LogisticRegression().fit(inputs, birds.species)
    model = pickle.loads(pickle.dumps(as_model([scaler, classifier])))
    assert_same_answers(model, sizes, classifier.predict(inputs), classifier.predict_proba(inputs))


def test_the_encoder_of_an_input_does_not_name_the_classes(heart):
    sexes = LabelEncoder().fit(heart.sex)
    inputs = heart[["age", "sex"]].assign(sex=sexes.transform(heart.sex))
    classifier = LogisticRegression().fit(inputs, (heart.diagnosis == "disease").astype(int))
    check = check_model(heart[["age", "sex"]], [classifier, sexes], codes=True)
    assert check.model.predict(heart).tolist() == classifier.predict(inputs).tolist()


def test_a_part_that_would_change_the_answers_but_cannot_be_applied_is_named(birds, sizes):
    bundle = {"model": LogisticRegression().fit(sizes / 100, birds.species), "threshold": 0.3, "f1": 0.9}
    with pytest.raises(FixableError, match='"threshold" came with the model, but cannot be applied'):
        explain(birds, bundle)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ("scaler", "no model in"),
        ("bare whole", "are each a model"),
        ("scaler narrow bare", "only guess"),
        ("scaler whole", "would do it twice"),
    ],
)
def test_parts_that_leave_a_doubt_are_refused(birds, sizes, standardised, parts, message):
    kit = {
        "scaler": StandardScaler().fit(sizes),
        "narrow": StandardScaler().fit(sizes.iloc[:, :2]),
        "bare": LogisticRegression().fit(standardised, birds.species),
        "whole": make_pipeline(StandardScaler(), LogisticRegression()).fit(sizes, birds.species),
    }
    with pytest.raises(ModelError, match=message):
        explain(birds, opened({name: pickled(kit[name]) for name in parts.split()}))
