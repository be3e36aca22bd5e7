"""What an audience gets: Present, the report on paper, and the pages on a phone."""

import re

import pytest
from playwright.sync_api import expect

from dashboard.components.slide_show import SCRIPT, STYLE, as_plain
from dashboard.demos import DEMOS
from tests.browser.serving import DEMOS as FILES
from tests.export.explanations import explained
from tests.export.trees import AWKWARD, HEART, named_after
from trepan_core import Study, load_model, read_table
from trepan_core.export import Story
from trepan_core.export.talk.growing import growth_slides
from trepan_core.export.talk.telling import story_slides
from trepan_core.settings import PRESETS

WATCH = """() => {
  const show = document.querySelector("[data-role=slide-show]"), steps = [];
  const box = (element) => element.getBoundingClientRect();
  const within = (a, b) => a.left > b.left - 1 && a.right < b.right + 1 && a.top > b.top - 1
    && a.bottom < b.bottom + 1;
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const isWhole = (node) => within(box(node), box(node.closest("svg")))
    && [...node.querySelectorAll("text")].every((text) => within(box(text), box(node.querySelector("rect"))));
  for (let step = 0; step < +show.dataset.steps; step++) {
    const nodes = [...show.querySelectorAll("[data-path]")];
    const parts = [...show.querySelectorAll("section > div, nav")].filter((part) => box(part).height);
    const isClear = (part) => within(box(part), box(show))
      && parts.every((other) => other === part || !overlap(box(part), box(other)));
    const clipped = [...nodes.filter((node) => !isWhole(node)), ...parts.filter((part) => !isClear(part))];
    steps.push({
      sizes: Object.fromEntries(nodes.map((node) => [node.dataset.path, 12 * node.getScreenCTM().a])),
      clipped: clipped.map((element) => element.textContent),
      hasOverview: !!show.querySelector("[data-small]"),
    });
    document.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
  }
  return steps;
}"""
"""For each step: the size of each node's type, what is cut off or covered, and whether it has an overview."""


def present(page, result):
    """The component without Streamlit, which takes seconds to load."""
    story = Story(result)
    decks = as_plain({"The story": story_slides(story), "The growth": growth_slides(story)})
    script = SCRIPT.replace("export default function", "function mount")
    markup = f"<style>{STYLE}</style><script>{script}</script>"
    page.route(
        "http://localhost/", lambda route: route.fulfill(body=markup, content_type="text/html; charset=utf-8")
    )
    page.goto("http://localhost/")
    page.evaluate(
        "data => { mount({ parentElement: document.body, data }); }", {"decks": decks, "id": id(result)}
    )


# The other two have nothing that these lack.
@pytest.mark.parametrize(
    "demo", [one for one in DEMOS if one.name not in ("penguins", "vehicle")], ids=lambda demo: demo.name
)
def test_every_node_is_shown_large_and_whole_and_a_readable_report_takes_four_pages(page, demo):
    with load_model(FILES / demo.model) as model:
        study = Study(read_table(FILES / demo.table), model, demo.label)
        results = {
            (preset, shape): study.explain(**vars(PRESETS[preset]) | {"shape": shape})
            for preset in ("Readable", "Balanced")
            for shape in ("tree", "list")
        }
    for (preset, shape), result in results.items():
        present(page, result)
        paths = {*result.tree.positions}
        for width, deck in ((width, deck) for width in (1280, 1920) for deck in ("The story", "The growth")):
            page.set_viewport_size({"width": width, "height": width * 9 // 16})
            page.get_by_role("button", name=deck).click()
            steps, case = page.evaluate(WATCH), (preset, shape, width, deck)
            assert [words for step in steps for words in step["clipped"]] == [], case
            assert {path for step in steps for path, size in step["sizes"].items() if size >= 16} == paths, (
                case
            )
            assert all(step["hasOverview"] or {*step["sizes"]} in (paths, set()) for step in steps), case
            entire = [min(step["sizes"].values()) for step in steps if {*step["sizes"]} == paths]
            assert preset == "Balanced" or max(entire) >= 12, case
        if preset == "Readable":
            page.set_content(result.to_html())
            for paper in "A4", "Letter":
                assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) <= 4, (shape, paper)


def test_names_stay_text_on_the_slides(page):
    for name in AWKWARD:
        present(page, explained(named_after(name), name))
        for _ in range(4):
            page.keyboard.press("ArrowRight")
        expect(page.locator("section")).to_contain_text(f"Mind {name}")
        page.keyboard.press("ArrowLeft")
        page.keyboard.press("ArrowLeft")
        expect(page.locator("h1")).to_contain_text(name)
        assert page.locator("img").count() == 0


def test_the_presenter_clicks_steps_refreshes_and_leaves(visitor, page, tmp_path):
    page.set_viewport_size({"width": 1280, "height": 720})
    explained(HEART).save(tmp_path / "talk.json")
    visitor.upload("saved", tmp_path / "talk.json")
    visitor.wait_for_tree()
    assert [visitor.download(name).suggested_filename for name in ("Report", "Slides")] == [
        "talk.html",
        "talk.pptx",
    ]

    visitor.click("Present")
    show = page.locator("[data-role=slide-show]")
    expect(show).to_contain_text("only 80% of new rows")
    page.keyboard.press("PageDown")
    show.locator(f'[data-path="{HEART.numbered_leaves[2].path}"]').click()
    expect(show).to_contain_text("Rule 3 of 4")
    page.keyboard.press("ArrowRight")
    page.reload()
    expect(show).to_contain_text("Rule 4 of 4")
    page.go_back()
    visitor.sees("A saved tree, grown with")
    expect(show).to_have_count(0)

    visitor.click("Present")
    expect(show).to_have_attribute("data-step", "0")
    page.keyboard.press("Escape")
    expect(show).to_have_count(0)
    visitor.sees("A saved tree, grown with")


def test_what_matters_is_in_sight_on_a_laptop_and_on_a_phone(visitor, page):
    page.set_viewport_size({"width": 1280, "height": 720})
    visitor.open_demo("credit")
    expect(page.get_by_role("button", name="Slides")).to_be_in_viewport(ratio=1)
    page.get_by_role("radio", name="List").click()
    visitor.sees("It has 7 rules")
    visitor.click("Last step")
    visitor.go_to("Learn")
    expect(page.locator(".st-key-map .main-svg").first).to_be_in_viewport(ratio=1)

    def on_a_phone(title, selector):
        page.set_viewport_size({"width": 1280, "height": 720})
        visitor.go_to(title)
        page.set_viewport_size({"width": 390, "height": 844})
        expect(page.locator(selector).first).to_be_in_viewport(ratio=1)

    for title in "Grow", "Explore":
        on_a_phone(title, '[data-path="y"]')
        expect(visitor.node("")).to_be_in_viewport(ratio=1)
        assert visitor.tree.bounding_box()["width"] > 340
    on_a_phone("Class probabilities", ".class-sliders .row label")
