"""How the current run stands, and what can be done with it."""

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.figures import evidence_for, size_of
from dashboard.sections.common.progress import watch
from dashboard.sections.common.waiting import show_no_tree
from dashboard.state.callbacks import callback
from dashboard.state.run import Run
from dashboard.state.workspace import MOST_PINS, Workspace
from trepan_core.result import Explanation


def while_growing(run: Run, n_steps_shown: int) -> None:
    assert run.job
    watch(run.job, "Growing", has_news=lambda: len(run.steps) > n_steps_shown)
    st.button("Stop", icon=":material/stop:", on_click=callback(run.stop))


def once_grown(workspace: Workspace, explanation: Explanation | None) -> None:
    if explanation:
        # Playback may still be showing an earlier step.
        which = "The finished tree" if workspace.run.is_complete else "The tree so far"
        which = "The saved tree, on these rows" if workspace.run.as_saved and workspace.study else which
        st.markdown(f":gray[{which}]  \n**{markdown_text(explanation.headline)}**")
        fidelity, tree = explanation.held_out.fidelity, explanation.tree
        # The headline of a tree of numbers has its intervals already.
        st.caption(
            f"{evidence_for(fidelity) if tree.classes else fidelity.rows('held-out row')}. It has "
            f"{size_of(tree)}."
        )
    if not workspace.run.is_complete:
        show_no_tree(workspace)


def pin_button(workspace: Workspace) -> None:
    run = workspace.run

    def pin() -> None:
        workspace.pin(run)
        workspace.choices["comparison"] = "Pinned runs"

    is_full = not workspace.can_pin and run not in workspace.pins
    st.button(
        "Pinned" if run in workspace.pins else "Pins full" if is_full else "Pin",
        icon=":material/keep:",
        help=f"{MOST_PINS} trees are pinned. Unpin one under Pinned runs." if is_full else None,
        on_click=callback(pin),
        disabled=run.explanation is None or run in workspace.pins or is_full,
        width="stretch",
    )
