"""The tree in every format of the engine's table."""

from dataclasses import dataclass, field
from pathlib import PurePath

import streamlit as st

from dashboard.components.file_saver import FileSaver
from dashboard.sections.common.messages import show_problem
from dashboard.sections.common.widgets import kept
from dashboard.state.callbacks import callback
from dashboard.state.workspace import Workspace
from trepan_core.errors import TrepanError
from trepan_core.evaluation.cases import MOST_EXAMPLES, example_rows
from trepan_core.export import FORMATS, Options
from trepan_core.export.code.dialects import DIALECTS, STANDARD
from trepan_core.export.formats import Format
from trepan_core.result import Explanation


@dataclass
class _Requests:
    """One browser tab's. They outlast a run, as a second click cuts the first one's short."""

    wanted: list[str] = field(default_factory=list)
    saver: FileSaver = field(default_factory=FileSaver)
    refusals: dict[str, str] = field(default_factory=dict)
    refused_for: object = None
    """The tree and options that the refusals are true of."""


def downloads(workspace: Workspace, explanation: Explanation) -> None:
    requests = st.session_state.setdefault("download_requests", _Requests())
    formats, choices = st.columns([2, 1], gap="medium")
    with choices.card("Options", height="content"):
        options = _options(workspace, explanation)
    table = workspace.intake and workspace.intake.inputs.table
    stem = f"{PurePath(table.name).stem}-tree" if table else PurePath(workspace.title).stem
    _make_files(requests, explanation, options, stem)
    grid = formats.grid(2, min_column_width=300)
    for entry in sorted(FORMATS.values(), key=lambda entry: entry.name != "html"):
        with grid.container(border=True, vertical_alignment="center", height="stretch"):
            _offer(entry, requests)
    requests.saver.send("file_saver")


def _make_files(requests: _Requests, explanation: Explanation, options: Options, stem: str) -> None:
    if requests.refused_for != (subject := (id(explanation), options.picture, options.dialect)):
        requests.refusals, requests.refused_for = {}, subject
    while requests.wanted:
        entry = FORMATS[requests.wanted.pop(0)]
        try:
            requests.saver.add(stem + entry.extension, entry.mime, entry.render(explanation, options))
        except TrepanError as error:
            requests.refusals[entry.name] = str(error)


def _offer(entry: Format, requests: _Requests) -> None:
    # Above the button, so that it appears where the visitor clicked, even at the foot of the window.
    if refusal := requests.refusals.get(entry.name):
        show_problem(refusal)
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.button(
            entry.extension,
            f"download_{entry.name}",
            on_click=callback(requests.wanted.append, entry.name),
            type="primary" if entry.name == "html" else "secondary",
            icon=":material/download:",
            width=100,
        )
        st.markdown(entry.description)


def _options(workspace: Workspace, explanation: Explanation) -> Options:
    choices, study = workspace.choices, workspace.study
    depth = st.number_input(
        "Levels to draw in pictures", 0, value=None, placeholder="All", **kept(choices, "depth", None)
    )
    ways = {
        "Nothing": None,
        "The selected node": workspace.selected,
        "The row open in what-if": workspace.row,
    }
    ways = {name: way for name, way in ways.items() if way or name == "Nothing"}
    way = "Nothing"
    if len(ways) > 1:
        way = st.radio("Pick out in pictures", ways, **kept(choices, "highlight", way, among=ways))
    else:
        st.caption("To pick out a path in pictures, first select a node or a row on the Explore page.")
    dialect = st.selectbox(
        "Database for the SQL",
        DIALECTS,
        format_func=lambda name: DIALECTS[name].title,
        help="Standard SQL suits SQLite, DuckDB and PostgreSQL. Any other database needs its own dialect.",
        **kept(choices, "dialect", STANDARD.name),
    )
    rows = None
    if study and st.toggle(
        "Put example rows in the report",
        help=f"Up to {MOST_EXAMPLES} held-out rows where tree and model differ. Otherwise it holds none.",
        **kept(choices, "report_rows", False),
    ):
        rows = example_rows(study, explanation.tree)
    return Options(depth, ways[way], rows, dialect)
