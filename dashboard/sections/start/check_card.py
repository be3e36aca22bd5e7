"""The Start page's last step: what the model check found, and the ways out."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.messages import message_text, show_problem, show_warning
from dashboard.sections.common.progress import watch
from dashboard.sections.common.widgets import go_to
from dashboard.server.hosting import is_private
from dashboard.state.callbacks import callback
from dashboard.state.inputs import Inputs
from dashboard.state.visit import Visit
from trepan_core.errors import Fix
from trepan_core.options import as_flags
from trepan_core.phrases import joined

if TYPE_CHECKING:
    from dashboard.state.intake import Intake
    from trepan_core.models import Finding

NO_TRUST = (
    "This kind of model file can run code, so it is refused on a server that others can reach. "
    "Save the model as ONNX or skops, or run the dashboard on your own machine."
)


def check_card(visit: Visit, intake: "Intake | None", is_above_recipe: bool = False) -> None:
    # Loading may have ended while the page was being drawn; then the page is out of date.
    if visit.loading and (visit.is_loading or intake is not visit.current_intake):
        watch(visit.loading, "Reading and checking")
        return
    if visit.loading and visit.loading.problem:
        show_problem(visit.loading.problem)
    if visit.dropped:
        dropped = markdown_text(joined(visit.dropped, "and"))
        st.info(f"This change does away with {dropped}. Undo brings all back.", icon=":material/undo:")
    if visit.misfit:
        show_problem(visit.misfit)
    elif intake and intake.findings:
        for finding in intake.findings:
            _show(finding, visit, intake, is_above_recipe)
    else:
        st.caption(
            "Once there is a table and a model, we try one on the other. A model that is fed the wrong "
            "columns or scale would give a confident tree of the wrong thing."
        )

    if visit.misfit:
        st.button("Grow a new tree from these files", on_click=callback(visit.leave_saved_tree))
    elif intake and intake.study:
        is_saved = visit.workspace is not None and visit.workspace.run.as_saved is not None
        st.button(
            "See the saved tree on these rows" if is_saved else "Watch the tree grow",
            icon=":material/account_tree:",
            type="primary",
            on_click=callback(go_to, "grow"),
        )
    elif visit.workspace and visit.workspace.run.as_saved and not visit.workspace.study:
        st.caption(f"{markdown_text(visit.workspace.title)} is open, and will be judged on these files.")
        st.button("Close it, and grow a new tree", on_click=callback(visit.leave_saved_tree))
    elif visit.workspace and visit.inputs.title:
        st.caption(f"Until the check passes, the other pages show {markdown_text(visit.workspace.title)}.")
        st.button("Go back to that", icon=":material/undo:", on_click=callback(visit.go_back))


def _show(finding: "Finding", visit: Visit, intake: "Intake", is_above_recipe: bool) -> None:
    if is_refused(finding.fixes):
        show_problem(NO_TRUST)
        return
    if finding.level == "ok":
        st.markdown(f":green[:material/check_circle:] {message_text(finding.message)}")
    else:
        brief = finding.brief if is_above_recipe else None
        (show_warning if finding.level == "warning" else show_problem)(brief or finding.message)
        if brief:
            from trepan_core.models.feeding.guesses import PREDICTIONS_CODE  # The engine is loaded by now.

            st.caption("To be sure, add the model's own answers to the table, with X as in training:")
            st.code(PREDICTIONS_CODE, wrap_lines=True)
    fix_buttons(finding.fixes, intake.inputs, visit.load, f"{intake.findings.index(finding)}_{id(intake)}")


def is_refused(fixes: Sequence[Fix]) -> bool:
    """Whether the way out is to trust a file, on a server that others can reach."""
    return any("trust" in fix.options for fix in fixes) and not is_private(st.context.headers)


def fix_buttons(fixes: Sequence[Fix], inputs: Inputs, give: Callable[[Inputs], object], key: str) -> None:
    if not fixes:
        return
    buttons = st.container(horizontal=True, gap="xsmall")
    for fix in fixes:
        buttons.button(
            markdown_text(fix.label),
            f"fix_{as_flags(fix.options)}_{key}",
            icon=":material/build:",
            # Made now, so that a click applies to the files that the message names, whatever came since.
            on_click=callback(give, inputs.with_options(**fix.options)),
            wrap=True,
        )
