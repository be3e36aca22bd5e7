"""What changed, where the model is wrong, and whom it treats differently."""

import streamlit as st

from dashboard.sections.audit.choices import group_choice, sharing_switch
from dashboard.sections.audit.findings import show_audit
from dashboard.sections.audit.other_model import other_side, show_stop
from dashboard.sections.common.messages import show_problem
from dashboard.sections.common.progress import watch
from dashboard.sections.common.waiting import need_explanation, need_workspace, show_needs_model
from dashboard.sections.common.widgets import kept
from dashboard.state.audits import CHANGES, ERRORS, GROUPS, Stop, audit_job

NEEDS = {
    CHANGES: "Compare with a second model, a column of its predictions, or another cut-off. You will see "
    "how many answers change, where, and which side is right there.",
    ERRORS: "Mistakes are counted against the true answers. On the Start page, choose the label column.",
    GROUPS: "Choose a column, such as sex or age, whether or not the model takes it. You will see the rates "
    "in each group, the answers that change with that column alone, and what stands in for it.",
}

workspace = need_workspace("See what changed, where a model is wrong, and whom it treats differently")
explanation, study = need_explanation(workspace), workspace.study
if study is None:
    show_needs_model("An audit")
    st.stop()

tabs = st.tabs([*NEEDS], **kept(workspace.choices, "audit_view", CHANGES))
question, tab = next((question, tab) for question, tab in zip(NEEDS, tabs, strict=True) if tab.open)
with tab:
    with st.container(horizontal=True, vertical_alignment="center"):
        if question == CHANGES:
            other_side(workspace, study, explanation)
        elif question == GROUPS:
            group_choice(workspace, study)
        st.space("stretch")
        sharing_switch(workspace, question)

    if (job := audit_job(workspace, explanation, question)) is None:
        st.info(NEEDS[question], icon=":material/info:")
    elif not job.wait(0.4):
        watch(job, "Searching")
    elif isinstance(job.result, Stop) or (job.problem and question == CHANGES):
        show_stop(
            workspace,
            job.result if isinstance(job.result, Stop) else Stop(job.problem or "", job.fixes, None),
        )
    elif job.result:
        show_audit(workspace, study, explanation, job.result, question)
    else:
        show_problem(job.problem)
