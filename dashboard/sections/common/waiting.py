"""What a page shows until it has what it needs. Each function ends the page's script if it must wait."""

from typing import TYPE_CHECKING

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.messages import show_problem
from dashboard.sections.common.progress import watch
from dashboard.sections.start.check_card import check_card
from dashboard.sections.start.demo_cards import demo_cards
from dashboard.state.callbacks import callback
from dashboard.state.visitors import current_visit
from dashboard.state.workspace import Workspace
from trepan_core.settings import SETTINGS

if TYPE_CHECKING:
    from trepan_core.result import Explanation


def need_workspace(promise: str) -> Workspace:
    """`promise` says what the page will show."""
    visit = current_visit()
    if (training := visit.training) and not training.is_done:
        watch(training, "Training a network")
        st.stop()
    if visit.loading and not visit.loading.wait(0.5):
        watch(visit.loading, f"Reading and checking {markdown_text(visit.inputs.title)}")
        st.stop()
    if visit.workspace is None:
        st.subheader(promise, anchor=False)
        if visit.inputs.title:
            with st.card(markdown_text(visit.inputs.title), height="content"):
                check_card(visit, visit.current_intake)
        st.page_link(
            "app_pages/start.py",
            label="Bring your own table and model, or pick a demo:",
            icon=":material/upload_file:",
        )
        demo_cards()
        st.stop()
    visit.workspace.apply_wording()
    return visit.workspace


def need_explanation(workspace: Workspace) -> "Explanation":
    run = workspace.run
    if run.job and not run.job.wait(0.1):
        watch(run.job, "Growing the tree")
        st.stop()
    if run.explanation is None:
        show_no_tree(workspace)
        st.stop()
    return run.explanation


def show_no_tree(workspace: Workspace) -> None:
    job = workspace.run.job
    if job and job.problem:
        show_problem(job.problem)
        for fix in (fix for fix in job.fixes if fix.options.keys() <= SETTINGS.keys()):
            fixed = workspace.run.settings.changed(**fix.options)
            st.button(fix.label, icon=":material/build:", on_click=callback(workspace.grow, fixed))
    else:
        st.markdown(":orange[:material/stop_circle:] Growth was stopped early.")
    if workspace.study:
        st.button(
            "Grow again", icon=":material/refresh:", on_click=callback(workspace.grow, workspace.run.settings)
        )


def show_needs_model(what: str) -> None:
    st.info(
        f"{what} needs the table and the model, and a saved tree holds neither. Give them on the Start page."
    )
