"""How quickly the dashboard answers, in real Chromium. Run `python -m benchmarks.dashboard`."""

import argparse
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
from playwright.sync_api import Browser

from benchmarks.browsing import chromium, newcomer, seconds_until
from benchmarks.made_up import made_up
from dashboard.demos import DEMOS
from dashboard.sections.grow.settings_panel import MAX_NODES
from tests.browser.serving import DEMOS as FOLDER
from tests.browser.serving import Visitor, serving

Row = tuple[str, float, float | None]
"""What was measured, the figure, and its target."""

READING_SECONDS = 4
"""A visitor reads the first page for about this long, while the engine warms up."""
PLOT = 'has(".js-plotly-plot .trace")'
PAGES = {
    "Start": 'has("[data-testid=stDataFrame] canvas")',
    "Grow": f'view?.dataset.run && says("Compare") && {PLOT}',
    "Explore": 'has(".st-key-spread_0 .trace")',
    "Class probabilities": 'has(".st-key-class_bars .trace")',
    "Trust": 'has(".st-key-importance .trace")',
    "Learn": 'has(".st-key-map .trace")',
}


def first_page(browser: Browser) -> Iterator[Row]:
    def once() -> float:
        visitor, start = newcomer(browser, ""), time.perf_counter()
        with serving() as server, visitor.page:
            visitor.page.goto(server.url)
            visitor.page.wait_for_function('document.querySelector(".st-key-demo_heart button")')
            return time.perf_counter() - start

    yield "command to first page, s", median(once() for _ in range(3)), 4


def demos(browser: Browser) -> Iterator[Row]:
    with serving() as server:
        for demo in DEMOS:
            visitor = newcomer(browser, server.url).arrive()
            with visitor.page as page:
                time.sleep(READING_SECONDS)
                button = page.locator(f".st-key-demo_{demo.name} button")
                [split] = seconds_until(page, button.click, "view?.dataset.nodes >= 3")
                yield f"{demo.name}: click to first split, s", split, 1.5
                visitor.wait_for_tree()
                visitor.stop_animating()
                yield (
                    f"{demo.name}: setting to finished tree, s",
                    median(map(partial(_regrow, visitor), (11, 31, 21))),
                    2,
                )
                highlights, details, charts = zip(*_node_clicks(visitor), strict=True)
                yield f"{demo.name}: click to highlight, s", median(highlights), 0.05
                yield f"{demo.name}: click to details, s", median(details), 0.4
                yield f"{demo.name}: click to details and charts, s", median(charts), None


def _regrow(visitor: Visitor, max_nodes: int) -> float:
    time.sleep(0.5)
    is_new = f'view && view.dataset.run != "{visitor.tree.get_attribute("data-run")}"'
    slide = partial(visitor.slide, "max_nodes", MAX_NODES, max_nodes)
    return seconds_until(
        visitor.page, slide, f'{is_new} && view.textContent.includes("Finish with") && says("rules give")'
    )[0]


def _node_clicks(visitor: Visitor) -> Iterator[list[float]]:
    visitor.go_to("Explore")
    for path in "y", "n", "", "y", "n":
        time.sleep(1)
        panel = "[data-testid=stTable]"
        before = visitor.page.locator(panel).text_content()
        visitor.page.evaluate(
            'window.bars = document.querySelector(".st-key-spread_0 .js-plotly-plot")?.data'
        )
        yield seconds_until(
            visitor.page,
            visitor.node(path).click,
            f"""view.querySelector('[data-path="{path}"][aria-selected=true]')""",
            f'has("{panel}").textContent != {before!r}',
            '(has(".st-key-spread_0 .js-plotly-plot")?.data ?? bars) != bars',
        )


def drawing(browser: Browser) -> Iterator[Row]:
    drawn = {
        "Text": 'says("One line")',
        "Ours": "view?.dataset.nodes == 127",
        "Ours, unfolded": "view && (view.querySelector(\"[aria-label='Unfold all']\").click(), "
        'view.querySelectorAll("[data-path]").length == 127)',
        "Theirs": 'document.querySelectorAll("[data-testid=stGraphVizChart] .node").length == 127',
    }
    times: dict[str, list[float]] = {name: [] for name in drawn}
    with serving(program=("-m", "benchmarks.two_views")) as server, newcomer(browser, "").page as page:
        page.goto(server.url)
        for name, test in [*drawn.items()] * 6:
            page.get_by_role("button", name="Clear").click()
            time.sleep(0.5)
            times[name] += seconds_until(
                page, page.get_by_role("button", name=name.split(",")[0]).click, test
            )
    text, ours, unfolded, theirs = (median(seconds[1:]) for seconds in times.values())
    yield "127 nodes by st.graphviz_chart, s", theirs, None
    yield "one line of text ÷ that: Streamlit's round trip", text / theirs, None
    yield "127 nodes, our opening view ÷ that", ours / theirs, 1 / 3
    yield "127 nodes, all unfolded ÷ that", unfolded / theirs, 1 / 3


def large_table(browser: Browser) -> Iterator[Row]:
    small, large = (_page_times(browser, n_rows) for n_rows in (10_000, 1_000_000))
    for name in small:
        yield f"{name}, 10,000 rows, s", small[name], None
        yield f"{name}, 1,000,000 rows ÷ that", large[name] / small[name], 2


def _page_times(browser: Browser, n_rows: int) -> dict[str, float]:
    times: dict[str, list[float]] = {title: [] for title in PAGES}
    with TemporaryDirectory() as folder:
        table = Path(folder, "loans.parquet")
        pd.read_csv(FOLDER / "credit.csv").sample(n_rows, replace=True, random_state=0).to_parquet(
            table, index=False
        )
        with serving(table, FOLDER / "credit.onnx") as server:
            visitor = newcomer(browser, server.url)
            with visitor.page as page:
                page.goto(server.url)
                visitor.wait_for_tree()
                visitor.stop_animating()
                for title, test in [*PAGES.items()] * 3:
                    time.sleep(0.7)
                    times[title] += seconds_until(page, partial(visitor.go_to, title), test)
                visitor.go_to("Grow")
                times["Regrowing"] = [_regrow(visitor, max_nodes) for max_nodes in (11, 31, 21)]
    return {title: median(seconds) for title, seconds in times.items()}


def own_files(browser: Browser) -> Iterator[Row]:
    with TemporaryDirectory() as folder, serving() as server:
        for shape in (2_000, 20, 4), (200_000, 20, 4), (20_000, 200, 4):
            made_up(*shape).to_csv(table := Path(folder, "table.csv"), index=False)
            visitor = newcomer(browser, server.url).arrive()
            time.sleep(READING_SECONDS)
            with visitor.page:
                start = time.perf_counter()
                for what in _whole_job(visitor, table):
                    yield f"{shape[0]:,} × {shape[1]}: {what}, s", time.perf_counter() - start, None
                    start = time.perf_counter()


def _whole_job(visitor: Visitor, table: Path) -> Iterator[str]:
    """Names each stage as it ends."""

    def wait_for(text: str) -> None:
        visitor.page.wait_for_function("text => document.body.textContent.includes(text)", arg=text)

    visitor.upload("table", table)
    wait_for("The first rows")
    yield "upload and read"
    visitor.page.get_by_role("combobox", name="Label").fill("label")
    visitor.page.keyboard.press("Enter")
    visitor.click("Train a small network")
    wait_for("Watch the tree grow")
    yield "train, load and check"
    visitor.click("Watch the tree grow")
    wait_for("The finished tree")
    yield "finish the first tree"
    visitor.open_tab("Sweep both settings")
    visitor.click("Run the sweep")
    wait_for("Suggested")
    yield "sweep"
    visitor.go_to("Class probabilities")
    wait_for("come to this branch")
    yield "class tree, with a branch explained"
    visitor.go_to("Trust")
    visitor.open_tab("Stability")
    wait_for("Two trees agree")
    yield "stability"
    visitor.open_tab("Download")
    visitor.download(".html").path()
    yield "report"


def main() -> None:
    parts = {part.__name__: part for part in (first_page, demos, drawing, large_table, own_files)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    with chromium() as browser:
        for name in parser.parse_args().only:
            for what, figure, target in parts[name](browser):
                verdict = (
                    ""
                    if target is None
                    else f"target {target:.2f}  {'met' if figure <= target else 'MISSED'}"
                )
                print(f"{what:<55}{figure:7.3f}  {verdict}", flush=True)


if __name__ == "__main__":
    main()
