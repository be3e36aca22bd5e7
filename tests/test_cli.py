import hashlib
import json
import subprocess
import sys
from pathlib import Path

import joblib
import pandas as pd
import pytest
import skops.io
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from tests.models.people import forest, people
from trepan_core import Explanation, explain, load_model, read_table
from trepan_core.cli import main
from trepan_core.export import FORMATS

SMALL = ["--max-nodes", "5", "--min-examples-per-node", "50"]
PLANS = {"plus": 0, "max": 1, "basic": 2}


@pytest.fixture
def extract(capsysbinary):
    def run(*arguments):
        status = main([*map(str, arguments), *SMALL])
        out, err = capsysbinary.readouterr()
        return status, out, err.decode()

    return run


@pytest.fixture
def heart(demos):
    return demos / "heart.csv", demos / "heart.onnx"


@pytest.fixture
def bare_network(demos, tmp_path):
    rows = read_table(demos / "vehicle.csv")
    scaled = StandardScaler().fit_transform(rows.iloc[:, :-1])
    return MLPClassifier((16,), solver="lbfgs", alpha=1, tol=0.02, random_state=0).fit(
        scaled, rows.iloc[:, -1]
    )


def test_the_installed_command_prints_what_explain_gives(heart):
    command = Path(sys.executable).with_name("trepan-extract")
    done = subprocess.run(
        [command, *heart, *SMALL, "--seed", "3"], capture_output=True, encoding="utf-8", check=True
    )
    result = explain(
        read_table(heart[0]), load_model(heart[1]), max_nodes=5, min_examples_per_node=50, random_state=3
    )
    assert done.stdout.strip() == result.to_text().strip()
    assert "Held-out fidelity: " in done.stdout
    assert 'The label is taken to be "diagnosis"' in done.stderr


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_is_chosen_by_name_or_by_extension(extract, heart, tmp_path, name):
    path = tmp_path / f"tree{FORMATS[name].extension}"
    status, out, err = extract(*heart, "-o", path)
    assert (status, out) == (0, b"")
    assert "Held-out fidelity" in err
    # A PDF or a zip file is not the same byte for byte from run to run.
    compared = slice(8 if name in ("pdf", "pptx") else None)
    assert (
        extract(*heart, "--format", name)[1].strip()[compared] == path.read_bytes().strip()[compared] != b""
    )


def test_a_saved_run_records_its_settings_and_files(extract, heart):
    _, out, _ = extract(*heart, "--exclude", "sex", "age", "--method", "paper", "--format", "json")
    result = Explanation.from_json(out)
    assert (result.settings.exclude, result.settings.method) == (("sex", "age"), "paper")
    assert (result.held_out.fidelity.count, result.provenance.n_growth_rows) == (74, 223)
    assert dict(result.provenance.files) == {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in heart
    }


def test_a_network_that_wants_standardised_inputs_is_stopped_until_the_flag_is_given(
    extract, demos, bare_network, tmp_path
):
    skops.io.dump(bare_network, tmp_path / "net.skops")
    status, out, err = extract(demos / "vehicle.csv", tmp_path / "net.skops")
    assert (status, out) == (2, b"")
    assert "Add --inputs standardised" in err
    assert extract(demos / "vehicle.csv", tmp_path / "net.skops", "--inputs", "standardised")[0] == 0


def test_a_pickle_needs_trust(extract, demos, bare_network, tmp_path):
    joblib.dump(bare_network, tmp_path / "net.joblib")
    assert "Add --trust" in extract(demos / "vehicle.csv", tmp_path / "net.joblib")[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv", "heart.onnx"], "absent.csv"),
        (["heart.csv", "heart.csv"], "heart.csv"),
        (["penguins.csv", "heart.onnx"], "chest_pain"),
        (["heart.csv", "heart.onnx", "--label", "nope"], "nope"),
        (["heart.csv", "heart.onnx", "--max-conditions", "0"], "from 1 to 30"),
        (["heart.csv", "heart.onnx", "-o", "tree.docx"], "which format"),
        (["heart.csv", "heart.onnx", "-o", "absent/tree.svg"], "does not exist"),
        (["heart.csv", "heart.onnx", "-o", "heart.csv"], "would be overwritten"),
    ],
)
def test_bad_input_gives_one_message(extract, demos, tmp_path, monkeypatch, arguments, message):
    for name in "heart.csv", "heart.onnx", "penguins.csv":
        (tmp_path / name).write_bytes((demos / name).read_bytes())
    monkeypatch.chdir(tmp_path)
    status, out, err = extract(*arguments)
    assert (status, out, err.count("\n")) == (2, b"", 1)
    assert message in err


def test_help_shows_an_example_and_imports_nothing_heavy():
    script = "import sys, trepan_core.cli as c; c.argument_parser().print_help();"
    script += "print('numpy' in sys.modules)"
    out = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "trepan-extract heart.csv heart.onnx" in out
    assert out.endswith("False\n")


def test_the_order_of_a_files_columns_does_not_change_the_tree(extract, heart, tmp_path):
    read_table(heart[0]).iloc[:, ::-1].to_csv(tmp_path / "reversed.csv", index=False)
    assert extract(tmp_path / "reversed.csv", heart[1])[:2] == extract(*heart)[:2]


def test_the_report_of_a_large_table_shows_twenty_example_rows(extract, demos):
    arguments = demos / "credit.csv", demos / "credit.onnx", "--max-nodes", "3", "--format", "html"
    bare, with_rows = extract(*arguments)[1], extract(*arguments, "--with-rows")[1]
    assert with_rows.count(b"<tr") - bare.count(b"<tr") == 1 + 20


@pytest.mark.parametrize("name", FORMATS)
def test_a_regression_comes_in_every_format(extract, demos, name):
    status, out, _ = extract(demos / "diamonds.csv", demos / "diamonds.onnx", "--format", name)
    tree = explain(
        read_table(demos / "diamonds.csv"),
        load_model(demos / "diamonds.onnx"),
        max_nodes=5,
        min_examples_per_node=50,
    ).tree
    value = max(leaf.answer for leaf in tree.leaves)
    assert status == 0
    assert FORMATS[name].is_binary or any(
        words.encode() in out for words in (f"{value:,.0f}", f"{value:.1f}")
    )


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (
            ["--threshold", "0.2", "--positive", "disease"],
            b'Cut-off: "disease" from a probability of 0.2 up.',
        ),
        (["--probability-of", "disease"], b'variation in the model\'s probability of "disease"'),
    ],
)
def test_a_cut_off_or_a_probability_can_be_asked_for(extract, heart, flags, words):
    assert words in extract(*heart, *flags)[1]


@pytest.fixture
def by_hand(tmp_path):
    rows, y = people()
    inputs = pd.get_dummies(rows.assign(plan=rows.plan.map(PLANS))).to_numpy(float)
    model = forest(inputs, y)
    skops.io.dump(model, tmp_path / "model.skops")
    rows.assign(y=y).to_csv(tmp_path / "plain.csv", index=False)
    rows.assign(y=y, answer=model.predict(inputs)).to_csv(tmp_path / "scored.csv", index=False)
    return tmp_path / "plain.csv", tmp_path / "scored.csv", tmp_path / "model.skops"


def test_a_guess_is_a_stop_then_unconfirmed_unless_it_is_stated(extract, by_hand):
    plain, _, model = by_hand
    status, _, err = extract(plain, model)
    assert (status, "only guess" in err, "Add --one-hot" in err) == (2, True, True)
    assert "unconfirmed" in extract(plain, model, "--one-hot", "--codes", "--format", "sql")[2]
    status, out, err = extract(plain, model, "--one-hot", "city", "--codes", json.dumps({"plan": PLANS}))
    assert (status, "unconfirmed" in out.decode() + err) == (0, False)


def test_a_proved_recipe_is_saved_and_serves_without_the_predictions(extract, by_hand, tmp_path):
    plain, scored, model = by_hand
    _, proved, err = extract(scored, model, "--predictions", "answer", "--save-recipe", tmp_path / "r.json")
    assert "The feeding is proved" in err
    assert extract(plain, model, tmp_path / "r.json")[1] == proved


def test_a_column_of_predictions_needs_no_model(extract, by_hand):
    status, out, _ = extract(by_hand[1], "--predictions", "answer", "--label", "y")
    assert (status, b"real rows only" in out) == (0, True)
    assert "There is no model" in extract(by_hand[1])[2]


def test_audits_are_printed_in_place_of_the_tree_or_join_a_report(extract, demos, tmp_path):
    table = pd.read_csv(demos / "heart.csv")
    table.assign(**{"<b>": table["sex"], "before": "healthy"}).to_csv(tmp_path / "heart.csv", index=False)
    files = tmp_path / "heart.csv", demos / "heart.onnx", "--label", "diagnosis"
    status, out, _ = extract(*files, "--other-predictions", "before", "--errors", "--groups", "sex")
    assert status == 0
    assert [block.partition("?")[0] for block in out.decode().split("\n\n\n")] == [
        "What changed",
        "Where is the model wrong",
        "Whom does the model treat differently, by sex",
    ]
    _, report, _ = extract(*files, "--groups", "<b>", "--format", "html")
    assert b"&lt;b&gt; is female" in report
    assert b"<b> is female" not in report
    assert "as text" in extract(*files, "--errors", "--format", "sql")[2]


def test_the_second_models_way_out_names_its_own_flag(extract, heart, tmp_path):
    joblib.dump(StandardScaler(), tmp_path / "old.joblib")
    status, _, err = extract(*heart, "--changes", tmp_path / "old.joblib")
    assert status == 2
    assert """--other-options '{"trust": true}'""" in err
