"""Widgets that show a value of the visit's, so that neither a refresh nor another page loses it."""

from collections.abc import Callable, Container
from secrets import token_hex
from typing import Any

import streamlit as st

from dashboard.sections.common.messages import show_refusal
from dashboard.state.callbacks import callback
from trepan_core.errors import TrepanError
from trepan_core.options import Option
from trepan_core.tables.reading.hints import items_of


def showing(name: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Keywords for a widget that shows `value` and hands a new one to `on_change`."""
    state = st.session_state
    key = state.get(f"{name}.key", name)
    if state.get(key, value) != value:
        # A new widget, or a message on its way with the old value would pass for the visitor's change.
        key = state[f"{name}.key"] = f"{name}-{token_hex(4)}"
    # Setting the state sends the value to the browser once. A widget that appears later, in a popover or on
    # a slow network, would show its default and report that. So keep sending until the widget has spoken.
    if key not in state:
        state[f"{name}.spoken"] = False
    if not state.get(f"{name}.spoken"):
        state[key] = value

    def changed() -> None:
        state[f"{name}.spoken"] = True
        try:
            on_change(state[key])
        except TrepanError as error:  # The widget goes back to `value`.
            show_refusal(error)

    return {"key": key, "on_change": callback(changed)}


def kept(
    choices: dict[str, Any], key: str, default: Any, among: Container[Any] | None = None
) -> dict[str, Any]:
    """The same for a value kept in `choices`: `st.toggle("Play", **kept(visit.choices, "animate", True))`.

    Give `among` if the widget's options can change. One that has a default keeps its value when emptied.
    """

    def keep(new: Any) -> None:
        if new is not None or default is None:
            choices[key] = new

    value = choices.get(key, default)
    return showing(key, value if among is None or value in among else default, keep)


def option_control(option: Option, value: Any, on_change: Callable[[Any], object], prefix: str = "") -> None:
    """The widget for an option's kind. `on_change` gets None for an empty field."""

    def tied(shown: Any, read: Callable[[Any], Any] = lambda new: new) -> dict[str, Any]:
        widget = showing(f"{prefix}option_{option.name}", shown, lambda new: on_change(read(new)))
        return {"label": option.label, "help": option.help, **widget}

    match option.kind:
        case "switch":
            st.toggle(**tied(bool(value)))
        case "choice":
            chosen = value if isinstance(value, str) else None
            st.selectbox(options=option.choices, index=None, placeholder="Automatic", **tied(chosen))
        case "count":
            low, high = option.bounds
            # Unless it starts at None, Streamlit reports its starting value for a field that was emptied.
            st.number_input(
                min_value=low,
                max_value=high,
                value=None,
                placeholder="No limit" if option.default is None else None,
                **tied(value, lambda new: value if new is None and option.default is not None else new),
            )
        case "names":
            text = ", ".join(map(str, value or ()))
            st.text_input(placeholder="With commas between", **tied(text, lambda new: items_of(new) or None))
        case _:
            st.text_input(placeholder="Automatic", **tied(value or "", lambda new: new or None))


def go_to(page: str) -> None:
    """On the next run. Callbacks come before the pages are declared, so `follow_link` does the going."""
    st.session_state["next_page"] = page


def follow_link() -> None:
    if page := st.session_state.pop("next_page", None):
        st.switch_page(f"app_pages/{page}.py", query_params=st.query_params.to_dict())
