"""Opens a tree that was saved earlier."""

import streamlit as st

from dashboard.inputs import File
from dashboard.sections.messages import show_problem
from dashboard.sections.uploads import drop_zone
from dashboard.sections.widgets import go_to
from dashboard.state import Visit
from dashboard.warm_up import import_engine
from trepan_core.errors import TrepanError


def saved_tree(visit: Visit) -> None:
    def open_file(file: File) -> None:
        import_engine()
        from trepan_core.explanation import Explanation

        try:
            visit.open_saved(file.name, Explanation.from_json(file.content))
        except TrepanError as error:
            st.session_state["saved_problem"] = f"Cannot open {file.name}. {error}"
        else:
            go_to("grow")

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "**Or open a saved tree**  \n:gray[The Trust page's .json needs neither model nor table.]",
            width="content",
        )
        with st.container(width=360):
            drop_zone("saved", "Saved tree", open_file)
    if problem := st.session_state.pop("saved_problem", None):
        show_problem(problem)
