"""The list, the audience's words and the filter, as a presenter uses them."""

import pytest
from playwright.sync_api import expect

from trepan_core import Explanation


def type_into(visitor, grid, line, across, text):
    box = visitor.page.get_by_test_id("stDataFrame").nth(grid).bounding_box()
    point = box["x"] + across * box["width"], box["y"] + 50 + 33 * line
    field = visitor.page.locator(".gdg-input")
    # The grid is a canvas, so nothing shows when it is ready for a click.
    for _ in range(20):
        visitor.page.mouse.move(*point)
        visitor.page.mouse.dblclick(*point, delay=60)
        visitor.page.wait_for_timeout(500)
        if field.count():
            break
    field.fill(text)
    field.press("Enter")
    expect(field).to_have_count(0)
    visitor.page.wait_for_timeout(600)  # The grid sends an edit only after a pause.
    visitor.settle()


@pytest.fixture
def listed(visitor):
    visitor.open_demo("credit")
    visitor.stop_animating()
    visitor.page.get_by_role("radio", name="List").click()
    visitor.sees("It has 7 rules")
    return visitor


def test_a_list_is_a_whole_ladder_and_takes_the_audience_s_words_everywhere(listed):
    expect(listed.node("nnnnnnn")).to_contain_text("Otherwise")
    expect(listed.node("nnnnnnn")).to_be_in_viewport(ratio=1)
    rule, answer, below = (listed.node(path).bounding_box() for path in ("", "y", "n"))
    assert (answer["y"], below["x"]) == pytest.approx((rule["y"], rule["x"]), abs=1)
    expect(listed.page.get_by_role("button", name="Present")).to_be_in_viewport()

    listed.go_to("Explore")
    listed.open_tab("Names and units")
    expect(listed.page.get_by_test_id("stDataFrame")).to_have_count(2)
    type_into(listed, 0, 0, 0.55, "First *column*")
    type_into(listed, 0, 1, 0.55, "Second column")
    type_into(listed, 1, 0, 0.9, "decline")
    listed.open_tab("Tree")
    for words in "First *column*", "Second column", "decline":
        expect(listed.tree).to_contain_text(words)

    listed.go_to("Trust")
    listed.open_tab("Rule by rule")
    listed.page.locator("[class*=st-key-rule_answer] input").click()
    listed.page.get_by_role("option", name="decline").click()
    listed.sees("A rule applies only if no earlier one does")
    expect(listed.page.get_by_text('were "good"')).to_have_count(0)
    listed.sees('were "decline"')

    listed.go_to("Grow")
    listed.page.get_by_role("radio", name="Tree").click()
    listed.sees("It has 15 nodes")
    expect(listed.tree).to_contain_text("decline")
    listed.go_to("Trust")
    listed.open_tab("Download")
    saved = Explanation.load(listed.download(".json").path())
    assert saved.tree.target.legend == ["decline", "good"]
    assert "Second column" in [column.title for column in saved.tree.schema.columns]
