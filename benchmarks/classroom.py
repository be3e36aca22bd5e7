"""A class of twenty, two hundred runs and some mishaps, on a server of our own on loopback.

Run `python -m benchmarks.classroom`. It takes some minutes, and fails if anybody gets a wrong tree or if
anything is left behind. The browsers share the machine with the server, which a real class's would not.
"""

import argparse
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd
import psutil
from playwright.sync_api import Browser, expect

from benchmarks.browsing import chromium, newcomer
from dashboard.sections.grow.settings_panel import MAX_NODES
from tests.browser.serving import DEMOS, Server, Visitor, serving
from trepan_core import Explanation, load_model, read_table
from trepan_core.settings import PRESETS
from trepan_core.study import Study

KEEP_SECONDS = 4


class Usage(NamedTuple):
    megabytes: int
    threads: int
    workers: int
    open_files: int

    @classmethod
    def of(cls, server: Server) -> "Usage":
        process = psutil.Process(server.pid)
        memory = process.memory_info().rss // 10**6
        return cls(memory, process.num_threads(), len(process.children()), process.num_fds())


def right_answer(table: Path, model: Path) -> Explanation:
    with load_model(model) as loaded:
        return Study(read_table(table), loaded).explain(**vars(PRESETS["Readable"]))


def expect_tree(visitor: Visitor, right: Explanation) -> None:
    share = right.held_out.fidelity
    visitor.sees(right.headline)
    visitor.sees(f"{share.hits:,} of {share.count:,} held-out rows")
    visitor.sees(f"{right.tree.n_nodes} nodes, {right.tree.n_conditions} condition")


def stopwatch(server: Server) -> Callable[[], str]:
    """The server's share tells how long a class with machines of its own would wait."""

    def processor_seconds() -> float:
        process = psutil.Process(server.pid)
        return sum(sum(one.cpu_times()[:4]) for one in (process, *process.children()))

    start, used = time.perf_counter(), processor_seconds()
    return lambda: (
        f"{time.perf_counter() - start:.1f} s ({processor_seconds() - used:.1f} s of the server's CPU)"
    )


def whole_class(browser: Browser, server: Server, folder: Path, size: int) -> Iterator[str]:
    # No two tables are of one size, so no two visitors have the same count of held-out rows.
    tables = [folder / f"pupil-{number}.csv" for number in range(size)]
    for number, table in enumerate(tables):
        pd.read_csv(DEMOS / "heart.csv").sample(296 - 4 * number, random_state=number).to_csv(
            table, index=False
        )
    answers = [right_answer(table, DEMOS / "heart.onnx") for table in tables]
    demo = right_answer(DEMOS / "penguins.csv", DEMOS / "penguins.onnx")
    pupils = [newcomer(browser, server.url).arrive() for _ in tables]
    for pupil in pupils:
        pupil.page.emulate_media(reduced_motion="reduce")

    lap = stopwatch(server)
    for pupil in pupils:
        pupil.page.locator(".st-key-demo_penguins button").dispatch_event("click")
    for pupil in pupils:
        expect_tree(pupil, demo)
    yield f"{size} open one demo: the last has the right tree after {lap()}"

    for pupil, table in zip(pupils, tables, strict=True):
        pupil.stop_animating()
        pupil.go_to("Start")
        pupil.upload("table", table)
        pupil.sees(re.compile(f"{table.name} · "))
    lap = stopwatch(server)
    for pupil in pupils:
        pupil.upload("model", DEMOS / "heart.onnx")
    for pupil in pupils:
        pupil.page.get_by_role("button", name="Watch the tree grow").dispatch_event("click")
    for pupil, right in zip(pupils, answers, strict=True):
        expect_tree(pupil, right)
    yield f"{size} bring their own files: the last has their tree after {lap()}"
    for pupil, table in zip(pupils, tables, strict=True):
        assert set(re.findall(r"pupil-\d+\.csv", pupil.page.content())) == {table.name}
    yield f"  nobody sees another's table; {Usage.of(server)}"

    for pupil in pupils:
        start_a_long_run(pupil)
        pupil.page.close()
    yield "  all leave in mid-growth"


def start_a_long_run(visitor: Visitor) -> None:
    visitor.slide("max_nodes", MAX_NODES, 1_023)
    expect(visitor.page.get_by_role("button", name="Stop")).to_be_visible()


def many_runs(browser: Browser, server: Server, n_runs: int) -> Iterator[str]:
    visitor = newcomer(browser, server.url).arrive()
    visitor.open_demo()
    visitor.stop_animating()
    for number in range(1, n_runs + 1):
        before = visitor.tree.get_attribute("data-run")
        visitor.slide("max_nodes", MAX_NODES, (5, 9, 3, 11)[number % 4])
        expect(visitor.tree).not_to_have_attribute("data-run", before)
        visitor.wait_for_tree()
        if number % 50 == 0 or number == n_runs:
            yield f"after {number} runs: {Usage.of(server)}"
    visitor.page.close()


def mishaps(browser: Browser, server: Server) -> Iterator[str]:
    visitor = newcomer(browser, server.url).arrive()
    visitor.page.locator(".st-key-demo_heart button").dblclick()
    expect_tree(visitor, heart := right_answer(DEMOS / "heart.csv", DEMOS / "heart.onnx"))
    yield "a double click: the right tree"

    start_a_long_run(visitor)
    for worker in psutil.Process(server.pid).children():
        with suppress(psutil.NoSuchProcess):
            worker.kill()
    ending = visitor.page.get_by_text(re.compile("rules give|process ended")).first
    yield f"a worker killed in mid-run: {ending.inner_text()}"
    visitor.slide("max_nodes", MAX_NODES, 15)
    expect_tree(visitor, heart)

    start_a_long_run(visitor)
    visitor.go_to("Start")
    visitor.upload("table", DEMOS / "penguins.csv")
    visitor.upload("model", DEMOS / "penguins.onnx")
    visitor.sees('matches "species"')
    visitor.click("Watch the tree grow")
    expect_tree(visitor, right_answer(DEMOS / "penguins.csv", DEMOS / "penguins.onnx"))
    yield "a new upload in mid-growth: the right tree"
    visitor.page.close()


def once_everybody_is_gone(server: Server, temporary: Path) -> Iterator[str]:
    deadline = time.monotonic() + 30
    time.sleep(2 * KEEP_SECONDS)
    while Usage.of(server).workers and time.monotonic() < deadline:
        time.sleep(0.5)
    usage, files = Usage.of(server), [path.name for path in temporary.iterdir()]
    yield f"  once everybody is gone: {usage}, temporary files: {files}"
    assert not usage.workers and not files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, choices=range(1, 41), metavar="1..40", default=20)
    parser.add_argument("--runs", type=int, choices=range(1, 1_001), metavar="1..1000", default=200)
    given = parser.parse_args()
    with (
        TemporaryDirectory() as tables,
        TemporaryDirectory() as temporary,
        serving(TMPDIR=temporary, TREPAN_KEEP_SECONDS=str(KEEP_SECONDS)) as server,
        chromium() as browser,
    ):
        for part in (
            mishaps(browser, server),
            whole_class(browser, server, Path(tables), given.visitors),
            many_runs(browser, server, given.runs),
        ):
            for line in chain(part, once_everybody_is_gone(server, Path(temporary))):
                print(line, flush=True)


if __name__ == "__main__":
    main()
