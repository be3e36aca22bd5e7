"""One audit: its points and figures, and each segment with its rows."""

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.messages import message_text
from dashboard.sections.common.tables import rows_table
from dashboard.sections.common.widgets import go_to, kept
from dashboard.state.workspace import Workspace
from trepan_core.evaluation.cases import Cases
from trepan_core.questions.audit import Audit, Segment
from trepan_core.result import Explanation
from trepan_core.study import Study
from trepan_core.targets.scores import Score


def show_audit(
    workspace: Workspace, study: Study, explanation: Explanation, audit: Audit, question: str
) -> None:
    st.subheader(markdown_text(audit.headline), anchor=False)
    if audit.points[1:]:
        st.markdown("\n".join(f"- {markdown_text(point)}" for point in audit.points[1:]))
    _figures(audit)
    for number, segment in enumerate(audit.segments):
        with st.container(border=True, gap="xxsmall"):
            st.markdown(f"Where **{markdown_text(segment.rule)}**, {markdown_text(segment.claim)}.")
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                st.caption(markdown_text(segment.evidence))
                is_open = st.toggle("Rows", **kept(workspace.choices, f"rows_{question}_{number}", False))
            if is_open:
                _rows(workspace, Cases.held_out(study, explanation.tree), audit, segment, str(number))
    st.caption(message_text(" ".join(audit.notes)))


def _figures(audit: Audit) -> None:
    def cell(score: Score) -> str:
        if not score.count:
            return ":gray[no rows]"
        figure, likely = markdown_text(score.figure), markdown_text(score.likely()).replace(" ", "&nbsp;")
        return f"**{figure}**&nbsp;:gray[:small[({likely})]]  \n:gray[:small[{score.tally}]]"

    columns = {"Each with its 95% interval": [*map(markdown_text, audit.figures)]}
    for measure in audit.measures:
        columns[markdown_text(measure)] = [cell(line[measure]) for line in audit.figures.values()]
    st.table(columns, border="horizontal")


def _rows(workspace: Workspace, held_out: Cases, audit: Audit, segment: Segment, key: str) -> None:
    def explain_row() -> None:
        workspace.choices.update(explore_view="Tree", explore_panel="What if")
        go_to("explore")

    st.caption(f"The {segment.rate.hits:,} cases come first.")
    beside = None if audit.counterpart is None else audit.counterpart.iloc[segment.positions]
    rows_table(
        workspace,
        held_out.take(segment.positions),
        explain_row,
        beside,
        [one.column for one in segment.conditions],
        key,
    )
