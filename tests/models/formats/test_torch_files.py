from collections import OrderedDict

import numpy as np
import pytest
import safetensors.torch
import torch
from torch import nn

from tests.models.samples import assert_answers_as_network, opened, small_network, upload, written
from trepan_core.errors import FixableError, ModelError
from trepan_core.models import load_model
from trepan_core.models.formats import open_files
from trepan_core.models.options import MODEL_OPTIONS, ModelOptions

pytestmark = pytest.mark.filterwarnings("ignore")

SAVERS = {
    "state_dict": lambda network: written(torch.save, network.state_dict()),
    "checkpoint": lambda network: written(torch.save, {"epoch": 3, "model_state_dict": network.state_dict()}),
    "safetensors": lambda network: safetensors.torch.save(network.state_dict()),
}


class Custom(nn.Module):
    def __init__(self):
        super().__init__()
        self.last, self.first = nn.Linear(8, 3), nn.Linear(4, 8)

    def forward(self, x):
        return self.last(self.first(x).relu())


def named(**layers):
    return nn.Sequential(OrderedDict(layers))


def with_statistics(network):
    network.train()(5 * torch.randn(50, 4) + 2)
    return network.eval()


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize(
    "build",
    [
        Custom,
        # Twelve layers of one width: as text, 10 sorts before 2.
        lambda: nn.Sequential(
            *(one for _ in range(6) for one in (nn.Linear(4, 4), nn.ReLU())), nn.Linear(4, 3)
        ),
        lambda: nn.Sequential(
            nn.BatchNorm1d(4), nn.Linear(4, 4), nn.BatchNorm1d(4), nn.ReLU(), nn.Linear(4, 3)
        ),
        lambda: nn.Sequential(
            nn.Linear(4, 8, bias=False), nn.ReLU(), nn.BatchNorm1d(8), nn.Dropout(), nn.Linear(8, 3)
        ),
        lambda: named(
            fc1=nn.Linear(4, 8),
            bn1=nn.BatchNorm1d(8),
            a=nn.ReLU(),
            fc2=nn.Linear(8, 8),
            bn2=nn.BatchNorm1d(8),
            b=nn.ReLU(),
            classifier=nn.Linear(8, 3),
        ),
    ],
)
def test_a_stack_is_rebuilt_from_its_weights(points, saver, build):
    network = with_statistics(build())
    assert_answers_as_network(opened(SAVERS[saver](network), activation="relu"), network, points)


def rebuilt(network, saver="state_dict"):
    return open_files({"net": SAVERS[saver](network)}, ModelOptions())


class Residual(nn.Module):
    def __init__(self, join):
        super().__init__()
        self.first, self.join = nn.Linear(4, 32), join
        self.block = named(fc1=nn.Linear(32, 8), act=nn.ReLU(), fc2=nn.Linear(8, 32))
        self.out = nn.Linear(32, 3)

    def forward(self, x):
        x = self.first(x).relu()
        return self.out(self.join(x, self.block(x)))


def between(*layers):
    return nn.Sequential(nn.Linear(4, 8), *layers, nn.Linear(8, 3))


@pytest.mark.parametrize("saver", ["state_dict", "safetensors"])
@pytest.mark.parametrize(
    ("build", "variant"),
    [
        (lambda: between(nn.LeakyReLU(0.2)), {"activation": "leaky-relu 0.2"}),
        (
            lambda: between(nn.Tanh(), nn.Linear(8, 8), nn.ELU()),
            {"activation": "tanh", "activation 2": "elu"},
        ),
        (
            lambda: between(nn.Dropout(), nn.BatchNorm1d(8), nn.ReLU()),
            {"batch norm": "before the activation"},
        ),
        (lambda: between(nn.LayerNorm(8), nn.PReLU(8)), {}),
        *(
            (lambda join=join: Residual(join), {"skip connections": f"around layers 2-3, added {words}"})
            for words, join in {
                "before the activation": lambda x, y: (x + y).relu(),
                "after the activation": lambda x, y: x + y.relu(),
                "with no activation": lambda x, y: x + y,
            }.items()
        ),
        (
            lambda: named(
                up=nn.Linear(4, 4), a=nn.ReLU(), down=nn.Linear(4, 4), b=nn.ReLU(), out=nn.Linear(4, 2)
            ),
            {"layer order": "up, down, out"},
        ),
    ],
)
def test_what_weights_leave_open_is_a_variant(points, saver, build, variant):
    network = with_statistics(build())
    expected = network(torch.tensor(points).float()).detach()
    np.testing.assert_allclose(rebuilt(network, saver).run(points, variant).values, expected, atol=1e-5)


def test_the_activations_of_the_option_come_first_and_no_others_are_taken(points):
    predictor, choices = rebuilt(small_network()), MODEL_OPTIONS["activation"].choices
    assert tuple(predictor.signature.variants["activation"][: len(choices)]) == choices
    assert not rebuilt(nn.Linear(4, 3)).signature.variants
    with pytest.raises(ModelError, match='cannot be "step"'):
        predictor.run(points, {"activation": "step"})


def test_a_single_layer_needs_no_activation(points):
    network = nn.Linear(4, 3)
    assert_answers_as_network(opened(SAVERS["state_dict"](network)), network, points)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (named(emb=nn.Embedding(4, 8), out=nn.Linear(8, 3)), "is an embedding"),
        (nn.Sequential(nn.Conv1d(1, 2, 3), nn.Linear(4, 3)), "no linear"),
        (named(left=nn.Linear(4, 3), right=nn.Linear(4, 2)), "do not form one stack"),
    ],
)
def test_weights_whose_structure_is_unclear_are_refused(network, message):
    with pytest.raises(ModelError, match=f"{message}.*torch.onnx.export"):
        opened(SAVERS["safetensors"](network))


def test_a_whole_sequential_needs_no_trust_and_has_its_dropout_turned_off(points):
    network = nn.Sequential(nn.Linear(4, 8), nn.GELU(), nn.LayerNorm(8), nn.Dropout(), nn.Linear(8, 3))
    assert_answers_as_network(load_model(upload(written(torch.save, network))), network.eval(), points)


def test_the_format_from_before_torch_1_6_loads(points):
    network = between(nn.ReLU())
    content = written(
        lambda *both: torch.save(*both, _use_new_zipfile_serialization=False), network.state_dict()
    )
    assert_answers_as_network(opened(content, activation="relu"), network, points)


@pytest.mark.parametrize(
    "save",
    [
        lambda network: written(torch.save, network),
        lambda network: written(torch.jit.save, torch.jit.script(network)),
        lambda network: written(torch.export.save, torch.export.export(network, (torch.zeros(8, 4),))),
        lambda network: written(
            torch.export.save,
            torch.export.export(
                network, (torch.zeros(8, 4),), dynamic_shapes=[{0: torch.export.Dim("rows")}]
            ),
        ),
    ],
)
def test_files_that_can_run_code_load_once_trusted(points, save):
    network = Custom().eval()
    content = save(network)
    with pytest.raises(FixableError, match="trust=True"):
        opened(content)
    model = opened(content, trust=True)
    assert_answers_as_network(model, network, points)
    assert model.signature.width == 4


@pytest.mark.parametrize("name", ["model.keras", "model.h5"])
def test_a_keras_file_loads_once_trusted(tmp_path, points, name):
    import keras

    layers = [
        keras.Input((4,)),
        keras.layers.Dense(8, "relu"),
        keras.layers.Dropout(0.5),
        keras.layers.Dense(3, "softmax"),
    ]
    network = keras.Sequential(layers)
    network.save(tmp_path / name)
    with pytest.raises(FixableError, match="trust=True"):
        load_model(tmp_path / name)
    ours = opened((tmp_path / name).read_bytes(), trust=True).predict_proba(points)
    np.testing.assert_allclose(ours, network.predict(points, verbose=0), atol=1e-6)


def test_a_worker_that_dies_while_loading_a_keras_file_leaves_no_copy(tmp_path, monkeypatch):
    import keras

    def die_beside_the_copy(rows):
        import os
        from pathlib import Path

        if any(Path(os.environ["TMPDIR"]).glob("*/model.keras")):
            os._exit(7)
        return rows

    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    die_beside_the_copy.__name__ = "<lambda>"  # Keras saves the code of lambdas only.
    keras.Sequential([keras.Input((4,)), keras.layers.Lambda(die_beside_the_copy)]).save(tmp_path / "m.keras")
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    with pytest.raises(ModelError, match="exit code 7"):
        load_model(tmp_path / "m.keras", trust=True)
    assert list(temporary.iterdir()) == []
