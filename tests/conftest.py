import os
import re
import shutil
import sys
from pathlib import Path

import pytest

# Some tests run ONNX Runtime in this process, as the peer.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# The workers fill the cores already, and an idle thread of these libraries spins.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
MAIN = sys.modules["__main__"]


@pytest.fixture(autouse=True)
def _restore_main():
    """Streamlit leaves the app's script as `__main__`, and a process that is spawned later would run it."""
    yield
    sys.modules["__main__"] = MAIN


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@pytest.fixture(scope="session")
def demos():
    return Path(__file__).parents[1] / "assets" / "demos"


# Not for the whole run: while Playwright's event loop is open, no other test can start one.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = find_chromium()
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)


@pytest.fixture
def page(browser):
    """A laptop-sized page. The test fails on a console error, or a request that would leave the machine."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    faults = []
    local = ("http://127.0.0.1", "http://localhost", "file:", "data:", "blob:")

    def refuse(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    def note(line):
        # Opened at /grow, Streamlit first tries whether the server is mounted there, and gets a 404.
        is_probe = re.search(r":\d+/\w+/_stcore/(health|host-config)$", line.location["url"])
        if line.type == "error" and not is_probe:
            faults.append(f"{line.text} {line.location}")

    context.route(lambda url: not url.startswith(local), refuse)
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", note)
    yield page
    context.close()
    assert faults == []
