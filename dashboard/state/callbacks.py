"""Streamlit keeps the callback of every widget that it has ever drawn, and ours hold tables and models.

It offers no way to drop them, so this reaches inside. If a later version moves things, memory is merely held
for longer, and a browser test says so.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx


def forget_widgets_not_drawn() -> None:
    """Call it at the end of a page."""
    context: Any = get_script_run_ctx()
    widgets = _widgets(context)
    with suppress(AttributeError):
        for widget in widgets.keys() - context.shared.widget_ids_this_run.snapshot():
            del widgets[widget]


def session_ender() -> Callable[[], None]:
    """A function to call when this tab disconnects. If it comes back, it needs only its visit."""
    context: Any = get_script_run_ctx()
    session_id, widgets, fragments = context.session_id, _widgets(context), context.fragment_storage

    def end() -> None:
        if not runtime.get_instance().is_active_session(session_id):
            runtime.get_instance().close_session(session_id)
            widgets.clear()
            fragments.clear()

    def end_soon() -> None:
        with suppress(RuntimeError):  # No loop: the cache was cleared, and nobody has disconnected.
            asyncio.get_running_loop().call_soon(end)

    return end_soon


def _widgets(context: Any) -> dict[str, object]:
    with suppress(AttributeError):
        return context.session_state._state._new_widget_state.widget_metadata
    return {}
