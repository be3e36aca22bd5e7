"""The tree alone, large, under one sentence."""

import streamlit as st

from dashboard.components.tree_view import growth_view
from dashboard.escaping import markdown_text
from dashboard.state.callbacks import callback
from dashboard.state.visit import Visit
from trepan_core.export.view import held_out_notes


def present_button(visit: Visit) -> None:
    st.button(
        "Present",
        icon=":material/slideshow:",
        help="Hide the controls. The arrow keys step through growth, and Esc comes back.",
        on_click=callback(setattr, visit, "wants_to_present", True),
        disabled=visit.workspace is None or visit.workspace.explanation is None,
        width="stretch",
    )


def presentation(visit: Visit) -> None:
    assert visit.workspace and visit.workspace.explanation
    run, explanation = visit.workspace.run, visit.workspace.explanation
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.header(markdown_text(explanation.headline), anchor=False)
        st.button(
            "Leave",
            type="tertiary",
            shortcut="Esc",
            on_click=callback(setattr, visit, "wants_to_present", False),
        )
    growth_view(
        run.steps,
        run_id=run.id,
        key="talk",
        notes=held_out_notes(explanation),
        height=400,
        fill_but=150,
        large=True,
    )
