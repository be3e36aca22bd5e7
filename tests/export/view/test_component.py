"""The tree view inside a real Streamlit server."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
import streamlit as st
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

APP = """
import streamlit as st
from dashboard.components.tree_view import growth_view, tree_view
from tests.export.trees import HEART, steps_to

if "grow" in st.query_params:
    if st.button("Regrow"):
        st.session_state.run = "second"
    run = st.session_state.get("run", "first")
    steps = steps_to(HEART)[: 4 if run == "first" else 2]
    shown = growth_view(steps, run_id=run, key="growth", animate=False, report_steps=True)
    st.text(f"step {shown.step}, selected {shown.selected!r}")
else:
    if st.button("Choose"):
        st.session_state.chosen = "yn"
    st.text(f"selected {tree_view(HEART, key='tree', selected=st.session_state.get('chosen'))!r}")
"""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def free_port():
    for port in range(8611, 8620):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    pytest.fail("Ports 8611 to 8619 are all in use.")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("app"), free_port()
    (folder / "app.py").write_text(APP)
    options = ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"]
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "app.py",
        "--browser.gatherUsageStats=false",
        *options,
    ]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[3])}
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        while not is_listening(port):
            assert server.poll() is None
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
        server.kill()


def reads(page, text):
    expect(page.get_by_test_id("stText")).to_have_text(text, timeout=30_000)


def test_a_selection_travels_both_ways(page, address):
    page.goto(address)
    page.locator("[data-path='']").click()
    reads(page, "selected ''")
    page.get_by_role("button", name="Choose").click()
    expect(page.locator("[aria-selected=true]")).to_have_attribute("data-path", "yn")
    page.locator("[data-path='']").click()
    reads(page, "selected ''")
    expect(page.locator("[aria-selected=true]")).to_have_attribute("data-path", "")


def test_the_page_follows_the_step_on_show_and_a_new_run_starts_afresh(page, address):
    page.goto(f"{address}/?grow=1")
    page.locator("[data-path=n]").click()
    page.get_by_role("button", name="Previous step").click()
    reads(page, "step 2, selected 'n'")
    page.get_by_role("button", name="Regrow").click()
    reads(page, "step 1, selected None")
    expect(page.locator("[data-path]")).to_have_count(3)


def test_a_page_with_the_view_runs_without_a_browser(request):
    request.addfinalizer(st.cache_resource.clear)  # Every AppTest has the same session id.
    app = AppTest.from_string(APP, default_timeout=30).run()
    assert app.button[0].click().run().text[0].value == "selected 'yn'"
