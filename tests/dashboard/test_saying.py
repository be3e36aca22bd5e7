"""What the pages say about kept work, options and many classes."""

import json

import numpy as np
import pandas as pd
import pytest

from dashboard.sections.common.messages import message_text
from dashboard.state.inputs import Inputs
from tests.dashboard.test_keeping import MINE, ROWS, csv, workbook
from tests.dashboard.test_start import give
from trepan_core.errors import Fix, FixableError
from trepan_core.models.options import MODEL_OPTIONS
from trepan_core.options import mention
from trepan_core.settings import SETTINGS
from trepan_core.tables.reading.options import READING_OPTIONS, TEST_SHEET

pytestmark = pytest.mark.filterwarnings("ignore::trepan_core.errors.TrepanWarning")
OPTIONS = [*SETTINGS.values(), *MODEL_OPTIONS.values(), *READING_OPTIONS.values(), TEST_SHEET]


def test_no_option_reaches_a_page_as_a_flag_or_a_keyword():
    for option in OPTIONS:
        shown = message_text(f"Set {mention(option.name)}.").replace("\\", "")
        assert shown.startswith("Set “")
        assert not any(sign in shown for sign in ("--", "=", "`"))
        assert option.label in shown or option.name in ("predictions", "formulas")
    assert message_text(FixableError("It is odd.", [Fix("Fix it", {"one_hot": True})])) == "It is odd."


def test_each_table_has_its_own_sheet_picked_from_a_list(app):
    book = workbook(train=ROWS[:200], exam=ROWS[200:])
    assert "Choose one under “Sheet”." in give(app, "table", book).errors
    assert app.widget("selectbox", "sheet").options == ["train", "exam"]
    app.widget("selectbox", "sheet").select("train")
    app.run().settle().widget("selectbox", "predictions").select("diagnosis")
    assert "“Sheet of the test table”" in give(app.run().settle(), "test", book).errors
    app.widget("selectbox", "test_sheet").select("exam")
    study = app.run().settle().visit.workspace.study
    assert (len(study.growth), len(study.held_out)) == (200, 97)


def test_pins_say_when_they_were_stopped_or_are_about_other_rows(pause, app):
    app.click("Grow its tree")
    assert pause.begun.wait(120)
    app.go_to("grow").click("Stop").settle().click("Pin")
    pause.over.set()
    app.visit.workspace.grow(MINE)
    assert app.settle().text.count("Stopped early") == 1
    assert "from before" not in app.text

    app.visit.load(app.visit.inputs.changed(test=csv(ROWS[:30])))
    assert "from before the test table changed" in app.settle().text
    assert "Return to it" not in [button.label for button in app.screen.button]
    result = app.click("Regrow").settle().visit.workspace.explanation
    assert (result.settings.max_nodes, result.held_out.fidelity.count) == (15, 30)


def test_an_old_sweep_says_so_and_changes_only_its_two_settings(heart, monkeypatch):
    monkeypatch.setattr("dashboard.sections.grow.comparisons.MAX_NODES", (3,))
    monkeypatch.setattr("dashboard.sections.grow.comparisons.MIN_EXAMPLES", (0,))
    workspace = heart.go_to("grow").visit.workspace
    workspace.grow(MINE.changed(exclude=()))
    heart.open_tab("comparison", "Sweep both settings").click("Run the sweep").settle()
    assert "made with other settings" not in heart.text
    workspace.grow(MINE)
    assert "made with other settings" in heart.settle().text
    assert heart.click("Use these settings").settle().visit.workspace.run.settings == MINE.changed(
        max_nodes=3
    )


def test_rows_that_belong_together_are_held_out_together_and_a_network_must_be_trained_anew(app):
    visits = pd.concat(
        [ROWS[:60].assign(patient=range(100, 160), age=ROWS["age"] + later) for later in range(4)]
    )
    app.visit.load(Inputs(csv(visits)).with_role("diagnosis", "label").with_role("patient", "ignored"))
    app.settle().click("No model?").settle().widget("selectbox", "hold_out_by").select("patient")
    assert "It may have seen the held-out ones" in app.run().settle().text
    assert app.visit.workspace.study.held_out.groups.value_counts().tolist() == [4] * 15
    assert "may have been trained on these rows" in app.go_to("trust").text
    app.go_to("start").click("Train a network instead").settle()
    assert "It never saw these rows" in app.go_to("trust").text


def fidelity_charts(app, n_classes):
    """For classes "k1", "k2", … that are bands of x, but for some rows of k9 that lie in k2's band."""
    x = np.repeat(np.arange(1, n_classes + 1), 40)
    rows = pd.DataFrame({"x": [*x, *[2] * 20], "k": [*(f"k{one}" for one in x), *["k9"] * 20]})
    app.visit.load(Inputs(csv(rows)).with_options(predictions="k"))
    app.settle().visit.workspace.grow(MINE.changed(max_nodes=63, exclude=()))
    charts = app.settle().go_to("trust").screen.get("plotly_chart")
    return [json.loads(chart.proto.spec)["layout"]["yaxis"]["ticktext"] for chart in charts]


def test_classes_are_listed_by_their_numbers(app):
    _, by_class, matrix, *_ = fidelity_charts(app, 11)
    assert by_class == matrix == [f"k{number}" for number in range(1, 12)]


def test_with_many_classes_the_differences_come_first(app):
    _, by_class, differences, *_ = fidelity_charts(app, 25)
    assert (by_class[0], differences) == ("k9", ["k9 → k2"])
