"""Errors as the visitor sees them: a cause and a way out, never a traceback."""

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.state.jobs import UNEXPECTED
from trepan_core.errors import TrepanError


def show_problem(message: object) -> None:
    st.error(markdown_text(message), icon=":material/error:")


def show_warning(message: str) -> None:
    st.warning(markdown_text(message), icon=":material/warning:")


def apologise(error: Exception) -> bool:
    """The last resort, for whatever a page raises. Streamlit has logged it already."""
    show_problem(error if isinstance(error, TrepanError) else UNEXPECTED)
    return True
