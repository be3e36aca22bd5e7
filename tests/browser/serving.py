"""A real server, and a visitor's moves on it. The benchmarks use these too."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
DEMOS = ROOT / "assets" / "demos"
PATIENCE = 120_000
"""In milliseconds. It only bounds a failure, so it allows for a busy machine that must compile first."""
expect.set_options(timeout=PATIENCE / 2)


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


@contextmanager
def serving(*arguments, program=("-m", "dashboard.server.launch"), folder=ROOT, port=0, **environment):
    command = [sys.executable, *program, *map(str, arguments), f"--port={port}", "--no-browser"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | environment
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://\S+", process.stdout.readline())[0]
            while process.poll() is None and not _is_listening(urlsplit(url).port):
                time.sleep(0.02)
            yield Server(url, process.pid)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(20)
            process.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Visitor:
    def __init__(self, page, url):
        self.page, self.url = page, url
        page.set_default_timeout(PATIENCE)

    def arrive(self):
        self.page.goto(self.url)
        expect(self.page.get_by_role("button", name="Grow its tree").first).to_be_visible()
        return self

    def go_to(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
        expect(self.page).to_have_title(re.compile(f"^{title}"))
        self.settle()

    def open_demo(self, name="heart"):
        """From the Start page to the Grow page, with the tree finished."""
        self.page.locator(f".st-key-demo_{name} button").click()
        self.wait_for_tree()

    def wait_for_tree(self):
        expect(
            self.page.get_by_text(re.compile("the model's answer on|with a typical miss")).first
        ).to_be_visible(timeout=PATIENCE)
        self.settle()

    def settle(self):
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

    def click(self, name):
        self.page.get_by_role("button", name=name).first.click()

    def open_tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def slide(self, key, options, value):
        """Click on a slider's track where one of its options lies."""
        track = self.page.locator(f"[class*=st-key-{key}] [data-orientation]").last.bounding_box()
        self.page.mouse.click(
            track["x"] + (track["width"] - 1) * options.index(value) / (len(options) - 1),
            track["y"] + track["height"] / 2,
        )

    def stop_animating(self):
        self.page.get_by_text("Play the growth step by step").click()

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def download(self, name):
        with self.page.expect_download() as started:
            self.click(name)
        return started.value

    def upload(self, what, *paths):
        """`what` is "table", "model", "test" or "saved"."""
        self.page.locator(f"[class*=st-key-upload_{what}] input[type=file]").set_input_files(paths)

    @property
    def tree(self):
        return self.page.locator("[data-role=tree-view]").first

    def node(self, path):
        return self.tree.locator(f'[data-path="{path}"]')
