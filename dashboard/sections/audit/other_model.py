"""What the model is compared with: a second model, a column of predictions, or another cut-off."""

from functools import partial
from typing import Any

import streamlit as st

from dashboard.sections.common.messages import show_problem
from dashboard.sections.common.widgets import showing
from dashboard.sections.start.check_card import NO_TRUST, fix_buttons, is_refused
from dashboard.sections.start.model_card import model_files, model_options
from dashboard.sections.start.uploads import drop_zone, receive
from dashboard.state.audits import Request, Stop, change_request
from dashboard.state.callbacks import callback
from dashboard.state.inputs import Inputs
from dashboard.state.workspace import Workspace
from trepan_core.result import Explanation
from trepan_core.study import Study


def other_side(workspace: Workspace, study: Study, explanation: Explanation) -> None:
    give = partial(_give, workspace)
    receive("other", lambda *files: give(Request.of(workspace).other.with_parts(*files)))
    request = Request.of(workspace)

    def set_option(name: str, value: Any) -> None:
        give(Request.of(workspace).other.with_options(**{name: value}))

    with st.popover("Compare with", icon=":material/compare_arrows:"), st.container(width=420):
        st.markdown("A second model, with any scalers, encoders or recipe:")
        drop_zone("other", "A second model", several=True)
        st.selectbox(
            "Proof: a column of its predictions" if request.other.model else "Or a column of its predictions",
            study.check.other_columns,
            None,
            placeholder="None",
            **showing(
                "other_predictions", request.other.options.predictions, partial(set_option, "predictions")
            ),
        )
        if explanation.tree.classes or request.other_threshold:
            st.number_input(
                "Its cut-off"
                if request.other.model or request.other.options.predictions
                else "Or another cut-off",
                0.001,
                0.999,
                None,
                0.05,
                "%g",
                placeholder="The same as this model's",
                **showing(
                    "other_threshold",
                    request.other_threshold,
                    lambda new: change_request(workspace, other_threshold=new),
                ),
            )
    if request.other.model or request.other.options.predictions:
        with st.popover("Model options"):
            model_options(request.other.options, set_option, prefix="other_")
    model_files(request.other, give)


def show_stop(workspace: Workspace, stop: Stop) -> None:
    if is_refused(stop.fixes):
        show_problem(NO_TRUST)
        return
    show_problem(stop.problem)
    fix_buttons(stop.fixes, Request.of(workspace).other, partial(_give, workspace), str(id(stop.fixes)))
    if stop.recipe:
        st.download_button(
            "Our guess at its recipe, to correct and give back with the model",
            callback(stop.recipe.to_json),
            "recipe.json",
            icon=":material/download:",
            on_click="ignore",
            type="tertiary",
        )


def _give(workspace: Workspace, other: Inputs) -> None:
    change_request(workspace, other=other)
