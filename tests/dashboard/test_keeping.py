"""A change keeps all that it does not make untrue, and Undo brings back the rest."""

import gc
import pickle
import weakref
from io import BytesIO

import pandas as pd
import pytest

from dashboard.demos import DEMOS
from dashboard.state import history
from dashboard.state.inputs import File, Inputs
from dashboard.state.visit import Visit
from dashboard.state.workspace import MOST_PINS
from tests.dashboard.test_start import HEART, PENGUINS, Marks
from trepan_core import Explanation
from trepan_core.reuse import OTHER_ROWS
from trepan_core.settings import PRESETS, Settings

pytestmark = pytest.mark.filterwarnings("ignore::trepan_core.errors.TrepanWarning")
ROWS = pd.read_csv(HEART[0].open())
MINE = Settings(max_nodes=5, min_examples_per_node=0, exclude=("sex",), random_state=7)
PDF = File("notes.pdf", b"%PDF-1.7")


def csv(rows, name="rows.csv"):
    return File(name, rows.to_csv(index=False).encode())


def workbook(**sheets):
    with pd.ExcelWriter(content := BytesIO()) as book:
        for name, rows in sheets.items():
            rows.to_excel(book, sheet_name=name, index=False)
    return File("book.xlsx", content.getvalue())


def settled(visit):
    for job in (
        lambda: visit.training,
        lambda: visit.loading,
        lambda: visit.workspace and visit.workspace.run.job,
    ):
        if running := job():
            assert running.wait(120)
            assert running.problem is None
    return visit


def change(visit, how):
    visit.load(how(visit.inputs))
    return settled(visit).workspace


@pytest.fixture(autouse=True)
def _small_first_trees(monkeypatch):
    monkeypatch.setitem(PRESETS, "Readable", Settings(3, 0))


@pytest.fixture
def visit():
    yield (visit := Visit())
    visit.cancel()


@pytest.fixture
def working(visit):
    """With settings, a pin and a choice. A column stands for the model, which needs no worker."""
    workspace = change(visit, lambda _: Inputs(HEART[0]).with_options(predictions="diagnosis"))
    workspace.grow(MINE)
    workspace.pin(settled(visit).workspace.run)
    workspace.choices["some later choice"] = 1
    return visit


@pytest.mark.parametrize(
    ("how", "part"),
    [
        (lambda inputs: inputs.with_role("vessels", "category"), "the roles of the columns"),
        (lambda inputs: inputs.changed(test=csv(ROWS[:40])), "the test table"),
        (lambda inputs: inputs.with_reading("missing", "145"), "the reading options"),
        (lambda inputs: inputs.with_table(csv(ROWS[:200])), "the table"),
    ],
)
def test_a_change_regrows_with_the_same_settings_and_marks_the_pins(working, how, part):
    old = working.workspace.run
    new = change(working, how)
    assert (new.run.settings, new.pins, new.choices) == (MINE, [old], {"some later choice": 1})
    assert new.changed_since(old) == part
    new.show(old)
    assert new.run is not old

    working.undo()
    back = settled(working).workspace
    assert (back.run, back.changed_since(old), len(back.study.held_out)) == (old, None, 74)
    working.redo()
    assert settled(working).workspace.run is new.run


def test_the_same_table_again_changes_nothing_even_under_another_name(working):
    before = change(working, lambda inputs: inputs.changed(test=csv(ROWS[:40])))
    working.give_table(File(HEART[0].name, HEART[0].content))
    assert settled(working).workspace is before
    working.give_table(File("heart (1).csv", HEART[0].content))
    assert settled(working).workspace.run is before.run
    assert working.inputs.test == csv(ROWS[:40])


@pytest.mark.parametrize("wrong", [PDF, PENGUINS[0]])
@pytest.mark.parametrize("way_back", ["undo", "the file again"])
def test_a_wrong_file_before_the_first_tree_loses_nothing(visit, wrong, way_back):
    book = workbook(notes=ROWS[:5], data=ROWS)
    mine = Inputs(book, reading={"sheet": "data"}, roles={"diagnosis": "label", "vessels": "category"})
    change(visit, lambda _: mine)
    visit.give_table(wrong)
    assert settled(visit).intake.label is None
    visit.undo() if way_back == "undo" else visit.give_table(book)
    assert (settled(visit).inputs, visit.intake.label, len(visit.intake.rows)) == (mine, "diagnosis", 297)


def test_reading_options_hold_for_a_table_like_the_last_and_never_misread_another(visit):
    change(visit, lambda _: Inputs(HEART[0], reading={"missing": "181,145"}, test=csv(ROWS[:9])))
    visit.give_table(csv(ROWS[:100]))
    assert settled(visit).intake.rows["resting_bp"].isna().sum() == ROWS[:100]["resting_bp"].eq(145).sum() > 0
    visit.give_table(PENGUINS[0])
    assert settled(visit).intake.rows["flipper_length_mm"].eq(181).any()
    assert visit.dropped == ["the reading options", "the test table"]


def test_an_exclusion_comes_back_with_its_column(working):
    assert change(working, lambda inputs: inputs.with_role("sex", "ignored")).run.settings.exclude == ()
    assert working.dropped == ['leaving out "sex"']
    assert change(working, lambda inputs: inputs.with_role("sex", "category")).run.settings == MINE


def test_only_the_settings_that_another_model_cannot_take_are_dropped(working):
    working.workspace.grow(MINE.changed(class_weight="balanced"))
    workspace = change(settled(working), lambda inputs: inputs.with_options(predictions="st_depression"))
    assert (workspace.explanation.tree.classes, workspace.run.settings) == ((), MINE)
    assert working.dropped == ["“Give rare classes leaves of their own”"]


def test_one_undo_comes_back_from_any_number_of_demos_and_holds_no_table_meanwhile(working):
    inputs, run, intake = working.inputs, working.workspace.run, weakref.ref(working.intake)
    for demo in DEMOS[:2]:
        working.open_demo(demo.inputs)
        assert settled(working).workspace.pins == []
    gc.collect()
    assert intake() is None
    working.undo()
    assert (settled(working).inputs, working.workspace.run, working.workspace.pins) == (inputs, run, [run])
    assert len(working.workspace.study.held_out) == 74


def test_the_history_is_bounded_in_states_and_in_bytes(monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 250)
    kept, one = history.History(), File("one", bytes(1_000))
    for _ in range(30):
        kept.add(history.State("", Inputs(one), None))
    assert len(kept.past) == history.MOST_STATES
    for name in "abcde":
        kept.add(history.State("", Inputs(File(name, name.encode() * 100)), None))
    assert [state.inputs.table.name for state in kept.past] == ["c", "d", "e"]


def test_undo_passes_no_trust_to_another_file(visit, tmp_path):
    first, second = (File("model.pkl", pickle.dumps(Marks(tmp_path / name))) for name in "ab")
    change(visit, lambda inputs: inputs.with_parts(first).with_options(trust=True))
    change(visit, lambda inputs: inputs.with_parts(second))
    visit.undo()
    assert (visit.inputs.model, visit.inputs.options.trust) == ((first,), True)
    visit.redo()
    assert "can run any code" in settled(visit).intake.findings[0].message
    assert not (tmp_path / "b").exists()


def test_a_fifth_pin_is_refused_and_an_unpinned_tree_comes_back(working):
    workspace = working.workspace
    runs = [workspace.run]
    for seed in range(MOST_PINS):
        workspace.grow(MINE.changed(random_state=seed))
        runs.append(settled(working).workspace.run)
        workspace.pin(workspace.run)
    assert workspace.pins == runs[:MOST_PINS]
    working.unpin(runs[0])
    assert workspace.pins == runs[1:MOST_PINS]
    working.undo()
    assert settled(working).workspace.pins == runs[:MOST_PINS]


def test_a_cleared_label_is_trained_on_and_the_network_outlasts_a_reading_option(visit):
    change(visit, lambda _: Inputs(PENGUINS[0]).with_role("island", "label").without_label("island"))
    change(visit, lambda inputs: inputs.with_role("species", "label"))
    visit.train(visit.intake, "labels")
    assert "island" in settled(visit).workspace.study.check.features
    network = visit.inputs.model
    assert visit.inputs.is_held_out_unseen

    inputs = change(visit, lambda inputs: inputs.with_reading("missing", "181")).inputs
    assert (inputs.model, visit.intake.label, inputs.is_held_out_unseen) == (network, "species", False)
    assert inputs.training.outcome
    inputs = inputs.with_reading("missing", None)
    assert inputs.is_held_out_unseen
    moved = inputs.with_options(gaps="drop"), inputs.changed(test=PENGUINS[0]), inputs.with_table(HEART[0])
    assert [one.is_held_out_unseen for one in moved] == [False] * 3

    workspace = change(visit, lambda inputs: inputs.without_label("species"))
    assert (workspace.study.check.label, "species" in visit.intake.given_roles) == (None, False)


def test_ignoring_a_column_that_the_model_needs_keeps_it_from_the_tree_until_that_is_taken_back(visit):
    [column] = change(visit, lambda _: DEMOS[0].inputs).explanation.tree.tested_columns[:1]
    role = visit.intake.roles[column]
    result = change(visit, lambda inputs: inputs.with_role(column, "ignored")).explanation
    assert column not in result.tree.tested_columns
    assert (visit.intake.roles[column], result.provenance.warnings) == ("ignored", ())
    assert (
        column in change(visit, lambda inputs: inputs.with_role(column, role)).explanation.tree.tested_columns
    )


@pytest.fixture
def saved(working):
    """A saved tree, open in a visit that has no files."""
    (visit := Visit()).open_saved("tree.json", Explanation.from_json(working.workspace.explanation.to_json()))
    return settled(visit)


def test_a_saved_tree_given_its_own_files_stays_that_tree(saved, working):
    before = saved.workspace.explanation
    workspace = change(saved, lambda _: working.inputs)
    assert workspace.study is not None
    assert (workspace.explanation.tree, workspace.explanation.fidelity) == (before.tree, before.fidelity)
    assert OTHER_ROWS not in workspace.explanation.provenance.warnings

    workspace.grow(MINE.changed(max_nodes=1))
    settled(saved).workspace.show(workspace.saved)
    assert workspace.explanation.tree == before.tree


def test_a_saved_tree_is_judged_afresh_on_other_rows_and_says_so(saved, working):
    tree, rows = saved.workspace.explanation.tree, ROWS[:50]
    result = change(saved, lambda _: working.inputs.changed(test=csv(rows))).explanation
    assert result.tree == tree
    assert result.fidelity == (tree.predict(rows) == rows["diagnosis"]).mean()
    assert OTHER_ROWS in result.provenance.warnings


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS.drop(columns="age"), 'was grown with "age"'),
        (ROWS.assign(shoe=ROWS["age"] % 7), 'gets "shoe"'),
        (ROWS.assign(diagnosis=ROWS["diagnosis"].str[0]), 'this model answers "d" and "h"'),
        (ROWS.assign(thallium=ROWS["thallium"] + "!", chest_pain=ROWS["chest_pain"] + "!"), "something else"),
    ],
)
def test_files_that_do_not_suit_a_saved_tree_leave_it_as_it_is(saved, rows, message):
    before = saved.workspace
    assert change(saved, lambda _: Inputs(csv(rows)).with_options(predictions="diagnosis")) is before
    assert message in saved.misfit
    saved.leave_saved_tree()
    assert settled(saved).workspace.run.as_saved is None
    saved.undo()
    assert settled(saved).workspace.run is before.run


def test_opening_a_saved_tree_keeps_its_own_files_and_undo_brings_back_any_others(working):
    inputs, result, pins = working.inputs, working.workspace.explanation, working.workspace.pins
    working.open_saved("tree.json", result)
    assert (settled(working).inputs, working.workspace.pins) == (inputs, pins)
    assert (working.workspace.run.as_saved, len(working.workspace.study.held_out)) == (result, 74)

    working.open_demo(DEMOS[1].inputs)
    settled(working).open_saved("tree.json", result)
    assert (settled(working).inputs, working.workspace.study) == (Inputs(), None)
    working.undo()
    assert settled(working).workspace.title == DEMOS[1].title


def test_the_words_of_a_saved_tree_pass_to_the_trees_grown_after_it(heart):
    worded = heart.visit.workspace.explanation.with_words(classes={"disease": "refer"})
    heart.go_to("start").upload("saved", "tree.json", worded.to_json().encode()).settle()
    workspace = heart.visit.workspace
    workspace.grow(workspace.run.settings.changed(max_nodes=3, shape="list"))
    heart.settle()
    assert {tuple(step.tree.target.legend) for step in workspace.run.steps} == {("refer", "healthy")}
