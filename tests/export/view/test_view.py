"""The tree view in a real browser, with no Streamlit around it."""

import json
import re
from dataclasses import replace
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.export.trees import (
    AWKWARD,
    AWKWARD_SCHEMA,
    HEART,
    PATIENT,
    SIGNS,
    named_after,
    random_tree,
    steps_to,
)
from trepan_core.export.view import GrowthFrames, scene_of, script, style_sheet
from trepan_core.growth.steps import Action
from trepan_core.tree import Test

START = """
window.clicks = [];
window.view = new TreeView(document.body, { onSelect: (path) => clicks.push(path) });
"""


class Screen:
    def __init__(self, page):
        self.page = page
        self.view = page.locator("[data-role=tree-view]")
        page.emulate_media(reduced_motion="reduce")
        page.set_content(f"<style>{style_sheet()}</style><body style='width: 1000px'></body>")
        page.add_script_tag(content=script() + START, type="module")
        page.wait_for_function("window.view")

    def show(self, scene, **options):
        self.page.evaluate("scene => view.show(JSON.parse(scene))", json.dumps(scene | options))

    def node(self, path):
        return self.page.locator(f"[data-path='{path}']")

    def paths(self, selector=""):
        return self.page.eval_on_selector_all(
            f"[data-path]{selector}", "all => all.map(node => node.dataset.path)"
        )

    def boxes(self, selector=".paper"):
        return self.page.eval_on_selector_all(
            selector, "all => all.map(node => node.getBoundingClientRect())"
        )

    def is_all_in_sight(self):
        (stage,) = self.boxes(".stage")
        return all(contains(stage, box) for box in self.boxes())

    def scale(self):
        return self.page.locator(".world").evaluate("world => world.getScreenCTM().a")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()


def contains(outer, inner):
    starts = all(outer[side] <= inner[side] for side in ("left", "top"))
    return starts and all(inner[side] <= outer[side] for side in ("right", "bottom"))


def overlap(a, b):
    return (
        a["left"] < b["right"]
        and b["left"] < a["right"]
        and a["top"] < b["bottom"]
        and b["top"] < a["bottom"]
    )


@pytest.fixture
def screen(page):
    return Screen(page)


def test_a_tree_of_any_size_opens_legible_in_sight_and_without_overlaps(screen):
    for n_nodes, deep in [(1, False), (3, False), (31, False), (127, True), (1_023, False)]:
        screen.show(scene_of(random_tree(n_nodes, schema=AWKWARD_SCHEMA, classes=AWKWARD, deep=deep)))
        assert screen.scale() >= 1
        assert screen.is_all_in_sight()
        assert not any(overlap(a, b) for a, b in combinations(screen.boxes(), 2))
        hidden = re.findall(r"\+(\d+) more", screen.view.text_content())
        assert len(screen.paths()) + sum(map(int, hidden)) == n_nodes


def test_fifteen_nodes_with_three_conditions_a_test_open_whole(screen):
    tree = random_tree(15, seed=1)
    nodes = tuple(replace(node, test=node.test and Test(2, SIGNS.conditions)) for node in tree.nodes)
    screen.show(scene_of(replace(tree, nodes=nodes)))
    assert len(screen.paths()) == 15


def test_names_stay_text_and_stay_inside_their_cards(screen):
    for name in [*AWKWARD, "過去十二か月間の平均的な月間利用金額", "WWWMMM" * 9]:
        screen.show(scene_of(named_after(name)))
        screen.node("y").hover()
        expect(screen.page.get_by_role("tooltip")).to_contain_text(name)
        expect(screen.page.locator("[data-class='0']")).to_have_text(name)
        assert all(
            any(contains(card, text) for card in screen.boxes()) for text in screen.boxes(".node text[class]")
        )


def test_a_click_picks_out_the_way_and_reports_the_path(screen):
    screen.show(scene_of(HEART))
    screen.node("yn").click()
    assert screen.paths("[data-way=on]") == ["", "y", "yn"]
    assert screen.paths("[aria-selected=true]") == ["yn"]
    screen.page.keyboard.press("Escape")
    assert screen.paths("[data-way]") == []
    assert screen.page.evaluate("clicks") == ["yn", None]


def test_a_fold_survives_the_same_scene_and_opens_for_a_selection(screen):
    screen.show(scene_of(HEART))
    screen.page.locator("[data-fold=y]").click()
    screen.show(scene_of(HEART))
    assert screen.paths() == ["", "y", "n"]
    screen.show(scene_of(HEART), selected="yyn")
    assert screen.paths("[aria-selected=true]") == ["yyn"]
    assert screen.page.evaluate("clicks") == []


def test_a_rows_way_has_ticks_and_crosses(screen):
    screen.show(scene_of(HEART, PATIENT))
    assert screen.paths("[data-way=on]") == ["", "y", "yy", "yyy"]
    assert [screen.node("yy").locator(mark).count() for mark in (".met", ".unmet")] == [2, 1]


def test_pointing_at_a_class_picks_out_its_leaves(screen):
    screen.show(scene_of(HEART))
    screen.page.locator("[data-class='0']").hover()
    assert screen.paths("[data-kind=leaf][data-way=on]") == ["yyn", "n"]


def test_the_tree_can_be_unfolded_zoomed_dragged_and_fitted(screen):
    screen.show(scene_of(random_tree(127)))
    screen.press("Unfold all")
    assert len(screen.paths()) == 127
    fitted = screen.scale()
    screen.press("Zoom in")
    assert screen.scale() == pytest.approx(1.4 * fitted)

    before = screen.boxes()[0]
    screen.page.mouse.move(before["x"] + 2, before["y"] + 2)
    screen.page.mouse.down()
    screen.page.mouse.move(before["x"] + 62, before["y"] + 2, steps=3)
    screen.page.mouse.up()
    assert screen.boxes()[0]["x"] == pytest.approx(before["x"] + 60, abs=1)
    assert screen.page.evaluate("clicks") == []
    assert not screen.is_all_in_sight()
    screen.press("Fit")
    assert screen.is_all_in_sight()


def test_the_keyboard_walks_selects_and_folds(screen):
    screen.show(scene_of(HEART))
    screen.page.get_by_role("button", name="Reset view").focus()
    for key in ("Tab", "ArrowDown", "ArrowDown", "ArrowRight", "Enter", "ArrowUp", "Space"):
        screen.page.keyboard.press(key)
    assert screen.page.evaluate("clicks") == ["yn"]
    assert screen.paths("[aria-expanded=false]") == ["y"]


def test_growth_is_paced_and_waits_for_steps_that_are_still_to_come(screen):
    screen.page.clock.install()
    steps, film = steps_to(HEART), GrowthFrames("run")
    screen.show(film.scene(steps[:2]), running=True, animate=True)
    screen.page.clock.run_for(10_000)
    assert screen.paths() == ["", "y", "n"]
    expect(screen.view).to_have_attribute("data-playing", "true")

    screen.show(film.scene(steps), running=False, animate=True)
    assert len(screen.paths()) == 3
    screen.page.clock.run_for(10_000)
    assert len(screen.paths()) == 7
    expect(screen.view).to_have_attribute("data-playing", "false")


def test_without_animation_growth_opens_at_its_end_and_can_be_stepped(screen):
    scene = GrowthFrames("run").scene(steps_to(HEART))
    screen.show(scene, animate=False)
    assert len(screen.paths()) == 7
    screen.press("Previous step")
    screen.page.keyboard.press("ArrowLeft")
    screen.show(scene, animate=False)
    expect(screen.page.locator("[data-role=sentence]")).to_have_text("Split number 1.")
    screen.page.get_by_role("slider", name="Step").fill("0")
    assert screen.paths("[data-kind=leaf]") == [""]


def test_a_step_may_replace_the_whole_tree(screen):
    steps = steps_to(random_tree(31))
    screen.show(
        GrowthFrames("run").scene([*steps, replace(steps[0], action=Action.REFINE, tree=HEART)]),
        animate=False,
    )
    assert screen.paths() == [node.path for node in HEART.nodes]


def test_new_nodes_grow_out_of_their_parent_while_old_ones_stay(screen):
    screen.page.clock.install(time=0)
    screen.page.clock.pause_at(60)
    screen.page.emulate_media(reduced_motion="no-preference")
    first, second = (scene_of(step.tree) for step in steps_to(HEART)[1:3])
    screen.show(first)
    old = screen.node("n").element_handle()
    screen.show(second)
    screen.page.clock.run_for(100)
    assert 0 < float(screen.node("yy").get_attribute("opacity")) < 1
    screen.page.clock.run_for(1_000)
    assert screen.node("yy").get_attribute("opacity") == "1"
    assert old.evaluate("node => node.isConnected")


def test_a_frame_holds_only_the_nodes_that_its_step_changed():
    frames = GrowthFrames("run").scene(steps_to(random_tree(127)))["frames"]
    assert [len(frame["nodes"]) for frame in frames] == [1] + [3] * 63
