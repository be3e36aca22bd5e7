"""Taking the finished tree to an audience: Present, and files that a click makes."""

from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import streamlit as st

from dashboard.components.file_saver import FileSaver
from dashboard.sections.common.messages import show_problem
from dashboard.sections.common.widgets import go_to
from dashboard.state.audits import Request, shared_audits
from dashboard.state.callbacks import callback
from dashboard.state.workspace import STABILITY, Workspace
from trepan_core.errors import TrepanError
from trepan_core.export import FORMATS, Options, Story
from trepan_core.result import Explanation

TITLE = "title"


@dataclass
class Requests:
    """One browser tab's. They outlast a run, as a second click cuts the first one's short."""

    wanted: list[str] = field(default_factory=list)
    saver: FileSaver = field(default_factory=FileSaver)
    refusals: dict[str, str] = field(default_factory=dict)
    refused_for: object = None
    """The tree and options that the refusals are true of."""

    @staticmethod
    def of_this_tab() -> "Requests":
        return st.session_state.setdefault("download_requests", Requests())

    def make_files(self, workspace: Workspace, explanation: Explanation, options: Options) -> None:
        table = workspace.inputs.table
        stem = f"{PurePath(table.name).stem}-tree" if table else PurePath(workspace.title).stem
        if self.refused_for != (
            subject := (id(explanation), options.picture, options.dialect, Request.of(workspace))
        ):
            self.refusals, self.refused_for = {}, subject
        while self.wanted:
            entry = FORMATS[self.wanted.pop(0)]
            try:
                audits = shared_audits(workspace, explanation) if entry.name in ("html", "pptx") else []
                content = entry.render(explanation, replace(options, audits=audits))
                self.saver.add(stem + entry.extension, entry.mime, content)
            except TrepanError as error:
                self.refusals[entry.name] = str(error)


def story_of(workspace: Workspace, explanation: Explanation) -> Story:
    job = workspace.jobs.get(STABILITY)
    return Story(explanation, workspace.choices.get(TITLE) or None, job.result if job else None)


def sharing_buttons(workspace: Workspace, explanation: Explanation | None) -> None:
    requests = Requests.of_this_tab()
    looks: dict[str, Any] = {"disabled": explanation is None, "width": "stretch"}
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        st.button("Present", on_click=callback(go_to, "present"), type="primary", **looks)
        st.button("Report", on_click=callback(requests.wanted.append, "html"), **looks)
        st.button("Slides", on_click=callback(requests.wanted.append, "pptx"), **looks)
    if explanation:
        story = story_of(workspace, explanation)
        requests.make_files(
            workspace, explanation, Options(title=story.given_title, stability=story.stability)
        )
        if refusal := requests.refusals.get("html") or requests.refusals.get("pptx"):
            show_problem(refusal)
