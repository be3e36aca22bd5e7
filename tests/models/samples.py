"""Small models, and short ways to load and ask them."""

import io
from pathlib import Path

import numpy as np
import torch
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from torch import nn

from trepan_core.models import Model
from trepan_core.models.formats import open_files
from trepan_core.models.options import ModelOptions

ROOT = Path(__file__).parents[2]
DATA = ROOT / "benchmarks" / "data"
DEMOS = ROOT / "assets" / "demos"


def upload(content, name="model.bin"):
    file = io.BytesIO(content)
    file.name = name
    return file


def opened(content, **options):
    """What a worker would load, but in this process, which has imported the libraries already."""
    options = ModelOptions(**options)
    return Model(open_files({"model.bin": content}, options), options)


def written(save, thing):
    file = io.BytesIO()
    save(thing, file)
    return file.getvalue()


def pipeline_for(rows, classifier, **encoder_options):
    numbers = list(rows.select_dtypes("number"))
    return make_pipeline(
        make_column_transformer(
            (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
            (OneHotEncoder(**encoder_options), [name for name in rows if name not in numbers]),
        ),
        classifier,
    )


def small_network(n_outputs=3):
    return nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, n_outputs)).eval()


def softmax_of(network, rows):
    with torch.no_grad():
        return network(torch.tensor(rows, dtype=torch.float32)).softmax(dim=1).numpy()


def assert_same_answers(model, rows, labels, probabilities):
    np.testing.assert_array_equal(model.predict(rows), labels)
    np.testing.assert_allclose(model.predict_proba(rows), probabilities, atol=2e-5)


def assert_answers_as(model, estimator, rows):
    assert_same_answers(model, rows, estimator.predict(rows), estimator.predict_proba(rows))


def assert_answers_as_network(model, network, rows):
    expected = softmax_of(network, rows)
    assert_same_answers(model, rows, expected.argmax(axis=1), expected)
