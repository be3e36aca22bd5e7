import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.export.explanations import DIGEST, explained
from tests.export.trees import AWKWARD, HEART, PATIENT, named_after, random_tree
from trepan_core import Study
from trepan_core.errors import TableError
from trepan_core.evaluation.cases import example_rows

RESULT = explained(HEART)


def test_the_report_opens_from_a_file_with_a_tree_to_explore(page, tmp_path):
    RESULT.save(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#headline")).to_contain_text("only 80% of new rows")
    page.locator("#view [data-path=yy]").click()
    expect(page.locator("#rule")).to_have_text("Reached by: 54 < age ≤ 70.")
    expect(page.get_by_role("tooltip")).to_contain_text("16 of 20; 95% interval")
    expect(page.locator("#picture")).to_be_hidden()


def test_each_rule_has_its_held_out_count_and_interval(page):
    page.set_content(RESULT.to_html())
    rules = page.locator("#rules tbody tr")
    expect(rules.nth(0)).to_have_text("1 age ≤ 54 healthy 40% no held-out rows")
    # Wilson's interval for 8 of 10 is 0.490 to 0.943.
    expect(rules.nth(3)).to_have_text("4 age > 70 sick 15% 80% 8 of 10; likely 49% to 94%")


def test_the_report_says_how_to_reproduce_it():
    assert all(fact in RESULT.to_html() for fact in (DIGEST, "heart.csv", "random_state=7", "max_nodes=31"))


@pytest.mark.parametrize("deep", [False, True])
def test_on_paper_every_node_stands_once_and_nothing_is_cut_off(page, deep):
    page.set_viewport_size({"width": 688, "height": 1000})  # A4 inside its margins
    page.emulate_media(media="print", color_scheme="dark")
    page.set_content(explained(tree := random_tree(127, deep=deep)).to_html())
    paths = page.locator("#picture [data-path]").evaluate_all("all => all.map(one => one.dataset.path)")
    assert sorted(paths) == sorted(tree.positions)
    scales = page.locator("#picture svg").evaluate_all("all => all.map(one => one.getScreenCTM().a)")
    assert min(scales) > 0.79
    assert page.locator("#picture").get_by_text("See part").count() == len(scales) - 1
    expect(page.locator("#picture")).to_be_visible()
    expect(page.locator("#view")).to_be_hidden()
    expect(page.locator("h1")).to_have_css("color", "rgb(0, 0, 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 688


def test_rows_appear_only_on_request_and_only_in_the_tested_columns():
    rows = pd.DataFrame([PATIENT | {"cholesterol": 187.3, "name": "Ada Quill"}])
    assert "Example rows" not in RESULT.to_html()
    assert "Example rows" in RESULT.to_html(rows=rows)
    assert "187.3" in RESULT.to_html(rows=rows)
    assert "Ada Quill" not in RESULT.to_html(rows=rows)
    with pytest.raises(TableError, match="500 rows at most"):
        RESULT.to_html(rows=pd.concat([rows] * 501))


def test_rows_that_are_mistakes_say_so_and_show_both_answers(page):
    rows = pd.DataFrame({"a": range(400), "b": [*range(20)] * 20})
    study = Study(rows, lambda rows: (rows.a + 10 * rows.b > 300).map({True: "high", False: "low"}))
    result = study.explain(max_nodes=3, max_conditions=1)
    page.set_content(result.to_html(rows=example_rows(study, result.tree)))
    expect(page.get_by_role("heading", name="Rows that the tree gets wrong")).to_be_visible()
    answers = {tuple(row.split()[:2]) for row in page.locator("#examples tbody tr").all_inner_texts()}
    assert answers and answers <= {("high", "low"), ("low", "high")}


def test_on_a_phone_no_figure_is_off_screen(page):
    page.set_viewport_size({"width": 390, "height": 844})
    page.set_content(RESULT.to_html())
    rights = page.locator("dd, td").evaluate_all("all => all.map(one => one.getBoundingClientRect().right)")
    assert max(rights) <= 390 == page.evaluate("document.documentElement.scrollWidth")


def test_names_stay_text(page):
    for name in AWKWARD:
        page.set_content(explained(named_after(name), name).to_html(rows=pd.DataFrame({name: [name]})))
        expect(page.locator("#view [data-path]")).to_have_count(3)
        for part in ("header", "#rules", "#examples", "section .record", ".legend"):
            expect(page.locator(part)).to_contain_text(name)
        assert page.locator("img").count() == 0


def test_a_notebook_shows_the_report_in_a_frame(page):
    page.set_content(RESULT._repr_html_())
    expect(page.frame_locator("iframe").locator("#view [data-path]")).to_have_count(7)
