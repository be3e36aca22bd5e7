"""Undo and Redo, beside the links to the pages."""

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.state.callbacks import callback
from dashboard.state.visit import Visit


def undo_line(visit: Visit) -> None:
    past, future = visit.history.past, visit.history.future
    # Drawn even when it is empty, or all that follows would be drawn afresh as it came.
    with st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False, key="undo_line"
    ):
        if past:
            st.caption(markdown_text(past[-1].change), wrap=False, text_alignment="right")
            st.button("Undo", "undo", on_click=callback(visit.undo), icon=":material/undo:", size="small")
        if future:
            change = markdown_text(future[-1].change)
            st.button(
                "Redo",
                "redo",
                help=change,
                on_click=callback(visit.redo),
                icon=":material/redo:",
                size="small",
            )
