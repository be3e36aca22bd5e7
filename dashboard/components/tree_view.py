"""The tree view as a Streamlit component.

Hooks for browser tests: the view is `[data-role=tree-view]`, with `data-nodes`, and for growth `data-run`,
`data-step`, `data-steps` and `data-playing`. A node is `[data-path=yn]`, with `data-kind` (test or leaf),
`data-way` (on or off), `aria-selected` and `aria-expanded`. Every button has a name.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from dashboard.state.callbacks import callback
from trepan_core.export.view import GrowthFrames, scene_of, script, style_sheet
from trepan_core.growth.steps import Step
from trepan_core.tree import Tree

_SCRIPT = script() + Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Shown:
    step: int
    """The step on screen with `report_steps`, and otherwise the last one."""
    selected: str | None
    """The path of the clicked node, if that step's tree has it."""


def tree_view(
    tree: Tree,
    *,
    key: str,
    selected: str | None = None,
    row: Any = None,
    notes: Mapping[str, str] | None = None,
    height: int = 560,
    max_height: int = 780,
    fill_but: int | None = None,
    on_select: Callable[[str | None], None] | None = None,
) -> str | None:
    """Show a tree, and return the path of the selected node. The root's path is "", so compare with None.

    A change of `selected` selects that node, and so does a click, which also calls `on_select` before the
    page reruns. `row` has its way picked out. `notes` adds a sentence to the tooltips, by path. The view
    is `height` tall, or up to `max_height` if the tree needs it. With `fill_but`, it is as tall as the window
    but for that many pixels, and at least `height`.
    """
    given, chosen = f"{key}.given", f"{key}.chosen"
    if key not in st.session_state or st.session_state.get(given) != selected:
        st.session_state[given] = st.session_state[chosen] = selected

    def clicked() -> None:
        st.session_state[chosen] = st.session_state[key]["click"]["path"]
        if on_select:
            on_select(st.session_state[chosen])

    path = _within(tree, st.session_state.get(chosen))
    looks = {"selected": path, "height": height, "maxHeight": max_height, "fillBut": fill_but}
    _mount(key, scene_of(tree, row, notes) | looks, clicked)
    return path


def growth_view(
    steps: Sequence[Step],
    *,
    run_id: str,
    key: str,
    running: bool = False,
    animate: bool = True,
    report_steps: bool = False,
    notes: Mapping[str, str] | None = None,
    height: int = 640,
    fill_but: int | None = None,
) -> Shown:
    """Play a run's steps: one at least. While `running`, pass the longer list on each rerun.

    A new `run_id` starts again. With `report_steps` the page reruns at each step, so that charts can follow.
    `notes` is for the last step's tooltips.
    """
    frames = st.session_state.get(f"{key}.frames")
    if frames is None or frames.run_id != run_id:
        frames = st.session_state[f"{key}.frames"] = GrowthFrames(run_id)
    playback = {"running": running, "animate": animate, "reportSteps": report_steps}
    looks = {"notes": dict(notes or {}), "height": height, "fillBut": fill_but}
    state = _mount(key, frames.scene(steps) | playback | looks)

    reports = {name: report for name, report in state.items() if report and report.get("run") == run_id}
    step = last = len(steps) - 1
    if report_steps:
        step = reports["step"]["step"] if "step" in reports else 0 if animate else last
    return Shown(step, _within(steps[step].tree, reports.get("click", {}).get("path")))


def _within(tree: Tree, path: str | None) -> str | None:
    return path if path in tree.positions else None


def _mount(key: str, scene: dict[str, Any], on_click: Callable[[], None] = lambda: None) -> Any:
    # The registry belongs to the running server, which may be younger than this module.
    component = st.components.v2.component("tree_view", js=_SCRIPT, css=style_sheet())
    return component(
        key=key, data=scene, on_click_change=callback(on_click), on_step_change=callback(lambda: None)
    )
