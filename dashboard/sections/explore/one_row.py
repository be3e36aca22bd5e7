"""Why the model gives one row its answer, and what would change it."""

from collections.abc import Callable, Hashable
from dataclasses import asdict
from typing import Any, TypeVar

import streamlit as st

from dashboard.charts.curve import curve_chart
from dashboard.escaping import markdown_text
from dashboard.sections.common.chart import show_chart
from dashboard.sections.common.progress import outcome
from dashboard.sections.common.widgets import kept
from dashboard.state.callbacks import callback
from dashboard.state.workspace import Workspace
from trepan_core.models.oracle import NO_MODEL
from trepan_core.questions.findings import ABOUT_THE_MODEL, Way, Ways
from trepan_core.result import Explanation
from trepan_core.study import Study
from trepan_core.tree import Tree
from trepan_core.tree.wording import Wording

T = TypeVar("T")
_LIMITS = {"fixed": "Fixed", "rising": "May only rise", "falling": "May only fall"}
_WORTH_WAITING = 0.4
"""In seconds. Most answers come sooner, and the page is then drawn only once."""


def one_row_cards(workspace: Workspace, study: Study, explanation: Explanation, row: dict[str, Any]) -> None:
    tree = explanation.tree
    options = vars(explanation.settings) | {"words": asdict(Wording.of(tree))}

    def asked(name: str, about: Hashable, work: Callable[[], T]) -> T | None:
        job = workspace.latest_job(name, (workspace.run.id, *row.values(), about), lambda _: work())
        job.wait(_WORTH_WAITING)
        return outcome(job, "Asking the model")

    why, change = (one.container(gap="xxsmall") for one in st.columns(2, border=True, gap="xsmall"))
    with why:
        st.markdown("**Why?**")
        if reason := asked("why", None, lambda: study.why(row, **options)):
            st.markdown(markdown_text(reason.text))
            st.caption(markdown_text(reason.evidence))

    with change:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown("**What would change it?**", width="stretch")
            with st.popover(
                "Limits", type="tertiary", icon=":material/tune:", disabled=not study.oracle.can_ask
            ):
                limits = _limits(workspace, tree, explanation.settings.exclude)
        if study.oracle.can_ask:
            # The visitor's own list says which columns are fixed.
            free: dict[str, Any] = options | limits | {"exclude": ()}
            _offer(workspace, row, asked("ways", repr(limits), lambda: study.what_would_change(row, **free)))
        else:
            st.caption(NO_MODEL)
    st.caption(ABOUT_THE_MODEL)

    # Last, as it takes longest to draw.
    with why:
        if reason and study.oracle.can_ask:
            column = _column_picker(workspace, tree, next((one.column for one in reason.conditions), None))
            if curve := asked("curve", column, lambda: study.curve(row, column, **options)):
                show_chart(curve_chart(curve), "The model's answer as this column moves", "curve")


def _offer(workspace: Workspace, row: dict[str, Any], ways: Ways | None) -> None:
    def apply(way: Way) -> None:
        workspace.row, workspace.row_name = row | way.edits, None

    for number, way in enumerate(ways or ()):
        st.button(
            markdown_text(way.text),
            f"way_{number}",
            on_click=callback(apply, way),
            width="stretch",
            wrap=True,
        )
    if ways is not None:
        st.caption("Click one to try it." if ways else markdown_text(ways.text))


def _column_picker(workspace: Workspace, tree: Tree, usual: str | None) -> str:
    names = tree.schema.names
    return st.selectbox(
        "How it moves with",
        names,
        format_func=lambda name: f"As {tree.schema[name].title_with_unit} moves",
        label_visibility="collapsed",
        **kept(workspace.choices, "curve_column", usual or names[0], among=names),
    )


def _limits(workspace: Workspace, tree: Tree, excluded: tuple[str | int, ...]) -> dict[str, Any]:
    choices, schema = workspace.choices, tree.schema
    if tree.classes:
        classes = dict(zip(tree.classes, tree.target.legend, strict=True))
        choice = kept(choices, "to_class", None, among=classes)
        to = st.selectbox(
            "Change it to", classes, None, classes.__getitem__, placeholder="Any other answer", **choice
        )
    else:
        to = st.number_input(
            "Bring it to", value=None, placeholder="A marked change", **kept(choices, "to_number", None)
        )
    limits: dict[str, Any] = {"to": to}
    for kind, label in _LIMITS.items():
        names = [one.name for one in schema.columns if kind == "fixed" or one.kind != "category"]
        if kind in choices:  # The table may have changed.
            choices[kind] = [name for name in choices[kind] if name in names]
        start = [name for name in excluded if name in names and kind == "fixed"]
        limits[kind] = st.multiselect(
            label, names, format_func=lambda name: schema[name].title, **kept(choices, kind, start)
        )
    return limits
