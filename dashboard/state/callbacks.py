"""Callbacks hold keys, not tables.

Streamlit keeps the callback of every widget that it has ever drawn, and ours hold tables and models. So the
tab owns each function, and Streamlit gets only a key to it: a weak reference.
"""

import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from dashboard.state.visitors import current_tab


def callback(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    """Wrap whatever Streamlit is to call later: `on_click=callback(workspace.show, run)`."""
    current_tab().callbacks.append(owned := partial(function, *arguments))
    key = weakref.ref(owned)
    # If the function has gone, the browser shows an old page.
    return lambda: (key() or st.rerun)()


@contextmanager
def replacing_callbacks() -> Iterator[None]:
    """Draw a page in this. If it is cut short, old widgets may be on screen, so their callbacks stay."""
    callbacks = current_tab().callbacks
    n_old = len(callbacks)
    yield
    del callbacks[:n_old]
