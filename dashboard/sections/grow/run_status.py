"""How the current run stands, and what can be done with it."""

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.figures import evidence_for, size_of
from dashboard.sections.common.progress import watch
from dashboard.sections.common.waiting import show_no_tree
from dashboard.state.callbacks import callback
from dashboard.state.workspace import Run, Workspace
from trepan_core.result import Explanation


def while_growing(run: Run, n_steps_shown: int) -> None:
    assert run.job
    watch(run.job, "Growing", has_news=lambda: len(run.steps) > n_steps_shown)
    st.button("Stop", icon=":material/stop:", on_click=callback(run.stop))


def once_grown(workspace: Workspace, explanation: Explanation | None) -> None:
    if explanation:
        # Playback may still be showing an earlier step.
        which = "The finished tree" if workspace.run.is_complete else "The tree so far"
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

    label = "Pinned" if run in workspace.pins else "Pin"
    is_off = run.explanation is None or run in workspace.pins
    st.button(label, icon=":material/keep:", on_click=callback(pin), disabled=is_off, width="stretch")
