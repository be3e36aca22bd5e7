"""What the analyst, the teacher and the presenter do. The `page` fixture fails on any console error."""

import re
from math import exp
from pathlib import Path

import pytest
import skops.io
from playwright.sync_api import expect

from dashboard.sections.grow.cut_off import CUT_OFFS
from dashboard.sections.grow.settings_panel import MAX_NODES, MIN_EXAMPLES
from tests.browser.serving import DEMOS
from tests.models.people import forest, people
from trepan_core import Explanation, Recipe, explain, load_model, read_table
from trepan_core.export import FORMATS

RECORD_SIZES = """() => {
    window.sizes = [];
    const set = Element.prototype.setAttribute;
    Element.prototype.setAttribute = function (name, value) {
        if (name === "data-step") sizes.push([this.dataset.run, +this.dataset.nodes]);
        set.call(this, name, value);
    };
}"""


def from_python(name, label, **settings):
    with load_model(DEMOS / f"{name}.onnx") as model:
        return explain(read_table(DEMOS / f"{name}.csv"), model, label, **settings)


def test_upload_tune_watch_it_grow_and_move_a_class_slider(visitor, page):
    expected = from_python("heart", "diagnosis", max_nodes=9, min_examples_per_node=300, max_conditions=3)
    visitor.upload("table", DEMOS / "heart.csv")
    visitor.sees("297 rows, 14 columns")
    visitor.upload("model", DEMOS / "heart.onnx")
    visitor.click("Watch the tree grow")
    visitor.wait_for_tree()

    first = visitor.tree.get_attribute("data-run")
    visitor.slide("min_examples_per_node", MIN_EXAMPLES, 300)
    expect(visitor.tree).not_to_have_attribute("data-run", first)
    visitor.wait_for_tree()
    second = visitor.tree.get_attribute("data-run")
    page.evaluate(RECORD_SIZES)
    visitor.slide("max_nodes", MAX_NODES, 9)
    visitor.sees(expected.headline)
    visitor.sees(expected.steps[-1].sentence)
    seen = [size for run, size in page.evaluate("sizes") if run != second]
    assert list(dict.fromkeys(seen)) == list(dict.fromkeys(step.tree.n_nodes for step in expected.steps))
    assert seen[0] == 1 < seen[-1] <= 9

    visitor.go_to("Class probabilities")
    branch = page.locator('[data-branch="0"]')
    branch.locator("input").fill("0.25")
    log_odds = float(re.search(r"[\d.]+", branch.locator("output").inner_text())[0])
    first_class = page.locator('[data-role=class-sliders] [data-class="0"]')
    assert log_odds > 0
    assert float(first_class.get_attribute("data-probability")) == pytest.approx(1 / (1 + exp(-log_odds)))


def test_the_analyst_explores_judges_and_takes_the_tree_away(visitor, page):
    expected = from_python("credit", "Status", max_nodes=15, max_conditions=3)
    tree, card = expected.tree, expected.held_out
    visitor.open_demo("credit")

    visitor.go_to("Explore")
    visitor.node("y").click()
    visitor.sees(f"{tree['y'].n_real:,} real and {tree['y'].n_synthetic:,} synthetic rows")
    expect(page.locator(".st-key-spread_0 .bars").first).to_be_attached()
    visitor.open_tab("What if")
    visitor.sees('The model answers "good" because')
    visitor.click('the model would answer "bad"')
    visitor.sees('The model answers "bad"')

    visitor.go_to("Trust")
    visitor.sees(f"{card.fidelity.hits:,} of {card.fidelity.count:,} held-out rows")
    visitor.open_tab("Where they differ")
    visitor.sees(f"They differ on {card.fidelity.count - card.fidelity.hits} of")
    # The table is a canvas. This is the button in its first line.
    page.get_by_test_id("stDataFrame").click(position={"x": 38, "y": 50}, delay=100)
    expect(page).to_have_title(re.compile("^Explore"))
    visitor.sees("differs")

    visitor.go_to("Trust")
    visitor.open_tab("Download")
    files = {name: visitor.download(entry.extension) for name, entry in FORMATS.items()}
    assert [file.suggested_filename for file in files.values()] == [
        f"credit-tree{entry.extension}" for entry in FORMATS.values()
    ]
    assert Explanation.load(files["json"].path()).tree == tree
    assert Path(files["png"].path()).read_bytes().startswith(b"\x89PNG")

    page.get_by_role("spinbutton", name="Levels").fill("1")
    page.get_by_text("The selected node").click()
    expect(page.get_by_role("radio", name="The selected node")).to_be_checked()
    page.reload()
    expect(page.get_by_role("radio", name="The selected node")).to_be_checked()
    assert Path(visitor.download(".dot").path()).read_text() == tree.to_dot(max_depth=1, highlight="y")


def test_the_analyst_corrects_a_role_and_trains_a_network(visitor, page):
    visitor.upload("table", DEMOS / "penguins.csv")
    visitor.sees("344 rows")
    # The editor is a canvas. This is the role of the first column, "island".
    page.get_by_test_id("stDataFrame").first.dblclick(position={"x": 50, "y": 50}, delay=100)
    page.get_by_role("option", name="label").click()
    expect(page.get_by_role("combobox", name="Label")).to_have_value("island")
    visitor.click("No model?")
    visitor.sees("of 86 rows that it never saw")
    visitor.sees("Watch the tree grow")
    visitor.settle()
    with page.expect_download() as started:
        page.locator(".st-key-our_network button").click()
    with load_model(started.value.path()) as network:
        answers = network.predict(read_table(DEMOS / "penguins.csv").drop(columns="island"))
    assert set(answers) == {"Biscoe", "Dream", "Torgersen"}


def test_the_teacher_steps_through_a_lesson_and_moves_the_settings(visitor, page):
    visitor.go_to("Learn")
    visitor.click("Last step")
    visitor.sees("Finish with")
    visitor.tree.get_by_role("slider", name="Step").fill("0")
    visitor.sees("after 0 queries")
    visitor.click("Next step")
    visitor.sees("after 440 queries")  # 60 real rows, topped up to 500
    expect(page.locator(".st-key-map .scatterlayer .point")).to_have_count(500)

    visitor.slide("lesson_examples", (0, 30, 100, 200, 500, 1_000), 0)
    visitor.sees("60 real and 0 synthetic rows")
    visitor.click("Last step")
    visitor.sees("60 of them for growth")
    expect(page.locator(".st-key-map .scatterlayer .point")).to_have_count(60)


def test_the_cut_off_moves_and_stands_above_the_tree(visitor, page):
    expected = from_python("credit", "Status", max_nodes=15, max_conditions=3, threshold=0.8)
    visitor.open_demo("credit")
    expect(visitor.tree).to_contain_text("Cut-off: 0.5")
    visitor.slide("threshold", CUT_OFFS, 0.8)
    expect(visitor.tree).to_contain_text('Cut-off: "good" from a probability of 0.8 up.')
    visitor.sees(expected.headline)
    visitor.sees(re.compile(r"0\.8 · flags \d+% of rows"))


def test_a_regression_shows_values_ranges_and_the_tree_against_the_model(visitor, page):
    expected = from_python("diamonds", "price", max_nodes=15, max_conditions=3)
    leaf = max(expected.tree.leaves, key=lambda leaf: leaf.reach)
    visitor.open_demo("diamonds")
    visitor.sees(expected.headline)
    visitor.go_to("Explore")
    expect(visitor.node(leaf.path)).to_contain_text(f"{leaf.answer:,.0f}mostly")
    visitor.go_to("Trust")
    expect(page.locator(".st-key-against .scatterlayer .point")).to_have_count(
        expected.held_out.fidelity.count + expected.tree.n_leaves
    )


def test_correct_a_guess_in_the_recipe_s_grid(visitor, page, tmp_path):
    rows, y = people()
    rows = rows[["age", "plan"]]
    model = forest(rows.assign(plan=rows.plan.map({"plus": 5, "max": 7, "basic": 9})), y)
    skops.io.dump(model, tmp_path / "model.skops")
    rows.assign(y=y).to_csv(tmp_path / "people.csv", index=False)
    visitor.upload("table", tmp_path / "people.csv")
    visitor.sees("1,200 rows, 3 columns")
    visitor.upload("model", tmp_path / "model.skops")
    visitor.sees("the recipe below shows our guess")
    visitor.settle()

    grid = page.locator("[class*=st-key-recipe_] .dvn-scroller")
    grid.scroll_into_view_if_needed()
    box = grid.bounding_box()
    # The second line's codes. The grid is a canvas, so its cells have no locators.
    page.mouse.dblclick(box["x"] + 440, box["y"] + 2.5 * 34, delay=80)
    page.locator(".gdg-input").fill("plus = 5, max = 7, basic = 9")
    page.keyboard.press("Enter")
    visitor.sees("matched by name")
    recipe = Recipe.from_json(Path(visitor.download("Download").path()).read_bytes())
    assert recipe.lines()[1] == ("plan", 'coded "plus" = 5, "max" = 7, "basic" = 9', "stated")
