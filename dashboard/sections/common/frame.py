"""What stands around every page."""

from importlib.resources import files

import streamlit as st

from dashboard.state.visit import Visit
from dashboard.state.visitors import KEEP_SECONDS
from trepan_core.phrases import counted

_STYLE = (files("dashboard.sections.common") / "frame.css").read_text("utf-8")


def beyond_the_theme() -> None:
    st.html(f"<style>{_STYLE}</style>")


def expiry_note(visit: Visit) -> None:
    if visit.has_expired:
        minutes = counted(max(round(KEEP_SECONDS / 60), 1), "minute")
        st.info(
            "The visit at this address has ended, so this is a new one. Files and trees are kept for "
            f"{minutes} after the last tab closes, until the server restarts, and only for the browser that "
            "gave them. Give your files again, or open a saved tree.",
            icon=":material/schedule:",
        )
