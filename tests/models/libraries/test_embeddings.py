import numpy as np
import pytest
import torch
from torch import nn

from tests.models.samples import written
from trepan_core.errors import ModelError
from trepan_core.models.formats import open_files
from trepan_core.models.libraries import predictor_of
from trepan_core.models.options import ModelOptions

pytestmark = pytest.mark.filterwarnings("ignore")

CODES = torch.tensor([[0, 4], [2, 1], [1, 3]])
AMOUNTS = torch.linspace(-1, 1, 9).reshape(3, 3)


class CodesFirst(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.tables, self.out = nn.ModuleList([nn.Embedding(3, 2), nn.Embedding(5, 4)]), nn.Linear(9, 2)

    def joined(self, x_cat, x_cont):
        parts = [table(x_cat[:, position]) for position, table in enumerate(self.tables)]
        return self.out(torch.cat([torch.cat(parts, 1), x_cont], 1))

    def forward(self, x_cat, x_cont):
        return self.joined(x_cat, x_cont)


class AmountsFirst(CodesFirst):
    def forward(self, x_cont, x_cat):
        return self.joined(x_cat, x_cont)


class OneMatrix(CodesFirst):
    def forward(self, x):
        return self.joined(x[:, 3:].long(), x[:, :3])


SAVERS = {
    "whole": lambda module, _, file: torch.save(module, file),
    "script": lambda module, _, file: torch.jit.save(torch.jit.script(module), file),
    "pt2": lambda module, example, file: torch.export.save(torch.export.export(module, example), file),
    "onnx": lambda module, example, file: torch.onnx.export(module, example, file, dynamo=False),
}


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize(
    ("kind", "arguments", "counts"),
    [
        (CodesFirst, (CODES, AMOUNTS), [3, 5, 0, 0, 0]),
        (AmountsFirst, (AMOUNTS, CODES), [0, 0, 0, 3, 5]),
        (OneMatrix, (torch.cat([AMOUNTS, CODES], 1),), [0, 0, 0, 3, 5]),
    ],
)
def test_embeddings_are_found_and_take_only_their_codes(saver, kind, arguments, counts):
    module = kind().eval()
    content = written(lambda module, file: SAVERS[saver](module, arguments, file), module)
    predictor, rows = open_files({"net": content}, ModelOptions(trust=True)), np.hstack(arguments)

    def run():
        return predictor.run(list(rows.T) if saver == "onnx" else rows).values

    assert (predictor.signature.width, predictor.signature.code_counts) == (5, counts)
    np.testing.assert_allclose(run(), module(*arguments).detach(), atol=1e-6)
    for wrong in 0.5, -1, 3, np.nan:
        rows[0, counts.index(3)] = wrong
        with pytest.raises(ModelError, match="codes 0 to 2"):
            run()


@pytest.mark.parametrize("pack", [dict, lambda inputs: list(inputs.values())])
def test_a_keras_model_names_its_inputs(pack):
    import keras

    inputs = {"plan": keras.Input((1,), name="plan", dtype="int32"), "age": keras.Input((1,), name="age")}
    embedded = keras.layers.Flatten()(keras.layers.Embedding(3, 2)(inputs["plan"]))
    model = keras.Model(
        pack(inputs), keras.layers.Dense(2)(keras.layers.concatenate([embedded, inputs["age"]]))
    )
    predictor, rows = predictor_of(model), np.array([[2, 0.5], [0, -1]])
    assert (predictor.signature.names, predictor.signature.code_counts) == (["plan", "age"], [3, 0])
    expected = model.predict_on_batch(pack({"plan": rows[:, :1], "age": rows[:, 1:]}))
    np.testing.assert_allclose(predictor.run(rows).values, expected)
