import pickle
from pathlib import Path

import pandas as pd
import pytest
import skops.io
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from dashboard.demos import DEMOS
from dashboard.sections.start.recipe_card import edited_options
from dashboard.state.inputs import File, Inputs
from dashboard.state.intake import Intake, take_in

HEART, PENGUINS = (next(demo for demo in DEMOS if demo.name == name).files for name in ("heart", "penguins"))
BIRDS = pd.read_csv(PENGUINS[0].open()).drop(columns=["island", "sex"]).dropna()
SIZES = BIRDS.drop(columns="species")


def give(app, what, file):
    return app.upload(what, file.name, file.content).settle()


class Marks:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("demo", DEMOS, ids=lambda demo: demo.name)
def test_every_demo_passes_the_check_without_a_warning(demo):
    intake = take_in(demo.inputs)
    assert intake.study.check.label == demo.label
    assert {finding.level for finding in intake.findings} == {"ok"}


def test_uploading_a_demo_s_files_gives_the_demo_s_tree(heart):
    demo_tree = heart.visit.workspace.explanation.tree
    heart.visit.open_demo(DEMOS[1].inputs)
    give(heart.settle().go_to("start"), "table", HEART[0])
    assert heart.visit.inputs.model == ()
    workspace = give(heart, "model", HEART[1]).visit.workspace
    assert (workspace.title, workspace.explanation.tree) == ("heart.csv and heart.onnx", demo_tree)


@pytest.mark.parametrize(
    ("what", "file", "message"),
    [
        ("table", File("notes.pdf", b"%PDF-1.7"), "It is a PDF"),
        ("model", File("notes.txt", b"hello"), "not a model in a known format"),
        ("model", PENGUINS[1], "bill_length"),
        ("test", PENGUINS[0], "lacks"),
        ("saved", File("tree.json", b'{"format": '), "Cannot open tree.json"),
    ],
)
def test_a_bad_file_gets_a_message_and_what_was_loaded_stays(heart, what, file, message):
    before = heart.visit.workspace
    heart.go_to("start").upload(what, file.name, file.content)
    assert message in heart.errors + heart.settle().errors
    assert heart.visit.workspace is before
    if what != "saved":
        assert "the other pages show Heart disease" in heart.text
        assert not heart.click("Go back").settle().errors
    assert "**heart.csv** · 297 rows" in heart.text


def test_a_reading_option_reads_the_table_again(app):
    give(app, "table", File("pets.csv", b"age,pet\n1,cat\n-999,dog\n3,cat\n"))
    app.widget("text_input", "option_missing").set_value("-999")
    assert app.run().settle().visit.intake.rows["age"].isna().tolist() == [False, True, False]


def test_a_test_table_takes_the_place_of_the_quarter_set_aside(heart):
    give(heart.go_to("start"), "test", File("few.csv", b"\n".join(HEART[0].content.splitlines()[:11])))
    assert heart.visit.workspace.explanation.held_out.fidelity.count == 10
    assert heart.click("Remove few.csv").settle().visit.workspace.explanation.held_out.fidelity.count == 74


def test_a_network_is_trained_on_the_chosen_label(app):
    give(app, "table", PENGUINS[0])
    assert app.screen.button("train").disabled
    app.widget("selectbox", "label").select("island")
    app.run().settle().click("No model?").settle()
    assert set(app.visit.workspace.explanation.tree.classes) == {"Biscoe", "Dream", "Torgersen"}
    assert "of 86 rows that it never saw" in app.text


def test_a_model_that_wants_standardised_inputs_stops_and_one_click_fixes_it(app):
    model = LogisticRegression().fit(StandardScaler().fit_transform(SIZES), BIRDS["species"])
    give(app, "table", File("birds.csv", BIRDS.to_csv(index=False).encode()))
    give(app, "model", File("bare.skops", skops.io.dumps(model)))
    assert app.errors
    assert app.visit.workspace is None

    next(button for button in app.screen.button if "standardised" in str(button.key)).click()
    assert app.run().settle().visit.workspace.explanation.held_out.model_accuracy.value > 0.95


def test_a_value_that_an_option_refuses_gets_a_message_and_changes_nothing(heart):
    heart.go_to("start").widget("text_input", "option_class_names").set_value("only one")
    assert "two or more" in heart.run().screen.toast[0].value
    assert heart.widget("text_input", "option_class_names").value == ""


def test_a_pickle_runs_only_once_that_very_file_is_trusted(app, monkeypatch, tmp_path):
    monkeypatch.setattr("dashboard.sections.start.check_card.is_private", lambda headers: True)
    give(app, "model", File("model.pkl", pickle.dumps(Marks(tmp_path / "first"))))
    assert not list(tmp_path.iterdir())
    app.click("I trust model.pkl").settle()
    give(app, "model", File("model.pkl", pickle.dumps(Marks(tmp_path / "second"))))
    assert [path.name for path in tmp_path.iterdir()] == ["first"]
    assert "can run any code" in app.errors


def test_trust_is_not_offered_on_a_server_that_others_can_reach(app, monkeypatch, tmp_path):
    monkeypatch.setattr("dashboard.sections.start.check_card.is_private", lambda headers: False)
    give(app, "model", File("model.pkl", pickle.dumps(Marks(tmp_path / "mark"))))
    assert "refused on a server that others can reach" in app.errors
    assert not [button for button in app.screen.button if "trust" in button.label]


def test_a_part_joins_the_model_and_another_model_replaces_it():
    graph, other = HEART[1], PENGUINS[1]
    weights, scaler = File("heart.onnx.data", b"2"), File("scaler.skops", skops.io.dumps(StandardScaler()))
    assert Inputs().with_parts(graph).with_parts(weights).with_parts(scaler).model == (graph, weights, scaler)
    assert Inputs().with_parts(weights).with_parts(graph).model == (weights, graph)
    assert Inputs().with_parts(graph, scaler).with_parts(other).model == (other,)
    assert not Inputs().with_parts(graph).with_options(trust=True).with_parts(scaler).options.trust


def test_a_new_label_takes_the_place_of_the_old_one():
    inputs = Inputs(roles={"a": "label", "b": "category"})
    assert inputs.with_role("c", "label").roles == {"b": "category", "c": "label"}


def test_loading_that_ends_while_the_page_is_drawn_still_shows(app, monkeypatch):
    """The page reads the intake at its top, and asks about loading further down."""

    def load_meanwhile(then):
        if app.visit.loading is None:
            app.visit.load(Inputs(HEART[0]))
            app.visit.loading.wait(120)

    monkeypatch.setattr("dashboard.sections.start.demo_cards.demo_cards", load_meanwhile)
    assert "297 rows" in app.run().text


def test_a_table_and_a_model_that_arrive_together_are_both_taken(app):
    for zone, file in zip(app.screen.file_uploader, HEART, strict=False):
        zone.upload(file.name, file.content)
    assert app.run().settle().visit.workspace.title == "heart.csv and heart.onnx"


def test_a_label_of_amounts_trains_a_regression(app):
    give(app, "table", next(demo for demo in DEMOS if demo.name == "diamonds").files[0])
    app.widget("selectbox", "label").set_value("price")
    app.run().settle().click("No model?").settle()
    assert "Explains 96" in app.text
    assert "variation in the model's price" in app.visit.workspace.explanation.headline


def test_a_scaler_that_is_added_later_ends_the_doubt_and_can_be_taken_out_again(app):
    scaler = StandardScaler().fit(SIZES)
    model = LogisticRegression().fit(scaler.transform(SIZES), BIRDS["species"])
    give(app, "table", File("birds.csv", BIRDS.to_csv(index=False).encode()))
    give(app, "model", File("bare.skops", skops.io.dumps(model)))
    assert "the recipe below shows our guess" in app.errors
    assert give(
        app, "model", File("scaler.skops", skops.io.dumps(scaler))
    ).visit.workspace.explanation.is_confirmed
    assert "only guess" in app.click("**scaler.skops").settle().errors


def test_a_column_of_predictions_is_a_model_on_every_page(app):
    give(app, "table", HEART[0])
    app.widget("selectbox", "predictions").select("diagnosis")
    assert app.run().settle().visit.workspace.explanation.tree.classes == ("disease", "healthy")
    assert "no model to ask" in app.go_to("grow").open_tab("comparison", "Sweep both settings").text
    assert "cannot be asked" in app.go_to("explore").open_tab("explore_panel", "What if").text
    assert not app.go_to("classes").settle().errors
    assert not app.go_to("trust").open_tab("trust_view", "Stability").errors


@pytest.mark.parametrize(
    ("edits", "options"),
    [
        ({"edited_rows": {1: {"Order": 1}}}, {"order": ["b", "a", "c"]}),
        (
            {"edited_rows": {0: {"Codes": '"x, y = 1", z = 0, (missing) = -1'}}},
            {"codes": {"a": {"x, y": 1, "z": 0, None: -1}}},
        ),
        ({"edited_rows": {2: {"Formula": "log(c)"}}}, {"formulas": {"c": "log(c)"}}),
        ({"added_rows": [{"Column": "d"}]}, {}),
        ({"added_rows": [{"Column": "d", "Formula": "b + c"}]}, {"formulas": {"d": "b + c"}}),
        ({"deleted_rows": [0]}, {"order": ["b", "c"]}),
    ],
)
def test_an_edit_of_the_recipe_s_grid_states_an_option(edits, options):
    lines, nothing = (
        [{"Column": name} for name in "abc"],
        {"edited_rows": {}, "added_rows": [], "deleted_rows": []},
    )
    assert edited_options(lines, nothing | edits, Intake(Inputs())) == options
