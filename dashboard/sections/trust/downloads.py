"""The tree in every format of the engine's table."""

from pathlib import PurePath

import streamlit as st

from dashboard.sections.common.widgets import kept
from dashboard.state.callbacks import callback
from dashboard.state.workspace import Workspace
from trepan_core.evaluation.cases import MOST_EXAMPLES, example_rows
from trepan_core.export import FORMATS, Options
from trepan_core.result import Explanation


def downloads(workspace: Workspace, explanation: Explanation) -> None:
    formats, choices = st.columns([2, 1], gap="medium")
    with choices.card("Options", height="content"):
        options = _options(workspace, explanation)
    table = workspace.intake and workspace.intake.inputs.table
    stem = f"{PurePath(table.name).stem}-tree" if table else PurePath(workspace.title).stem
    grid = formats.grid(2, min_column_width=300)
    for entry in sorted(FORMATS.values(), key=lambda entry: entry.name != "html"):
        with grid.container(
            horizontal=True, border=True, wrap=False, vertical_alignment="center", height="stretch"
        ):
            st.download_button(
                entry.extension,
                callback(entry.render, explanation, options),
                stem + entry.extension,
                entry.mime,
                key=f"download_{entry.name}",
                on_click="ignore",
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
    rows = None
    if study and st.toggle(
        "Put example rows in the report",
        help=f"Up to {MOST_EXAMPLES} held-out rows where tree and model differ. Otherwise it holds none.",
        **kept(choices, "report_rows", False),
    ):
        rows = example_rows(study, explanation.tree)
    return Options(depth, ways[way], rows)
