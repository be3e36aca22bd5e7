"""Beneath the growing tree: fidelity against size, pinned runs, and the sweep."""

from typing import Any

import streamlit as st

from dashboard.charts.fidelity import against_size
from dashboard.charts.grids import sweep_map
from dashboard.components.tree_view import tree_view
from dashboard.escaping import markdown_text
from dashboard.sections.common.chart import show_chart
from dashboard.sections.common.figures import evidence_for, size_of
from dashboard.sections.common.progress import outcome
from dashboard.sections.common.waiting import show_needs_model
from dashboard.sections.common.widgets import kept
from dashboard.sections.grow.settings_panel import settings_in_words
from dashboard.state.callbacks import callback
from dashboard.state.jobs import Job
from dashboard.state.workspace import MOST_PINS, Workspace
from trepan_core.evaluation.sweep import MAX_NODES, MIN_EXAMPLES
from trepan_core.models.oracle import NO_MODEL
from trepan_core.result import Explanation


def size_chart(workspace: Workspace, explanation: Explanation) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        choice = kept(workspace.choices, "size_unit", "nodes")
        unit = st.segmented_control(
            "Size in", ["nodes", "conditions"], required=True, label_visibility="collapsed", **choice
        )
        st.caption(
            "CART is the usual tree, with one condition a test, fitted to the model's answers on real rows."
        )
    show_chart(against_size(explanation, unit), "Held-out fidelity against the size of the tree, beside CART")


def pinned_runs(workspace: Workspace) -> None:
    if not workspace.pins:
        st.caption(
            f"Pin this tree and change a setting, to see them side by side. {MOST_PINS} can stay pinned."
        )
        return
    grid = st.grid(2, min_column_width=420)
    for run in dict.fromkeys([*workspace.pins, workspace.run]):
        if run.explanation is None:
            continue
        fidelity, tree = run.explanation.held_out.fidelity, run.explanation.tree
        card = grid.card(f"{fidelity.value:.1%} with {size_of(tree)}", caption=evidence_for(fidelity))
        with card.header_extras:
            if run is workspace.run:
                st.badge("Current", color="violet")
            else:
                st.button("Return to it", f"return_{run.id}", on_click=callback(workspace.show, run))
            if run in workspace.pins:
                st.button("Unpin", f"unpin_{run.id}", on_click=callback(workspace.unpin, run))
        with card:
            st.caption(settings_in_words(run.settings))
            tree_view(tree, key=f"pinned_{run.id}", height=480, max_height=480)


def sweep_section(workspace: Workspace) -> None:
    if (study := workspace.study) is None:
        show_needs_model("A sweep")
        return
    if not study.oracle.can_ask:
        st.info(f"A sweep chooses by synthetic rows. {NO_MODEL}")
        return

    def start() -> None:
        examples = sorted({*MIN_EXAMPLES, workspace.run.settings.min_examples_per_node})
        settings: dict[str, Any] = vars(workspace.run.settings) | {
            "max_nodes": MAX_NODES,
            "min_examples_per_node": examples,
        }
        if workspace.sweep is None or workspace.sweep.is_done:
            workspace.sweep = Job(lambda job: study.sweep(progress=job.report, **settings), long=True)

    job, controls = workspace.sweep, st.container(horizontal=True, vertical_alignment="center")
    result = outcome(job, "Growing a tree for each pair") if job else None
    if job and not job.is_done:
        controls.button("Stop the sweep", icon=":material/stop:", on_click=callback(job.cancel))
    else:
        controls.button("Run the sweep", icon=":material/grid_on:", on_click=callback(start))
    controls.caption("Tries each pair of settings, and finds the smallest tree about as good as the best.")
    if result is None:
        return

    heat_map, advice = st.columns([2, 1], gap="medium")
    with heat_map:
        show_chart(sweep_map(result), "Held-out fidelity for each pair of settings")
    with advice:
        best = result.suggestion
        st.markdown(f"**Suggested: {size_of(best.tree)}**  \n{settings_in_words(best.settings)}")
        st.caption(
            "The smallest within a point of the best on fresh synthetic rows, which shade the map. The "
            "held-out rows play no part, so their figures flatter no cell. "
            f"This one's fidelity is {markdown_text(best.fidelity.figure)}: {evidence_for(best.fidelity)}."
        )
        st.button("Use these settings", type="primary", on_click=callback(workspace.grow, best.settings))
