"""Checkpoints, small files of data, and MLflow's folders."""

import json
import pickle
import shutil

import numpy as np
import onnx
import pandas as pd
import pytest
import torch
from sklearn.linear_model import LogisticRegression

from tests.models.samples import assert_answers_as_network, small_network, upload, written
from trepan_core import limits
from trepan_core.errors import FixableError, ModelError
from trepan_core.models import load_model
from trepan_core.models.formats import FORMATS, File, open_files, recognise
from trepan_core.models.libraries import imported
from trepan_core.models.options import ModelOptions

pytestmark = pytest.mark.filterwarnings("ignore")


def read(content):
    [found] = recognise({"part": content}, trust=False).values()
    assert found in FORMATS
    return imported(f"trepan_core.models.formats.{found.reader}")(
        File("part", content, {}, []), ModelOptions()
    )


def test_a_checkpoint_passes_on_all_but_the_state_of_training_and_needs_no_trust():
    network, matrix = small_network(), np.arange(6.0).reshape(2, 3).T
    saved = {
        "best": network.state_dict(),
        "opt": torch.optim.Adam(network.parameters()).state_dict(),
        "amp": {"scale": 1024.0, "growth_factor": 2.0},
        "scaler": {"mean": torch.ones(4), "scale": matrix},
        "config": {"best_thr": np.float32(0.25), "bias": torch.tensor(2.0)},
        "classes": np.array(["no", "yes"], object),
    }
    parts = read(written(torch.save, saved))
    assert parts.keys() == {"best", "scaler", "config", "classes"}
    assert parts["best"].signature.width == 4
    assert parts["config"] == {"best_thr": 0.25, "bias": 2.0}
    assert parts["classes"].tolist() == ["no", "yes"]
    assert isinstance(parts["scaler"]["mean"], np.ndarray)
    np.testing.assert_array_equal(parts["scaler"]["scale"], matrix)


def test_json_and_numpy_files_are_parts():
    assert read(b'{"base_learner": 0.3}') == {"base_learner": 0.3}
    assert read(b'["a", "b"]') == ["a", "b"]
    assert read(written(lambda cells, file: np.savez(file, mean=cells), [1, 2]))["mean"].tolist() == [1, 2]
    with pytest.raises(FixableError, match="pickled objects"):
        read(written(lambda cells, file: np.save(file, cells), np.array(["a"], object)))


@pytest.fixture
def fitted(points):
    return LogisticRegression().fit(points, points[:, 0] > 0)


def folder_of(tmp_path, model, flavour="sklearn", path="model.pkl"):
    (folder := tmp_path / "model").mkdir()
    inputs = json.dumps([{"type": "double", "name": name} for name in "abcd"])
    (folder / "MLmodel").write_text(
        f"flavors:\n  {flavour}:\n    pickled_model: {path}\nsignature:\n  inputs: '{inputs}'\n"
    )
    (folder / "model.pkl").write_bytes(pickle.dumps(model))
    (folder / "requirements.txt").write_text("scikit-learn")
    return folder


@pytest.mark.parametrize("inside", [".", "model", None])
def test_an_mlflow_model_needs_trust_and_gets_its_names(tmp_path, points, fitted, inside):
    folder = folder_of(tmp_path, fitted)
    root = folder if inside == "." else tmp_path
    paths = (
        [tmp_path / shutil.make_archive(tmp_path / "m", "zip", root, inside)] if inside else folder.iterdir()
    )
    files = {path.name: path.read_bytes() for path in paths}
    with pytest.raises(FixableError, match=r"model\.pkl is a pickle"):
        recognise(files, trust=False)
    predictor = open_files(files, ModelOptions(trust=True))
    assert predictor.signature.names == list("abcd")
    answers = predictor.run(pd.DataFrame(points, columns=list("abcd"))).values
    np.testing.assert_allclose(answers, fitted.predict_proba(points))


def test_an_mlflow_onnx_model_finds_its_weights_under_any_name(tmp_path, points):
    network = small_network()
    torch.onnx.export(network, (torch.zeros(1, 4),), path := tmp_path / "model.onnx", dynamo=False)
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="7f3c.data", size_threshold=0)
    (tmp_path / "MLmodel").write_text("flavors:\n  onnx:\n    data: model.onnx\n")
    with load_model(tmp_path) as model:
        assert_answers_as_network(model, network, points)


def test_an_mlflow_folder_loads_by_its_path(tmp_path, fitted):
    with load_model(folder_of(tmp_path, fitted), trust=True) as model:
        assert model.signature.names == list("abcd")


@pytest.mark.parametrize(
    ("flavour", "path", "message"),
    [
        ("python_function", "model.pkl", "pyfunc.load_model"),
        ("sklearn", "../other.pkl", "outside its folder"),
        ("sklearn", "link.pkl", "link to a file outside"),
        ("sklearn", "absent.pkl", "not there"),
    ],
)
def test_an_mlflow_folder_without_a_model_of_its_own_is_refused(tmp_path, fitted, flavour, path, message):
    folder = folder_of(tmp_path, fitted, flavour, path)
    (tmp_path / "other.pkl").write_bytes(pickle.dumps(fitted))
    (folder / "link.pkl").symlink_to(tmp_path / "other.pkl")
    with pytest.raises(ModelError, match=message):
        load_model(folder, trust=True)


def test_a_zipped_model_is_held_to_the_size_limit(tmp_path, monkeypatch):
    archive = tmp_path / shutil.make_archive(tmp_path / "m", "zip", folder_of(tmp_path, bytes(50_000)))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10_000)
    with pytest.raises(ModelError, match=r'model\.pkl" is larger than the limit'):
        load_model(upload(archive.read_bytes()), trust=True)
