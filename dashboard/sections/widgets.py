"""Widgets that show a value of the visit's, so that neither a refresh nor another page loses it."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def showing(key: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Keywords for a widget that shows `value` and hands a new one to `on_change`."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def kept(choices: dict[str, Any], key: str, default: Any) -> dict[str, Any]:
    """The same for a value kept in `choices`: `st.toggle("Animate", **kept(visit.choices, "animate", True))`."""
    return showing(key, choices.get(key, default), lambda value: choices.update({key: value}))
