"""Opens a tree that was saved earlier."""

import streamlit as st

from dashboard.sections.common.messages import show_problem
from dashboard.sections.common.widgets import follow_link, go_to
from dashboard.sections.start.uploads import drop_zone, receive
from dashboard.server.warm_up import import_engine
from dashboard.state.inputs import File
from dashboard.state.visit import Visit
from trepan_core.errors import TrepanError


def saved_tree(visit: Visit) -> None:
    row = st.container(horizontal=True, vertical_alignment="center")

    def open_file(file: File) -> None:
        import_engine()
        from trepan_core.result import Explanation

        try:
            visit.open_saved(file.name, Explanation.from_json(file.content))
            go_to("grow")
        except TrepanError as error:
            show_problem(f"Cannot open {file.name}. {error}")

    receive("saved", open_file)
    follow_link()
    row.markdown("**Or open a saved tree**  \n:gray[The Trust page's .json needs neither model nor table.]")
    with row.container(width=360):
        drop_zone("saved", "Saved tree")
