import sys
from pathlib import Path
from threading import Event

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

import dashboard
from dashboard.server.warm_up import compiled
from dashboard.state.visitors import VISITS
from trepan_core.study import Study

PATIENCE = 120


class App:
    """The real app, without a browser."""

    def __init__(self):
        self.screen = AppTest.from_file(
            str(Path(dashboard.__file__).with_name("app.py")), default_timeout=PATIENCE
        )
        self.run()
        self.visit = VISITS["", self.screen.query_params["visit"]]

    def run(self):
        self.screen.run()
        assert not self.screen.exception
        return self

    def settle(self):
        """Let the background work end, and show its results."""
        while jobs := [job for job in self._jobs() if job and not job.is_done]:
            assert all(job.wait(PATIENCE) for job in jobs)
            self.run()
        return self.run()

    def _jobs(self):
        yield from (self.visit.training, self.visit.loading)
        if workspace := self.visit.workspace:
            yield from (workspace.run.job, workspace.sweep, *workspace.jobs.values())

    def go_to(self, page):
        self.screen.switch_page(f"app_pages/{page}.py")
        return self.run()

    def click(self, label):
        next(
            button for button in self.screen.button if button.label.replace("\\", "").startswith(label)
        ).click()
        return self.run()

    def upload(self, what, name, content):
        next(zone for zone in self.screen.file_uploader if f"upload_{what}" in zone.key).upload(name, content)
        return self.run()

    def widget(self, kind, name):
        return next(widget for widget in getattr(self.screen, kind) if widget.key.partition("-")[0] == name)

    def open_tab(self, key, title):
        self.visit.workspace.choices[key] = title
        return self.run().settle()

    @property
    def text(self):
        kinds = ("markdown", "caption", "header", "subheader", "info", "success", "warning", "error")
        return "\n".join(element.value for kind in kinds for element in getattr(self.screen, kind)).replace(
            "\\", ""
        )

    @property
    def errors(self):
        return " ".join(error.value for error in self.screen.error).replace("\\", "")


@pytest.fixture
def app(monkeypatch):
    monkeypatch.setattr("dashboard.server.warm_up.warm_up", compiled.set)
    # Where Keras is loaded, Streamlit has it collect all garbage after each run, which takes half a second.
    monkeypatch.delitem(sys.modules, "keras", raising=False)
    for name in "cookies", "headers":  # AppTest has none.
        monkeypatch.setattr(type(st.context), name, {})
    yield App()
    st.cache_resource.clear()  # Every AppTest has the same session id.
    VISITS.close()


@pytest.fixture
def heart(app):
    return app.click("Grow its tree").settle()


@pytest.fixture
def pause(monkeypatch):
    """Growth waits after its first split until `pause.over` is set, or the run is cancelled."""
    grow = Study.grow

    def grow_slowly(study, settings, cancel):
        for number, step in enumerate(grow(study, settings, cancel)):
            yield step
            if number == 1:
                grow_slowly.begun.set()
                while not (grow_slowly.over.is_set() or cancel.wait(0.01)):
                    pass

    grow_slowly.begun, grow_slowly.over = Event(), Event()
    monkeypatch.setattr(Study, "grow", grow_slowly)
    yield grow_slowly
    grow_slowly.over.set()
