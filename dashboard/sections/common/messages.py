"""Errors as the visitor sees them: a cause and a way out, never a traceback."""

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.state.jobs import UNEXPECTED
from trepan_core.errors import FixableError, TrepanError
from trepan_core.models.options import MODEL_OPTIONS
from trepan_core.options import reworded
from trepan_core.settings import SETTINGS
from trepan_core.tables.reading.options import READING_OPTIONS, SHEET, TEST_SHEET

_CONTROLS = {
    **{name: f"“{option.label}”" for name, option in SETTINGS.items()},
    **{name: f"“{option.label}” in Model options" for name, option in MODEL_OPTIONS.items()},
    **{name: f"“{option.label}” in Reading options" for name, option in READING_OPTIONS.items()},
    SHEET.name: f"“{SHEET.label}”",
    TEST_SHEET.name: f"“{TEST_SHEET.label}” in Held-out rows",
    "predictions": "“a column of its predictions”",
    "order": "“Order” in the recipe",
    "formulas": "“Formula” in the recipe",
}


def message_text(message: object) -> str:
    """A message of the engine's as Markdown, with each option named as its control is."""
    text = message.problem if isinstance(message, FixableError) else str(message)
    return markdown_text(reworded(text, lambda name: _CONTROLS.get(name, f"“{name.replace('_', ' ')}”")))


def show_problem(message: object) -> None:
    st.error(message_text(message), icon=":material/error:")


def show_warning(message: str) -> None:
    st.warning(message_text(message), icon=":material/warning:")


def show_refusal(error: TrepanError) -> None:
    """For a value that a control cannot take."""
    st.toast(message_text(error), icon=":material/error:", duration="long")


def apologise(error: Exception) -> bool:
    """The last resort, for whatever a page raises. Streamlit has logged it already."""
    show_problem(error if isinstance(error, TrepanError) else UNEXPECTED)
    return True
