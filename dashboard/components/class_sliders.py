"""The class tree with its sliders, as a Streamlit component.

Hooks for browser tests: the view is `[data-role=class-sliders]`. A branch is `[data-branch=2]`. A row has
the exact `data-probability` and, unless it is a folded group, its class's position as `data-class`.
"""

from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from dashboard.state.callbacks import callback
from trepan_core.classtree import BinClassTree
from trepan_core.classtree.branch_names import side_words
from trepan_core.classtree.shape import Side
from trepan_core.targets.classes import class_colours

_HERE = files("dashboard.components")
# An inline module cannot import files, so they are joined.
_SOURCES = [
    files("trepan_core.export.view") / "dom.js",
    *(_HERE / f"class_{part}.js" for part in ("odds", "layout", "controls", "sliders")),
]
_SCRIPT = "\n".join(source.read_text("utf-8") for source in _SOURCES)
_STYLE = (_HERE / "class_sliders.css").read_text("utf-8")


class Start(NamedTuple):
    probabilities: np.ndarray
    caption: str
    """Whose they are, in Markdown."""


def class_sliders(classes: BinClassTree, start: Start, memory: dict[str, Any], key: str) -> np.ndarray:
    """Show the sliders, and return the probabilities at which they were last let go.

    `memory[key]` keeps those. A new shape shows the same probabilities, and a new `start` replaces them.
    """
    order = list(classes.order)
    shape, origin = (
        str(hash(classes)),
        str(hash((classes.names, start.probabilities.tobytes(), start.caption))),
    )

    def remember() -> None:
        move = st.session_state[key]["move"]
        if (move["shape"], move["origin"]) == (shape, origin):
            memory[key] = {**move, "probabilities": np.array(move["probabilities"], float)[np.argsort(order)]}

    if memory.get(key, {}).get("origin") != origin:
        memory[key] = {"shape": shape, "origin": origin, "probabilities": start.probabilities, "view": None}
    last = memory[key]
    scene = {
        "shape": shape,
        "origin": origin,
        "branches": _branches(classes),
        "start": start.probabilities[order].tolist(),
        "probabilities": last["probabilities"][order].tolist(),
        # Probabilities alone would lose the sliders under an impossible branch.
        "view": last["view"] if last["shape"] == shape else None,
    }
    component = st.components.v2.component("class_sliders", js=_SCRIPT, css=_STYLE)
    component(key=key, data=scene, on_move_change=callback(remember))
    return last["probabilities"]


def _branches(classes: BinClassTree) -> list[dict[str, Any]]:
    colours = class_colours(classes.n_classes)

    def described(side: Side) -> dict[str, Any]:
        room = 28 if side.branch is None else 18
        words = {"name": side_words(classes, side, room), "title": side_words(classes, side, 200)}
        first = classes.order[side.start]
        alone = {"class": first, "colour": colours[first]} if side.branch is None else {}
        return side._asdict() | words | alone

    return [
        {"offset": branch.offset, "sides": [*map(described, branch.sides)]} for branch in classes.branches
    ]
