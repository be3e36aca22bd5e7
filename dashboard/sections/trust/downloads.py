"""The tree in every format of the engine's table."""

import streamlit as st

from dashboard.sections.common.messages import show_problem
from dashboard.sections.common.sharing import TITLE, Requests, story_of
from dashboard.sections.common.widgets import kept
from dashboard.state.callbacks import callback
from dashboard.state.workspace import Workspace
from trepan_core.evaluation.cases import MOST_EXAMPLES, example_rows
from trepan_core.export import FORMATS, Options, Story
from trepan_core.export.code.dialects import DIALECTS, STANDARD
from trepan_core.export.formats import Format
from trepan_core.result import Explanation


def downloads(workspace: Workspace, explanation: Explanation) -> None:
    requests = Requests.of_this_tab()
    formats, choices = st.columns([2, 1], gap="medium")
    with choices.card("Options", height="content"):
        options = _options(workspace, explanation)
    requests.make_files(workspace, explanation, options)
    grid = formats.grid(2, min_column_width=300)
    for entry in sorted(FORMATS.values(), key=lambda entry: entry.name not in ("html", "pptx")):
        with grid.container(border=True, vertical_alignment="center", height="stretch"):
            _offer(entry, requests)
    requests.saver.send("file_saver")


def _offer(entry: Format, requests: Requests) -> None:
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
    usual = Story(explanation).title
    st.text_input("Title of the report and the slides", placeholder=usual, **kept(choices, TITLE, ""))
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
        "Put some of the tree's mistakes in the report",
        help=f"Up to {MOST_EXAMPLES} held-out rows where tree and model differ. Otherwise it holds none.",
        **kept(choices, "report_rows", False),
    ):
        rows = example_rows(study, explanation.tree)
    story = story_of(workspace, explanation)
    return Options(depth, ways[way], rows, dialect, story.given_title, story.stability)
