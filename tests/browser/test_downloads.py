"""Every download is the engine's file for the settings on screen, or else the page says why not."""

from dataclasses import replace
from pathlib import Path

from playwright.sync_api import expect

from dashboard.demos import DEMOS
from tests.export.explanations import explained
from tests.export.test_formats import BEGINNINGS
from tests.export.trees import HEART
from tests.tree.test_date_columns import grown
from trepan_core import Explanation
from trepan_core.export import FORMATS


def content(download):
    return Path(download.path()).read_bytes()


def quickly_download(page, name):
    """Playwright's own click takes longer than the download, as it waits for the button to stand still."""
    with page.expect_download() as started:
        page.locator(f".st-key-download_{name} button").dispatch_event("click")
    return content(started.value)


def open_downloads(visitor):
    visitor.go_to("Trust")
    visitor.open_tab("Download")
    visitor.sees("Database for the SQL")
    visitor.settle()


def open_saved(visitor, tree, folder):
    explained(tree).save(folder / "saved.json")
    visitor.upload("saved", folder / "saved.json")
    visitor.wait_for_tree()
    open_downloads(visitor)


def test_every_download_of_classes_and_of_numbers_comes_once(visitor, page):
    names, demos = [], [demo for demo in DEMOS if demo.name in ("penguins", "diamonds")]
    page.on("download", lambda download: names.append(download.suggested_filename))
    for demo in demos:
        visitor.open_demo(demo.name)
        open_downloads(visitor)
        files = {name: quickly_download(page, name) for name in FORMATS}
        result = Explanation.from_json(files["json"])
        for name, entry in FORMATS.items():
            if entry.is_binary:
                assert files[name].startswith(BEGINNINGS[name])
            else:
                assert files[name] == entry.render(result), (demo.name, name)
        visitor.go_to("Start")
    assert names == [f"{demo.name}-tree{entry.extension}" for demo in demos for entry in FORMATS.values()]


def test_a_number_typed_just_before_the_click_counts(visitor, page, tmp_path):
    open_saved(visitor, HEART, tmp_path)
    for depth in 1, 2, 0:
        page.get_by_role("spinbutton", name="Levels").fill(str(depth))
        assert content(visitor.download(".svg")).decode() == HEART.to_svg(max_depth=depth)


def test_a_refusal_is_shown_until_its_way_out_is_taken(visitor, page, tmp_path):
    tree = replace(HEART, schema=grown("day first")[1].schema, nodes=grown("day first")[1].nodes)
    open_saved(visitor, tree, tmp_path)
    visitor.click(".sql")
    refusal = page.get_by_text('The dates in "opened" are text')
    expect(refusal).to_be_in_viewport()
    page.get_by_role("combobox", name="Database for the SQL").click()
    page.get_by_role("option", name="MySQL or MariaDB").click()
    expect(refusal).to_have_count(0)
    assert content(visitor.download(".sql")).decode() == tree.to_sql(dialect="mysql")
