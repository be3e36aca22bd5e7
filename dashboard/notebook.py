"""The dashboard on a table and a model that are already in Python, served by a thread of this process."""

import os
import webbrowser
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from threading import Event, Thread
from typing import Any

import plotly.io

from dashboard.server.launch import USUAL_PORTS, free_port, serve
from dashboard.state.inputs import Inputs, Live
from trepan_core.errors import TableError, TrepanError
from trepan_core.models.model import as_model
from trepan_core.models.options import ModelOptions
from trepan_core.phrases import listed
from trepan_core.tables.schema import named

_HOST, _MOST_SECONDS = "127.0.0.1", 60


@dataclass(frozen=True)
class Link:
    url: str

    def _repr_html_(self) -> str:
        return f'<a href="{self.url}" target="_blank">Open the dashboard</a>'


def open_dashboard(
    rows: Any,
    model: Any = None,
    label: str | None = None,
    test: Any = None,
    roles: Mapping[str, str] | None = None,
    hold_out_by: str | None = None,
    *,
    browser: bool = True,
    **options: Any,
) -> Link:
    """Returns at once; the dashboard lasts as long as this process, and only this machine can reach it.

    The arguments are those of `Study`, but `options` are only those of `load_model`: the tree is set on Grow.
    """
    roles = {**(roles or {}), **({label: "label"} if label else {})}
    columns = named(rows).columns
    if absent := [
        name for name in (*roles, hold_out_by, options.get("predictions")) if name and name not in columns
    ]:
        raise TableError(f"The table has no column {listed(absent)}. Choose from {listed(columns, 30)}.")
    wrapped = None if model is None else as_model(model, **options)
    inputs = Inputs(
        table=Live.of("Your table", copy(rows)),
        model=(Live.of(wrapped.name or "your model", wrapped),) if wrapped else (),
        test=None if test is None else Live.of("Your test table", copy(test)),
        hold_out_by=hold_out_by,
        roles=roles,
        options=wrapped.options if wrapped else ModelOptions().changed(**options),
    )
    port = _serving_port()
    from dashboard.state.visitors import VISITS  # Streamlit is imported by now.

    link = Link(f"http://{_HOST}:{port}/grow?visit={VISITS.invite(inputs)}")
    if browser:
        webbrowser.open(link.url)
    return link


@cache
def _serving_port() -> int:
    """Streamlit allows a process one server."""
    _import_streamlit()
    port, started = free_port(_HOST, USUAL_PORTS), Event()
    Thread(target=serve, args=(_HOST, port, started.set), name="dashboard", daemon=True).start()
    if not started.wait(_MOST_SECONDS):
        raise TrepanError(
            "The dashboard did not start. Restart Python, or run trepan-dashboard in a terminal."
        )
    return port


def _import_streamlit() -> None:
    """That changes how plotly and matplotlib draw, which would spoil the notebook's own charts."""
    template, backend = plotly.io.templates.default, os.environ.get("MPLBACKEND", "")
    import_module("streamlit")
    plotly.io.templates.default, os.environ["MPLBACKEND"] = template, backend
