"""Set the tree's size, and watch it grow."""

import streamlit as st

from dashboard.components.tree_view import growth_view
from dashboard.escaping import markdown_text
from dashboard.sections.common.messages import show_warning
from dashboard.sections.common.sharing import Requests, sharing_buttons
from dashboard.sections.common.waiting import need_workspace
from dashboard.sections.common.widgets import kept
from dashboard.sections.grow.comparisons import pinned_runs, size_chart, sweep_section
from dashboard.sections.grow.run_status import once_grown, pin_button, while_growing
from dashboard.sections.grow.settings_panel import settings_panel
from dashboard.state.visitors import current_visit
from trepan_core.export.view import held_out_notes

visit = current_visit()
workspace = need_workspace("Watch a tree learn to imitate a model, split by split")
run = workspace.run
if run.job:
    run.job.wait(0.15)  # Time for the first steps, so that the old tree gives way to a tree and not a gap.
# Read once, and in this order: the run goes on in another thread while the page is drawn.
is_growing, explanation, steps = run.is_growing, run.explanation, list(run.steps)

with st.container(horizontal=True, wrap=False, gap="medium", key="panel_and_tree"):
    panel, stage = st.container(width=290), st.container()

with panel:
    st.subheader(markdown_text(workspace.title), anchor=False, wrap=False)
    sharing_buttons(workspace, explanation)
    settings_panel(workspace)
    with st.container(border=True, gap="xsmall"):
        if is_growing:
            while_growing(run, len(steps))
        else:
            once_grown(workspace, explanation)
    pin_button(workspace)
    animate = st.toggle("Play the growth step by step", **kept(visit.choices, "animate", True))
    st.markdown("[Compare with CART, pins and a sweep ↓](#compare)")
    for warning in explanation.provenance.warnings if explanation else ():
        show_warning(warning)

with stage:
    if steps:
        growth_view(
            steps,
            run_id=run.id,
            key="growth",
            running=is_growing,
            animate=animate,
            notes=held_out_notes(explanation) if explanation else None,
            height=480,
            fill_but=76,
        )
    elif is_growing:
        st.skeleton(height=680)

st.subheader("Compare", anchor="compare")
titles = ["Fidelity against size", "Pinned runs", "Sweep both settings"]
size, pins, sweep = st.tabs(titles, **kept(workspace.choices, "comparison", titles[0]))
if size.open and explanation:
    with size:
        size_chart(workspace, explanation)
if pins.open:
    with pins:
        pinned_runs(workspace)
if sweep.open:
    with sweep:
        sweep_section(workspace)

Requests.of_this_tab().saver.send("file_saver")
