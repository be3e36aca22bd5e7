import numpy as np
import pandas as pd
import pytest
import torch
from onnx import TensorProto, helper
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.svm import SVC

from tests.models.samples import (
    assert_answers_as,
    assert_answers_as_network,
    opened,
    pipeline_for,
    small_network,
    upload,
)
from trepan_core.errors import ModelError
from trepan_core.models import check_model, load_model

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """As torch exports by default: for one row at a time, with the weights in a second file."""
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(4, 300), torch.nn.ReLU(), torch.nn.Linear(300, 3)).eval()
    path = tmp_path_factory.mktemp("onnx") / "net.onnx"
    torch.onnx.export(network, (torch.zeros(1, 4),), path, verbose=False)
    return network, path, path.with_name("net.onnx.data")


def test_torchs_two_files_load_in_either_order_and_as_uploads(exported, points):
    network, graph, weights = exported
    assert_answers_as_network(load_model(graph, weights), network, points)
    uploads = [upload(path.read_bytes(), path.name) for path in (weights, graph)]
    assert_answers_as_network(load_model(*uploads), network, points)


def test_weights_are_never_taken_from_disk(exported, monkeypatch):
    monkeypatch.chdir(exported[1].parent)
    with pytest.raises(ModelError, match=r"second file, net\.onnx\.data"):
        load_model("net.onnx")


@pytest.mark.parametrize("absolute", [False, True])
def test_weights_outside_the_upload_are_refused_even_in_a_constant_node(tmp_path, absolute):
    (tmp_path / "other.bin").write_bytes(bytes(16))
    tensor = TensorProto(name="w", dims=[4], data_type=TensorProto.FLOAT, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(
        key="location", value=str(tmp_path / "other.bin") if absolute else "../other.bin"
    )
    graph = helper.make_graph([helper.make_node("Constant", [], ["y"], value=tensor)], "g", [], [])
    (tmp_path / "upload").mkdir()
    (tmp_path / "upload" / "m.onnx").write_bytes(helper.make_model(graph).SerializeToString())
    with pytest.raises(ModelError, match="outside the files given"):
        load_model(tmp_path / "upload" / "m.onnx")


def test_cut_weights_are_refused(exported):
    _, graph, weights = exported
    with pytest.raises(ModelError, match="cut short"):
        load_model(graph, upload(weights.read_bytes()[:-8], weights.name))


class Reshaping(torch.nn.Module):
    """Bakes its batch size into the graph."""

    def __init__(self, size):
        super().__init__()
        self.network, self.size = small_network(), size

    def forward(self, x):
        return self.network(x.reshape(self.size, 4))


@pytest.mark.parametrize("size", [1, 7])
def test_a_batch_size_baked_into_the_graph_is_kept_to(tmp_path, points, size):
    module = Reshaping(size)
    torch.onnx.export(module, (torch.zeros(size, 2, 2),), tmp_path / "m.onnx", dynamo=False)
    assert_answers_as_network(load_model(tmp_path / "m.onnx"), module.network, points)


def test_a_missing_value_is_not_swallowed_by_a_network_without_an_imputer(exported, points):
    points[5, 2] = np.nan
    with pytest.raises(ModelError, match='cannot take missing values, and the table has some in "x2"'):
        load_model(*exported[1:]).predict(points)


@pytest.mark.parametrize("zipmap", [True, False])
@pytest.mark.parametrize(
    "classifier",
    [LogisticRegression(), MLPClassifier(8, max_iter=30), RandomForestClassifier(5, random_state=0)],
)
def test_a_converted_pipeline_with_one_input_a_column_answers_as_the_original(heart, classifier, zipmap):
    rows = heart.drop(columns="diagnosis").rename(columns={"resting_bp": "resting bp (mm)", "age": "年齢"})
    rows = rows.astype(dict.fromkeys(rows.select_dtypes("number"), np.float32))
    pipeline = pipeline_for(rows, classifier).fit(rows, heart.diagnosis)
    text_as_objects = rows.astype(dict.fromkeys(rows.select_dtypes("str"), object))
    content = to_onnx(
        pipeline, text_as_objects, options={id(classifier): {"zipmap": zipmap}}
    ).SerializeToString()
    model = load_model(upload(content))
    assert_answers_as(model, pipeline, rows.iloc[:, ::-1])
    assert model.signature.categories["st_slope"] == ["down", "flat", "up"]


def test_missing_text_is_the_category_that_the_converter_made_of_it(penguins):
    rows = penguins[["island", "sex", "bill_depth_mm"]].astype({"island": object, "sex": object})
    pipeline = pipeline_for(rows, LogisticRegression()).fit(rows, penguins.species)
    model = opened(to_onnx(pipeline, rows.astype({"bill_depth_mm": np.float32})).SerializeToString())
    assert_answers_as(model, pipeline, rows)


@pytest.mark.parametrize("encoder", [OneHotEncoder(drop="first"), OrdinalEncoder()])
def test_categories_are_found_behind_an_imputer(penguins, encoder):
    rows = penguins[["island", "sex"]]
    filled = rows.fillna("").astype(object)
    imputer = SimpleImputer(strategy="most_frequent", missing_values="")
    columns = make_column_transformer((make_pipeline(imputer, encoder), ["sex", "island"]))
    pipeline = make_pipeline(columns, LogisticRegression()).fit(filled, penguins.species)
    model = opened(to_onnx(pipeline, filled).SerializeToString())
    shouted = rows.assign(sex=rows.sex.str.upper())
    np.testing.assert_allclose(model.predict_proba(shouted), pipeline.predict_proba(filled), atol=1e-5)


def test_an_svm_answers_with_its_own_labels_and_no_invented_probabilities(points):
    svm = SVC().fit(points, points[:, :3].argmax(axis=1) + 1)
    model = opened(to_onnx(svm, points.astype(np.float32)).SerializeToString())
    np.testing.assert_array_equal(model.predict(points), svm.predict(points))
    with pytest.raises(ModelError, match="no probabilities"):
        model.predict_proba(points)


def test_boolean_classes_come_back_as_the_label_column_spells_them(points):
    rows = pd.DataFrame(points).add_prefix("c").assign(sick=points[:, 0] > 0)
    classifier = LogisticRegression().fit(points, rows.sick.astype(int))
    check = check_model(rows, opened(to_onnx(classifier, points.astype(np.float32)).SerializeToString()))
    assert (
        check.model.predict(rows[check.features]).tolist() == classifier.predict(points).astype(bool).tolist()
    )
    assert check.model.predict(rows[check.features]).dtype == bool


def test_of_two_outputs_only_a_telling_name_is_taken(points):
    def model(second):
        nodes = [helper.make_node("Neg", ["x"], ["hidden"]), helper.make_node("Identity", ["x"], [second])]
        x, *outputs = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, 4])
            for name in ("x", "hidden", second)
        )
        graph = helper.make_graph(nodes, "g", [x], outputs)
        return helper.make_model_gen_version(
            graph, opset_imports=[helper.make_opsetid("", 17)]
        ).SerializeToString()

    np.testing.assert_array_equal(opened(model("logits")).predict(points), points.argmax(axis=1))
    with pytest.raises(ModelError, match='"hidden" and "other"'):
        opened(model("other"))
