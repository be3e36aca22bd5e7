"""One click from nothing to a tree."""

import streamlit as st

from dashboard.demos import DEMOS, Demo
from dashboard.visits import current_visit


def demo_cards(then: str | None = None) -> None:
    """A click loads the demo, and goes to the page `then` if there is one."""
    grid = st.grid(len(DEMOS), min_column_width=200)
    for demo in DEMOS:
        with grid.container(border=True, height="stretch"):
            st.markdown(f"**{demo.title}**")
            st.caption(demo.description)
            st.space("stretch")
            st.button("Grow its tree", f"demo_{demo.name}", on_click=_open, args=(demo, then), type="primary")


def _open(demo: Demo, then: str | None) -> None:
    current_visit().load(demo.inputs)
    if then:
        st.switch_page(then, query_params=st.query_params.to_dict())
