"""Chromium for the dashboard's benchmarks, and a stopwatch that runs inside the page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

from tests.browser.serving import Visitor
from tests.conftest import QUIET_CHROMIUM, find_chromium

# From the release of the mouse button to the frame that paints the first moment at which the test holds.
STOPWATCH = """tests => {
    const view = () => [...document.querySelectorAll("[data-testid=stMain] [data-testid*=Bidi]")]
        .map(host => host.shadowRoot?.querySelector("[data-role=tree-view]")).find(Boolean);
    const has = selector => document.querySelector(selector);
    const says = text => has("[data-testid=stMain]")?.textContent.includes(text);
    const released = new Promise(done => addEventListener("pointerup", done, {capture: true, once: true}));
    const painted = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    window.laps = Promise.all(tests.map(async test => {
        const holds = new Function("view", "has", "says", `return ${test}`);
        const {timeStamp} = await released;
        const deadline = timeStamp + 120000;
        do await painted(); while (!holds(view(), has, says) && performance.now() < deadline);
        return (performance.now() - timeStamp) / 1000;
    }));
}"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_CHROMIUM)


def newcomer(browser: Browser, url: str) -> Visitor:
    """With cookies and a cache of their own."""
    return Visitor(browser.new_page(viewport={"width": 1366, "height": 768}), url)


def seconds_until(page: Page, click: Callable[[], object], *tests: str) -> list[float]:
    """A test is JavaScript, and may use the tree `view`, `has(selector)` and `says(text)`."""
    page.evaluate(STOPWATCH, tests)
    click()
    return page.evaluate("laps")
