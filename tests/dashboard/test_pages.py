import psutil
import pytest

from dashboard.demos import DEMOS
from dashboard.state.jobs import UNEXPECTED
from trepan_core.errors import ModelError
from trepan_core.settings import PRESETS, Settings
from trepan_core.study import Study

TABS = {
    "grow": ("comparison", ["Fidelity against size", "Pinned runs", "Sweep both settings"]),
    "explore": ("explore_view", ["All rules", "Rows at this node", "Tree"]),
    "trust": ("trust_view", ["Fidelity", "Rule by rule", "Where they differ", "Stability", "Download"]),
    "audit": ("audit_view", ["Where is it wrong?"]),
}
QUICK = Settings(max_nodes=5, min_examples_per_node=0)


def read_everything(app):
    texts = []
    for page, (key, titles) in TABS.items():
        app.go_to(page)
        texts += [app.open_tab(key, title).text for title in titles]
    texts.append(app.go_to("explore").open_tab("explore_panel", "What if").text)
    return "\n".join(texts)


def slide(app, key, value):
    app.widget("select_slider", key).set_value(value)
    return app.run()


@pytest.mark.parametrize("page", ["grow", "explore", "trust"])
def test_with_nothing_loaded_a_page_offers_a_demo_and_then_shows_it(app, page):
    app.go_to(page).click("Grow its tree").settle()
    assert app.visit.workspace.run.settings == PRESETS["Readable"]
    assert "74 held-out rows" in app.text + str(
        [table.value.to_numpy() for table in app.screen.table]
    ).replace("\\", "")


def test_a_saved_tree_works_on_every_page_without_model_or_rows(heart):
    explanation = heart.visit.workspace.explanation
    heart.visit.open_demo(DEMOS[1].inputs)
    heart.settle().go_to("start").upload("saved", "heart.json", explanation.to_json().encode()).settle()
    assert heart.visit.workspace.study is None
    text = read_everything(heart)
    assert explanation.headline in text
    assert "is not in a saved tree" in text
    assert text.count("a saved tree holds neither") == 5


def test_a_tree_of_one_leaf_works_on_every_page_and_owns_up_to_being_poor(heart):
    slide(heart.go_to("grow"), "max_nodes", 1).settle()
    text = read_everything(heart)
    assert "take the tree as a rough guide" in text
    chart = heart.go_to("trust").open_tab("trust_view", "Fidelity").screen.get("plotly_chart")
    assert any("not tested" in one.proto.spec and "The model" in one.proto.spec for one in chart)


def test_every_node_of_a_table_with_gaps_has_its_details(app):
    app.visit.load(next(demo for demo in DEMOS if demo.name == "credit").inputs)
    workspace = app.settle().go_to("explore").settle().visit.workspace
    for node in workspace.explanation.tree.nodes[1:]:
        workspace.selected = node.path
        assert ("the tree answers" in app.run().text) == node.is_leaf


def test_a_new_setting_cancels_the_run_before_it(pause, app):
    app.click("Grow its tree")
    assert pause.begun.wait(120)
    first = app.visit.workspace.run
    slide(app.go_to("grow"), "max_nodes", 7)
    assert first.job.wait(120)
    pause.over.set()
    assert not first.is_complete
    assert app.settle().visit.workspace.explanation.settings.max_nodes == 7


def test_a_stopped_tree_is_judged_as_it_stands_and_can_be_regrown(pause, app):
    app.click("Grow its tree")
    assert pause.begun.wait(120)
    assert "Growing" in app.go_to("trust").text
    app.go_to("grow").click("Stop").settle()
    assert "These 2 rules" in app.text
    assert "stopped early" in app.text
    pause.over.set()
    assert app.click("Grow again").settle().visit.workspace.run.is_complete


def test_new_data_in_mid_growth_takes_the_place_of_everything_old(heart, pause):
    old = heart.go_to("grow").click("Pin").visit.workspace
    slide(heart, "max_nodes", 31)
    assert pause.begun.wait(120)
    heart.go_to("start").screen.button("demo_penguins").click()
    heart.run()
    assert old.run.job.wait(120)
    pause.over.set()
    new = heart.settle().visit.workspace
    assert (new.pins, new.row, new.explanation.tree.classes) == ([], None, ("Adelie", "Chinstrap", "Gentoo"))


def test_a_double_click_on_a_demo_gives_its_tree(app):
    for _ in range(2):
        app.visit.load(DEMOS[0].inputs)
    assert app.settle().visit.workspace.run.is_complete


def test_a_worker_killed_in_mid_growth_gives_the_same_tree_or_a_way_to_it(heart, pause):
    workspace = heart.visit.workspace
    expected = workspace.explanation.tree
    workspace.grow(QUICK)
    workspace.grow(PRESETS["Readable"])
    assert pause.begun.wait(120)
    psutil.Process(workspace.study.check.model.predictor._process.pid).kill()
    pause.over.set()
    if heart.go_to("grow").settle().errors:
        assert "process ended" in heart.errors
        heart.click("Grow again").settle()
    assert workspace.explanation.tree == expected


@pytest.mark.parametrize(
    ("error", "message"), [(ModelError("It *hung*."), "It *hung*."), (KeyError("/secret/path"), UNEXPECTED)]
)
def test_a_failed_run_says_so_on_every_page_and_can_be_tried_again(heart, monkeypatch, error, message):
    def fail(*_):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(Study, "grow", fail)
        slide(heart.go_to("grow"), "max_nodes", 5).settle()
    assert [heart.go_to(page).errors for page in TABS] == [message] * len(TABS)
    assert heart.click("Grow again").settle().visit.workspace.explanation.tree.n_nodes <= 5


def test_a_pinned_run_comes_back_with_its_settings(heart):
    pinned = heart.go_to("grow").click("Pin").visit.workspace.run
    slide(heart, "max_nodes", 3).settle()
    assert heart.click("Return to it").visit.workspace.run is pinned
    assert heart.widget("select_slider", "max_nodes").value == 15
    assert heart.click("Unpin").visit.workspace.pins == []


def test_the_sweep_s_suggestion_grows_the_very_tree_that_it_showed(app):
    app.screen.button("demo_penguins").click()
    app.run().settle().go_to("grow").open_tab("comparison", "Sweep both settings").click(
        "Run the sweep"
    ).settle()
    workspace = app.click("Use these settings").settle().visit.workspace
    assert workspace.explanation.tree == workspace.sweep.result.suggestion.tree


def test_an_edit_in_what_if_changes_one_cell_and_both_answers(app):
    app.screen.button("demo_penguins").click()
    app.run().settle().go_to("explore").settle().open_tab("explore_panel", "What if")
    first = app.visit.workspace.row
    assert app.text.count("Adelie**") == 2
    app.widget("number_input", "cell_bill_length_mm").set_value(56.0)
    assert app.run().visit.workspace.row == first | {"bill_length_mm": 56.0}
    app.widget("selectbox", "cell_island").set_value("Dream")
    assert app.run().settle().text.count("Chinstrap**") == 2
    assert 'The model answers "Chinstrap" because' in app.text


def test_a_click_on_a_way_applies_it_and_excluded_columns_start_as_fixed(heart):
    def ways():
        return [button.label.replace("\\", "") for button in heart.screen.button if "way_" in str(button.key)]

    workspace = heart.visit.workspace
    workspace.grow(workspace.run.settings.changed(exclude=["vessels", "thallium"]))
    heart.settle().go_to("explore").settle().open_tab("explore_panel", "What if")
    assert "promise nothing about the world" in heart.text
    assert heart.widget("multiselect", "fixed").value == ["vessels", "thallium"]
    assert ways() and not any("vessels" in way or "thallium" in way for way in ways())
    heart.widget("multiselect", "fixed").set_value([])
    heart.run().settle()
    assert any("vessels" in way or "thallium" in way for way in ways())

    promised = ways()[0].split('"')[1]
    assert f'The model answers "{promised}"' not in heart.text
    heart.screen.button("way_0").click()
    assert f'The model answers "{promised}"' in heart.run().settle().text


def test_the_least_sure_rule_comes_first_and_opens_on_the_explore_page(heart):
    heart.go_to("trust").settle().open_tab("trust_view", "Rule by rule").open_tab(
        "rule_order", "Least sure first"
    )
    weakest = heart.visit.workspace.explanation.to_rules()["fidelity_low"].fillna(0).idxmin()
    next(button for button in heart.screen.button if button.label == "Show").click()
    assert heart.run().visit.workspace.selected == weakest


def test_emptying_a_what_if_field_that_is_never_empty_keeps_its_value(heart):
    heart.go_to("explore").settle().open_tab("explore_panel", "What if")
    first, tree = heart.visit.workspace.row, heart.visit.workspace.explanation.tree
    name = next(name for name in tree.tested_columns if tree.schema[name].kind == "number")
    heart.widget("number_input", f"cell_{name}").set_value(None)
    assert "needs a number" in heart.run().screen.toast[0].value
    assert heart.visit.workspace.row == first


def test_only_our_own_network_is_said_never_to_have_seen_the_held_out_rows(heart):
    assert "It never saw these rows" in heart.go_to("trust").text
    heart.visit.load(heart.visit.inputs.changed(training=None))
    assert "may have been trained on these rows" in heart.settle().text


def test_a_late_message_with_a_slider_s_old_value_does_not_undo_a_preset(heart):
    heart.go_to("grow").widget("segmented_control", "preset").set_value("Balanced")
    late = heart.screen._tree.get_widget_states()
    heart.run()
    heart.screen._run(late)
    assert heart.settle().visit.workspace.run.settings == PRESETS["Balanced"]


def test_a_regression_and_its_saved_tree_work_on_every_page(app):
    app.visit.load(next(demo for demo in DEMOS if demo.name == "diamonds").inputs)
    workspace = app.settle().visit.workspace
    workspace.grow(QUICK)
    explanation = app.settle().visit.workspace.explanation
    text = read_everything(app)
    assert "of the variation in the model's price" in text
    assert "The held-out rows, with the largest misses first." in text
    assert "needs classes" in app.go_to("classes").text
    assert (
        "Suggested"
        in app.go_to("grow")
        .open_tab("comparison", "Sweep both settings")
        .click("Run the sweep")
        .settle()
        .text
    )
    app.go_to("start").upload("saved", "diamonds.json", explanation.to_json().encode()).settle()
    assert explanation.headline in read_everything(app)


def test_the_cut_off_slider_says_what_it_flags_and_regrows_the_tree(heart):
    study = heart.go_to("grow").visit.workspace.study
    healthy = study.check.model.predict_proba(study.growth.rows)[:, 1]
    assert (
        f"0.2 · flags {(healthy >= 0.2).mean():.0%} of rows"
        in heart.widget("select_slider", "threshold").options
    )
    tree = slide(heart, "threshold", 0.2).settle().visit.workspace.explanation.tree
    assert tree.target.note == 'Cut-off: "healthy" from a probability of 0.2 up.'
    assert tree.target.note in heart.go_to("trust").text


def test_a_probability_can_be_imitated_whatever_was_set_before(heart):
    workspace = heart.go_to("grow").visit.workspace
    workspace.grow(Settings(5, 0, method="paper", class_weight="balanced", threshold=0.3))
    heart.settle().widget("selectbox", "positive").set_value("disease")
    heart.run().settle().widget("toggle", "probability_of").set_value(True)
    assert 'probability of "disease"' in heart.run().settle().visit.workspace.explanation.headline
    assert """The model's probability of "disease" is 0.""" in read_everything(heart)
    assert "Turn off" in heart.go_to("classes").text
