import re
from math import inf, log

import numpy as np
import pandas as pd
import pytest
import skops.io
from playwright.sync_api import expect
from sklearn.svm import LinearSVC

from tests.browser.serving import DEMOS, Visitor
from trepan_core import BinClassTree, explain, load_model, read_table

AWKWARD = ["R&D <b>", "$x$ *y*", 'a"b\\ %{y}']


def as_shown(probability, rest):
    if 0 < probability < 5e-5:
        return "<0.01"
    return ">99.99" if 0 < rest < 5e-5 else f"{100 * probability:.2f}"


class Sliders(Visitor):
    def open(self):
        self.go_to("Class probabilities")
        expect(self.slider(0)).to_be_visible()
        return self

    def slider(self, number):
        return self.page.locator(f'[data-branch="{number}"] input')

    def row(self, position):
        return self.page.locator(f'[data-role=class-sliders] [data-class="{position}"]')

    def choose(self, option):
        self.page.get_by_role("radio", name=option).click()

    def type(self, label, text):
        field = self.page.get_by_role("textbox", name=label).or_(
            self.page.get_by_role("spinbutton", name=label)
        )
        field.fill(text)
        field.press("Enter")

    def expect_classes(self, *names):
        expect(self.page.locator("[data-probability] .name")).to_have_text(list(names))

    def hold(self, control, fraction):
        """Drag from the middle to this far along, and do not let go."""
        control.hover()
        box = control.bounding_box()
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + fraction * box["width"], box["y"] + box["height"] / 2, steps=4)

    def expect_probabilities(self, probabilities):
        for position, expected in enumerate(probabilities):
            rest = sum(other for at, other in enumerate(probabilities) if at != position)
            expect(self.row(position).get_by_role("textbox")).to_have_value(as_shown(expected, rest))
        assert self.probabilities == pytest.approx(list(probabilities))

    @property
    def probabilities(self):
        rows = self.page.locator("[data-probability]").evaluate_all(
            "rows => rows.map(row => ({...row.dataset}))"
        )
        return [float(row["probability"]) for row in sorted(rows, key=lambda row: int(row["class"]))]

    @property
    def log_odds(self):
        texts = self.page.locator("[data-branch] output").all_text_contents()
        return np.array([float(text[4:].replace("−", "-").replace("∞", "inf")) for text in texts])


@pytest.fixture
def sliders(server, page):
    return Sliders(page, server.url).arrive()


@pytest.fixture(scope="module")
def penguins():
    rows = read_table(DEMOS / "penguins.csv")
    with load_model(DEMOS / "penguins.onnx") as model:
        yield rows.drop(columns="species"), model


def test_before_release_a_lopsided_shuffled_tree_shows_the_librarys_probabilities(sliders):
    points, order = [4, 1, 2, 1], [3, 0, 4, 2, 1]
    names = [f"class {position + 1}" for position in order]
    sliders.open().choose("Typed")
    sliders.type("Split points", str(points))
    sliders.type("Class order", ", ".join(names))
    sliders.expect_classes(*names)
    classes = BinClassTree(points, order)
    expect(sliders.page.locator('[data-branch="0"]')).to_contain_text("▲ 80%")
    thickest = 'paths => Math.max(...paths.map(path => path.getAttribute("stroke-width")))'
    edges = sliders.page.locator("[data-role=class-sliders] path[stroke-width][d]")

    for number, fraction in enumerate([0.2, 0.7, 0.35, 0.85]):
        sliders.hold(sliders.slider(number), fraction)
        assert np.sign(sliders.log_odds[number]) == np.sign(0.5 - fraction)
        expected = classes.log_odds_to_probs(sliders.log_odds).numpy()
        sliders.expect_probabilities(expected)
        assert edges.evaluate_all(thickest) == pytest.approx(
            1 + 12 * expected[order[: points[0]]].sum(), abs=0.01
        )
        sliders.page.mouse.up()

    # Python has them too, in the caller's order.
    sliders.page.wait_for_function(
        """expected => {
            const bars = document.querySelector(".st-key-class_bars .js-plotly-plot")?.data?.[0];
            return bars?.customdata.every((name, at) => Math.abs(bars.x[at] - expected[name]) < 1e-9);
        }""",
        arg={f"class {position + 1}": value for position, value in enumerate(expected.tolist())},
    )


def test_the_keyboard_steps_and_reaches_certainty_and_reset_evens_it_out(sliders):
    sliders.open().slider(0).focus()
    for key in ["ArrowLeft", "ArrowLeft", "Tab", "Shift+ArrowRight"]:
        sliders.page.keyboard.press(key)
    assert sliders.log_odds.tolist() == [0.2, -1, 0, 0]
    sliders.expect_probabilities(BinClassTree.balanced(5).log_odds_to_probs(sliders.log_odds).tolist())
    expect(sliders.slider(1)).to_have_attribute("aria-valuetext", re.compile("−1.00: 42% to class 1"))

    sliders.slider(1).press("End")
    sliders.slider(0).press("Home")
    sliders.expect_probabilities([0, 0, 1, 0, 0])
    sliders.slider(0).press("ArrowRight")
    assert sliders.log_odds.tolist() == [10, -inf, 0, 0]
    sliders.click("Reset to equal")
    sliders.expect_probabilities([0.2] * 5)


def test_the_sliders_follow_an_edited_probability(sliders):
    sliders.open().type("Probability of class 1", "60")
    sliders.expect_probabilities([0.6, 0.1, 0.1, 0.1, 0.1])
    assert sliders.log_odds == pytest.approx([log(4 * 2 / 3), log(7 / 2), log(6), 0], abs=0.005)

    sliders.type("Probability of class 2", "120")
    expect(sliders.page.get_by_text("“120” is not a percentage")).to_be_visible()
    sliders.hold(sliders.row(4).locator("[type=range]"), 1.2)
    sliders.expect_probabilities([0, 0, 0, 0, 1])
    assert sliders.log_odds.tolist() == [-inf, 0, 0, -inf]
    sliders.page.mouse.up()
    sliders.type("Probability of class 5", "0")
    sliders.expect_probabilities([0.25, 0.25, 0.25, 0.25, 0])


def test_a_wrong_list_a_new_shape_another_page_and_a_refresh_lose_nothing(sliders):
    sliders.open().type("Probability of class 1", "60")
    expect(sliders.page.locator(".st-key-class_flow[data-stale=false]")).to_contain_text("80%")
    sliders.choose("Typed")
    sliders.type("Split points", "1, 4, 1, 1")
    expect(sliders.page.get_by_role("alert")).to_contain_text("Split point 2 is 4")
    sliders.type("Split points", "1, 1, 1, 1")
    expect(sliders.page.locator('[data-branch="0"]')).to_contain_text("▲ 60%")
    sliders.slider(3).press("PageUp")
    sliders.slider(0).press("Home")
    expect(sliders.page.locator(".st-key-class_flow[data-stale=false]")).to_contain_text("class 1100%")

    sliders.go_to("Start")
    sliders.open().page.reload()
    sliders.expect_probabilities([1, 0, 0, 0, 0])
    assert sliders.log_odds.tolist() == [inf, 0, 0, 1]


def test_a_hundred_classes_open_folded_and_unfold(sliders):
    rows = sliders.page.locator("[data-probability]")
    sliders.open().type("Classes", "100")
    expect(rows).to_have_count(10)
    rows.get_by_role("button").first.click()
    expect(rows).to_have_count(11)
    sliders.click("Unfold all")
    expect(rows).to_have_count(100)
    sliders.hold(sliders.slider(0), 0.2)
    assert sliders.log_odds[0] > 1
    assert sliders.probabilities == pytest.approx(
        BinClassTree.balanced(100).log_odds_to_probs(sliders.log_odds).tolist()
    )


def test_a_models_rows_load_into_the_sliders_and_its_branches_are_explained(sliders, penguins):
    rows, model = penguins
    answers = model.predict_proba(rows)
    hesitant = abs(answers.max(axis=1) - 0.65).argmin()
    sliders.open_demo("penguins")
    sliders.open().expect_probabilities(answers[hesitant])
    expect(sliders.page.locator(".st-key-class_distinctions")).to_contain_text("% sure")
    expect(sliders.page.get_by_text("come to this branch")).to_contain_text("95% interval")
    expect(sliders.node("y")).to_be_visible()
    expect(sliders.page.get_by_role("spinbutton")).to_have_value(str(hesitant + 1))

    ghost = sliders.page.locator('[data-branch="1"] .ghost')
    before = ghost.get_attribute("style")
    sliders.slider(1).press("Home")
    assert ghost.get_attribute("style") == before
    sliders.click("Back to the start")
    sliders.expect_probabilities(answers[hesitant])

    sliders.type("Row", "200")
    sliders.expect_probabilities(model.predict_proba(rows.iloc[[199]])[0])
    sliders.go_to("Explore")
    sliders.page.get_by_role("tab", name="What if").click()
    expect(sliders.page.get_by_text("What would change it?")).to_be_visible()
    sliders.open().choose("The what-if row")
    sliders.expect_probabilities(model.predict_proba(rows.iloc[[0]])[0])


def test_a_saved_tree_offers_its_leaves(sliders, penguins, tmp_path):
    result = explain(*penguins, max_nodes=5, min_examples_per_node=0)
    result.save(tmp_path / "tree.json")
    sliders.upload("saved", tmp_path / "tree.json")
    sliders.wait_for_tree()
    sliders.open().expect_probabilities(result.tree.leaves[0].probabilities)
    expect(sliders.page.get_by_role("radio", name="Confusions")).to_be_checked()
    expect(sliders.page.get_by_role("radio", name="A row")).to_have_count(0)


def test_a_model_that_gives_only_labels_starts_balanced_and_its_names_stay_text(sliders, tmp_path):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)).round(2), columns=["a", "b", "c"])
    model = LinearSVC().fit(rows, np.array(AWKWARD)[rows.to_numpy().argmax(axis=1)])
    rows.to_csv(tmp_path / "rows.csv", index=False)
    skops.io.dump(model, tmp_path / "model.skops")
    sliders.upload("table", tmp_path / "rows.csv")
    expect(sliders.page.get_by_text("200 rows").first).to_be_visible()
    sliders.upload("model", tmp_path / "model.skops")
    expect(sliders.page.get_by_text("matched by name")).to_be_visible()

    sliders.open().expect_classes(*sorted(AWKWARD))
    expect(sliders.page.get_by_role("radio", name="Balanced")).to_be_checked()
    sliders.expect_probabilities((model.classes_ == model.predict(rows[:1])).astype(float))
    for name in AWKWARD:
        expect(sliders.page.locator(".st-key-class_bars")).to_contain_text(name)
    expect(sliders.page.locator(".st-key-class_distinctions")).to_contain_text("$x$ *y* vs R&D <b>")
    expect(sliders.page.locator(".st-key-class_distinctions")).not_to_contain_text("sure")
