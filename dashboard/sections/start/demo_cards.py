"""One click from nothing to a tree."""

import streamlit as st

from dashboard.demos import DEMOS, Demo
from dashboard.escaping import markdown_text
from dashboard.sections.common.widgets import go_to
from dashboard.state.callbacks import callback
from dashboard.state.inputs import File
from dashboard.state.visitors import current_visit


def demo_cards(then: str | None = None) -> None:
    """A click loads the demo, and goes to the page `then` if there is one."""
    grid = st.grid(len(DEMOS), min_column_width=170)
    for demo in DEMOS:
        with grid.container(border=True, height="stretch", gap="xsmall"):
            st.markdown(f"**{demo.title}**")
            st.caption(demo.description)
            with st.container(horizontal=True, height="stretch", vertical_alignment="bottom", gap="xsmall"):
                st.button(
                    "Grow its tree", f"demo_{demo.name}", on_click=callback(_open, demo, then), type="primary"
                )
                with st.popover("Files", type="tertiary"):
                    for file in demo.files:
                        download_file(file, key=f"demo_file_{file.name}")


def download_file(file: File, key: str) -> None:
    label, icon = markdown_text(file.name), ":material/download:"
    st.download_button(
        label,
        callback(lambda: file.content),
        file.name,
        key=key,
        on_click="ignore",
        type="tertiary",
        icon=icon,
    )


def _open(demo: Demo, then: str | None) -> None:
    current_visit().open_demo(demo.inputs)
    if then:
        go_to(then)
