import json

import numpy as np
import onnx
import pandas as pd
import pytest
import torch
from sklearn.metrics import r2_score

from tests.models.samples import DEMOS, opened
from trepan_core import read_table
from trepan_core.errors import TableError
from trepan_core.models import check_model, load_model
from trepan_core.models.training import train_network
from trepan_core.tables.division import set_aside


@pytest.fixture(scope="module")
def trained(penguins):
    steps, state = [], torch.get_rng_state()
    network = train_network(penguins, "species", progress=steps.append)
    assert torch.equal(torch.get_rng_state(), state)
    return network, steps


def test_the_file_alone_gives_the_accuracy_that_was_reported(penguins, trained):
    network, _ = trained
    onnx.checker.check_model(network.content, full_check=True)
    held_out = penguins.iloc[set_aside(len(penguins))[1]]
    accuracy = (opened(network.content).predict(held_out) == held_out.species).mean()
    assert (network.accuracy, network.n_held_out) == (accuracy, 86)
    assert accuracy > 0.95


def test_progress_rises_from_zero_to_one(trained):
    _, steps = trained
    assert (steps[0], steps[-1], steps) == (0, 1, sorted(steps))


def test_the_rows_set_aside_leave_no_trace(penguins, trained):
    spoilt = penguins.copy()
    spoilt.loc[set_aside(len(spoilt))[1], ["island", "bill_length_mm", "species"]] = ["Atlantis", 1e6, "Dodo"]
    assert train_network(spoilt, "species").content == trained[0].content


def test_awkward_names_gaps_and_offsets_are_learnt():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            'a"b\\\n': random.choice([np.nan, 1.0], 400),
            "probabilities": 1e12 + random.choice([0.25, 0.75], 400),
            "年齢": random.choice(["None", None], 400),
            "flag": random.choice([True, False], 400),
        }
    )
    answer = rows.iloc[:, 0].isna() & (rows.probabilities % 1 > 0.5) | rows["年齢"].isna() & rows.flag
    labels = answer.astype("boolean").mask(rows.index < 10)
    model = opened(train_network(rows.assign(y=labels), "y").content)
    assert model.predict(rows).tolist() == answer.tolist()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"x": [1.5, 2.5], "y": [0, 1]}, "Training needs 12"),
        ({"x": np.arange(99) / 2, "y": 1}, "only one value"),
        (
            {"x": np.arange(99) / 2, "y": [f"no. {n}" for n in range(99)]},
            "looks like an amount or an identifier",
        ),
        ({"y": np.arange(99) % 2}, "Mark at least one"),
        ({"x": [1.5]}, 'no column "y"'),
    ],
)
def test_a_table_that_cannot_be_learnt_is_refused(rows, message):
    with pytest.raises(TableError, match=message):
        train_network(pd.DataFrame(rows), "y")


@pytest.mark.parametrize(
    "demo", json.loads((DEMOS / "demos.json").read_text()), ids=lambda demo: demo["name"]
)
def test_each_demo_passes_the_check_with_no_options_and_beats_a_constant_answer(demo):
    rows = read_table(DEMOS / demo["table"])
    check = check_model(rows, load_model(DEMOS / demo["model"]))
    assert (check.label, {finding.level for finding in check.findings}) == (demo["label"], {"ok"})
    held_out = rows.iloc[set_aside(len(rows))[1]]
    labels = held_out[check.label]
    answers = check.model.predict(held_out)
    if answers.dtype.kind == "f":
        assert r2_score(labels, answers) > 0.9
    else:
        assert (answers == labels).mean() > labels.value_counts(normalize=True).max() + 0.05
