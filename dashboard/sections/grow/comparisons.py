"""Beneath the growing tree: fidelity against size, pinned runs, and the sweep."""

from typing import Any

import streamlit as st

from dashboard.charts.fidelity import against_size
from dashboard.charts.grids import sweep_map
from dashboard.components.tree_view import tree_view
from dashboard.escaping import markdown_text
from dashboard.sections.common.chart import show_chart
from dashboard.sections.common.figures import evidence_for, size_of
from dashboard.sections.common.messages import show_warning
from dashboard.sections.common.progress import outcome
from dashboard.sections.common.waiting import show_needs_model
from dashboard.sections.common.widgets import kept
from dashboard.sections.grow.settings_panel import settings_in_words
from dashboard.state.callbacks import callback
from dashboard.state.jobs import Job
from dashboard.state.run import Run
from dashboard.state.visitors import current_visit
from dashboard.state.workspace import MOST_PINS, Workspace
from trepan_core.evaluation.sweep import MAX_NODES, MIN_EXAMPLES
from trepan_core.models.oracle import NO_MODEL
from trepan_core.result import Explanation
from trepan_core.reuse import fitting_settings
from trepan_core.settings import Settings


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
    runs = [*dict.fromkeys(filter(None, [workspace.saved, *workspace.pins, workspace.run]))]
    if len(runs) == 1 and not workspace.pins:
        st.caption(
            f"Pin this tree and change a setting, to see them side by side. {MOST_PINS} can stay pinned."
        )
        return
    grid = st.grid(2, min_column_width=420)
    for run in runs:
        if run.explanation is None:
            continue
        fidelity, tree = run.explanation.held_out.fidelity, run.explanation.tree
        card = grid.card(f"{fidelity.value:.1%} with {size_of(tree)}", caption=evidence_for(fidelity))
        with card.header_extras:
            _pin_buttons(workspace, run)
        with card:
            if marks := _marks(workspace, run):
                st.markdown(marks)
            st.caption(settings_in_words(run.settings))
            tree_view(tree, key=f"pinned_{run.id}", height=480, max_height=480)


def _marks(workspace: Workspace, run: Run) -> str:
    """Whatever keeps a tree from being compared with the current one as an equal."""
    part = workspace.changed_since(run)
    marks = [
        run.as_saved and ":gray-badge[Saved tree]",
        not run.is_complete and ":orange-badge[:material/stop_circle: Stopped early]",
        part and f":orange-badge[:material/history: Tree and figure are from before {part} changed]",
    ]
    return " ".join(mark for mark in marks if isinstance(mark, str))


def _pin_buttons(workspace: Workspace, run: Run) -> None:
    visit, study = current_visit(), workspace.study
    if run is workspace.run:
        st.badge("Current", color="violet")
    elif not workspace.changed_since(run):
        st.button("Return to it", f"return_{run.id}", on_click=callback(workspace.show, run))
    elif run.as_saved:
        st.button(
            "Open it again",
            f"reopen_{run.id}",
            on_click=callback(visit.open_saved, "the saved tree", run.as_saved),
        )
    elif study:
        st.button(
            "Regrow",
            f"regrow_{run.id}",
            help="Its settings, on the present rows and model.",
            on_click=callback(lambda: workspace.grow(fitting_settings(run.settings, study))),
        )
    if run in workspace.pins:
        st.button("Unpin", f"unpin_{run.id}", on_click=callback(visit.unpin, run))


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
            workspace.swept = workspace.run.settings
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

    now, best = workspace.run.settings, result.suggestion
    if workspace.swept and _with_pair_of(best.settings, workspace.swept) != _with_pair_of(best.settings, now):
        show_warning(
            "This sweep was made with other settings, so its figures are not those of the trees that you "
            "would get now. Run it again."
        )
    heat_map, advice = st.columns([2, 1], gap="medium")
    with heat_map:
        show_chart(sweep_map(result), "Held-out fidelity for each pair of settings")
    with advice:
        st.markdown(f"**Suggested: {size_of(best.tree)}**  \n{settings_in_words(best.settings)}")
        st.caption(
            "The smallest within a point of the best on fresh synthetic rows, which shade the map. The "
            "held-out rows play no part, so their figures flatter no cell. "
            f"This one's fidelity is {markdown_text(best.fidelity.figure)}: {evidence_for(best.fidelity)}."
        )
        st.button(
            "Use these settings",
            type="primary",
            on_click=callback(lambda: workspace.grow(_with_pair_of(best.settings, workspace.run.settings))),
        )


def _with_pair_of(cell: Settings, others: Settings) -> Settings:
    return others.changed(max_nodes=cell.max_nodes, min_examples_per_node=cell.min_examples_per_node)
