"""The Audit page's controls, apart from those of the second model."""

import streamlit as st

from dashboard.sections.common.widgets import showing
from dashboard.state.audits import Request, change_request
from dashboard.state.workspace import Workspace
from trepan_core.study import Study


def group_choice(workspace: Workspace, study: Study) -> None:
    st.selectbox(
        "Groups by",
        study.check.other_columns,
        None,
        placeholder="Choose a column",
        label_visibility="collapsed",
        width=280,
        **showing(
            "audit_group", Request.of(workspace).group, lambda name: change_request(workspace, group=name)
        ),
    )


def sharing_switch(workspace: Workspace, question: str) -> None:
    def share(is_on: bool) -> None:
        others = Request.of(workspace).shared - {question}
        change_request(workspace, shared=others | {question} if is_on else others)

    is_on = question in Request.of(workspace).shared
    st.toggle("Put this in the report and the slides", **showing(f"share_{question}", is_on, share))
