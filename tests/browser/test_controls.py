"""What only a browser shows of the controls."""

import re

from playwright.sync_api import expect

from tests.browser.serving import DEMOS, Visitor

CONTRAST = """element => {
    const luminance = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(part => part / 255)
        .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
        .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0);
    let behind = element;
    while (getComputedStyle(behind).backgroundColor.startsWith("rgba")) behind = behind.parentElement;
    const pair = [getComputedStyle(element).color, getComputedStyle(behind).backgroundColor].map(luminance);
    return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
}"""


def test_in_the_dark_text_can_be_read_typing_is_kept_and_undo_is_in_sight(server, page):
    """One visit, as each page load takes seconds."""
    page.emulate_media(color_scheme="dark")
    visitor = Visitor(page, f"{server.url}?visit=forgotten").arrive()
    visitor.sees("The visit at this address has ended")
    expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(20, 22, 28)")
    assert page.get_by_role("button", name="Grow its tree").first.locator("p").evaluate(CONTRAST) >= 4.5

    visitor.open_demo("penguins")
    expect(page.get_by_text("has ended")).to_have_count(0)
    assert page.get_by_role("tab", selected=True).locator("p").evaluate(CONTRAST) >= 4.5
    run = visitor.tree.get_attribute("data-run")
    visitor.click("More")
    conditions = page.get_by_role("spinbutton", name="Conditions in one test")
    conditions.fill("")
    conditions.press("Enter")
    expect(conditions.last).to_have_value("3")
    page.keyboard.press("Escape")

    visitor.go_to("Explore")
    visitor.open_tab("What if")
    picker = page.get_by_role("combobox", name="Row")
    expect(picker).to_have_attribute("placeholder", re.compile(r"^Row 1\b"))
    picker.click()
    page.keyboard.type("Row 125", delay=30)
    page.keyboard.press("Enter")
    expect(page.get_by_placeholder(re.compile(r"^Row 125\b"))).to_be_visible()

    visitor.go_to("Start")
    visitor.upload("table", DEMOS / "heart.csv")
    visitor.sees("297 rows")
    visitor.upload("model", DEMOS / "heart.onnx")
    visitor.click("Watch the tree grow")
    visitor.sees("heart.csv and heart.onnx")
    page.mouse.wheel(0, 2_000)
    expect(page.get_by_role("button", name="Undo")).to_be_in_viewport()
    visitor.click("Undo")
    expect(visitor.tree).to_have_attribute("data-run", run)


def test_the_lessons_work_in_order(visitor, page):
    def ends_with(n_nodes):
        expect(visitor.tree).to_have_attribute("data-nodes", str(n_nodes))

    visitor.go_to("Learn")
    visitor.click("1. Why ask the model")
    expect(visitor.tree).to_have_attribute("data-run", "('Wave', 15, 0, 3, False)")
    visitor.click("Last step")
    visitor.sees("60 of them for growth")
    ends_with(7)

    visitor.click("2. A staircase")
    expect(visitor.tree).to_contain_text("At least 2 of these 3")
    ends_with(3)

    visitor.click("3. A slope")
    expect(visitor.tree).to_contain_text("0.8 × sun + 1")

    visitor.click("4. Fewer nodes")
    ends_with(5)
    visitor.slide("lesson_conditions", (1, 2, 3, 4, 5), 2)
    expect(visitor.tree).to_have_attribute("data-run", "('Corner', 15, 500, 2, False)")
    visitor.sees("Finish with")
    ends_with(3)
