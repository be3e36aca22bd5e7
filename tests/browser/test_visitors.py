import pickle
import re
import time

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import expect
from sklearn.linear_model import LogisticRegression

from dashboard.sections.grow.settings_panel import MAX_NODES
from tests.browser.serving import DEMOS, PATIENCE, Visitor, serving

COLUMNS = [
    "R&D <b>x</b>",
    "$x$ *y* %{z}",
    ":material/home: :smile: -> :red[a]",
    "![i](http://localhost/i.png)",
]
CLASSES = ["<i>www.example.com</i>", 'a@b.example "年齢" \\']


def test_a_refresh_loses_nothing_and_a_shared_link_gives_nothing_away(visitor, page, browser):
    visitor.open_demo("penguins")
    visitor.click("Pin")
    visitor.sees("Unpin")
    visitor.slide("max_nodes", MAX_NODES, 5)
    visitor.sees("These 3 rules")
    run = visitor.tree.get_attribute("data-run")
    page.reload()
    expect(visitor.tree).to_have_attribute("data-run", run)
    visitor.sees("Return to it")

    with browser.new_context() as context:
        stranger = Visitor(context.new_page(), page.url).arrive()
        expect(stranger.tree).to_have_count(0)
        expect(stranger.page).not_to_have_url(page.url)


def test_names_stay_text_on_every_page(visitor, page, tmp_path):
    rows = pd.DataFrame(np.random.default_rng(0).integers(0, 50, (200, 4)), columns=COLUMNS)
    labels = np.where(rows.sum(axis=1) > 98, *CLASSES)
    rows.assign(label=labels).to_csv(tmp_path / "*a* $b$.csv", index=False)
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(LogisticRegression().fit(rows, labels)))

    def shows(place, names):
        for name in names:
            # Invisible joiners may stand between the characters.
            expect(place).to_contain_text(
                re.compile("\u2060?".join(map(re.escape, name)).replace("/", r"\/"))
            )
        expect(page.get_by_test_id("stMain").locator(".katex, img, a[href*=example]")).to_have_count(0)

    main = page.get_by_test_id("stMain")
    visitor.upload("table", tmp_path / "*a* $b$.csv")
    shows(main, ["*a* $b$.csv"])
    visitor.upload("model", tmp_path / "model.pkl")
    visitor.click("I trust model.pkl")
    visitor.click("Watch the tree grow")
    visitor.wait_for_tree()
    visitor.go_to("Explore")
    shows(page.get_by_test_id("stTable"), CLASSES)
    visitor.open_tab("What if")
    shows(page.get_by_role("tabpanel", name="What if").get_by_test_id("stGrid"), COLUMNS)
    visitor.go_to("Trust")
    shows(page.locator(".st-key-importance"), COLUMNS)
    shows(page.locator(".st-key-by_class"), CLASSES)


def test_the_launcher_opens_its_files_and_ignores_a_careless_folder(page, tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text('[client]\ntoolbarMode = "developer"\n')
    files = DEMOS / "penguins.csv", DEMOS / "penguins.onnx"
    with serving(*files, folder=tmp_path, STREAMLIT_CLIENT_TOOLBAR_MODE="developer") as server:
        visitor = Visitor(page, server.url)
        page.goto(server.url)
        visitor.wait_for_tree()
        visitor.sees("penguins.csv and penguins.onnx")
        expect(page.get_by_role("button", name="Deploy")).to_have_count(0)
        page.goto("about:blank")
    assert [path.name for path in tmp_path.iterdir()] == [".streamlit"]


def test_a_worker_ends_when_its_model_is_replaced_or_its_visitor_has_gone(page, tmp_path):
    with serving(TREPAN_KEEP_SECONDS="0.5", TMPDIR=str(tmp_path)) as server:
        visitor = Visitor(page, server.url).arrive()
        visitor.open_demo("penguins")
        look_at_everything(visitor)
        visitor.go_to("Start")
        visitor.open_demo("vehicle")
        wait_for_workers(server, 1)
        visitor.go_to("Trust")
        visitor.open_tab("Download")
        visitor.download(".json")
        page.goto("about:blank")
        wait_for_workers(server, 0)
        assert list(tmp_path.iterdir()) == []


def look_at_everything(visitor):
    """From the Grow page."""
    visitor.click("Pin")
    visitor.sees("Unpin")
    visitor.click("Present")
    visitor.click("Leave")
    visitor.open_tab("Sweep both settings")
    visitor.click("Run the sweep")
    visitor.sees("Use these settings")
    visitor.go_to("Explore")
    for tab, text in {
        "What if": "The model agrees",
        "All rules": "Model agrees",
        "Rows at this node": "which meet this rule",
    }.items():
        visitor.open_tab(tab)
        expect(visitor.page.get_by_text(text).first).to_be_attached()
    visitor.go_to("Class probabilities")
    visitor.page.locator('[data-branch="0"] input').fill("0.25")
    visitor.go_to("Trust")
    for tab, text in {
        "Rule by rule": "Most rows first",
        "Where they differ": re.compile("They differ on|agree on every"),
        "Stability": "Two trees agree on",
        "Download": "Levels to draw",
    }.items():
        visitor.open_tab(tab)
        visitor.sees(text)
    visitor.go_to("Audit")
    visitor.open_tab("Whom does it treat differently?")
    visitor.page.get_by_role("combobox", name="Groups by").click()
    visitor.page.get_by_role("option").first.click()
    visitor.sees("fair or lawful")
    visitor.go_to("Learn")
    visitor.click("Last step")


def test_two_tabs_of_one_visit_do_not_take_each_other_s_callbacks(visitor, page):
    visitor.open_demo("penguins")
    other = Visitor(page.context.new_page(), page.url)
    other.page.goto(page.url)
    other.wait_for_tree()
    other.go_to("Trust")
    other.page.close()
    visitor.click("Pin")
    visitor.sees("Unpin")


def wait_for_workers(server, count):
    deadline = time.monotonic() + PATIENCE / 1000
    while len(workers := psutil.Process(server.pid).children()) > count and time.monotonic() < deadline:
        time.sleep(0.1)
    assert len(workers) == count


def test_opening_a_popover_shows_the_settings_and_changes_none(visitor, page):
    visitor.open_demo("penguins")
    visitor.click("More")
    conditions = page.get_by_role("spinbutton", name="Conditions in one test")
    expect(conditions).to_have_value("3")
    visitor.click("More")
    visitor.click("Pin")
    visitor.sees("Unpin")
    visitor.click("More")
    page.get_by_role("radio", name="Paper").click()
    visitor.sees("up to 3 conditions a test · paper method · seed 0")
