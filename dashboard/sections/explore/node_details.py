"""All about the selected node."""

import plotly.graph_objects as go
import streamlit as st

from dashboard.charts.bars import spread
from dashboard.charts.pair import pair_chart
from dashboard.escaping import markdown_text
from dashboard.sections.common.chart import show_chart
from dashboard.sections.common.figures import evidence_for, in_colour
from dashboard.sections.common.rules import show_rule
from trepan_core.evaluation.cases import Cases
from trepan_core.evaluation.distribution import distribution, scatter
from trepan_core.phrases import percent
from trepan_core.result import Explanation
from trepan_core.tree import Condition, Node, Op
from trepan_core.tree.condition_text import condition_words

_MOST_CLASSES = 5


def node_details(explanation: Explanation, node: Node) -> None:
    tree = explanation.tree
    show_rule(tree, node)
    agreement = explanation.score_at(node)
    with st.container(horizontal=True, wrap=False):
        st.metric("Rows that come here", markdown_text(percent(node.reach)))
        st.metric(agreement.title, markdown_text(agreement.figure) if agreement.count else None)
    commonest = node.commonest(_MOST_CLASSES)
    mix = " &ensp; ".join(
        f"{in_colour(tree, tree.target.legend[label], label)}:&nbsp;{markdown_text(percent(share))}"
        for label, share in commonest
    )
    facts = {
        ":gray[Held&nbsp;out]": evidence_for(agreement),
        ":gray[Evidence]": f"{node.n_real:,} real and {node.n_synthetic:,} synthetic rows",
        ":gray[Model says]": mix,
    }
    if outcome := explanation.outcome_at(node):
        facts[":gray[In&nbsp;reality]"] = markdown_text(outcome)
    if node.stop:
        facts[":gray[Why a leaf]"] = markdown_text(node.stop.reason)
    st.table(facts, border="horizontal")


def node_distributions(cases: Cases, node: Node) -> None:
    """A leaf has no test, so it shows the last one on its way."""
    tree = cases.tree
    test = node.test or next(reversed(tree.tests_to(node)), None)
    if test is None or not len(cases):
        return
    st.caption(
        f"{cases.in_words} here, held-out ones too, coloured by the model's answer. "
        "Shaded values meet the condition."
    )
    grid = st.grid(3, min_column_width=300, gap=("small", "large"))
    for index, condition in enumerate(test.conditions):
        chart, left_out = _pair_view(cases, condition) if condition.pair else _column_view(cases, condition)
        words = condition_words(condition, tree.schema, brief=True)
        with grid.container(gap="xxsmall"):
            st.markdown(f"**{markdown_text(words)}**" + f" :gray[· {left_out}]" * bool(left_out))
            if chart:
                show_chart(chart, f"The rows here, against the condition {words}", f"spread_{index}")


def _column_view(cases: Cases, condition: Condition) -> tuple[go.Figure, str]:
    """With the rows that it leaves out, in words."""
    has_cut = condition.op in (Op.AT_MOST, Op.ABOVE)
    values = distribution(cases, condition.column, condition.threshold if has_cut else None)
    why = "missing or rare" if values.column.kind == "category" else "missing"
    return spread(values, condition, cases.tree.target), f"{values.n_left_out:,} {why}" * bool(
        values.n_left_out
    )


def _pair_view(cases: Cases, condition: Condition) -> tuple[go.Figure | None, str]:
    rows = scatter(cases, condition.subject)
    chart = pair_chart(rows, condition, cases.tree.target) if len(rows.points) else None
    return chart, f"{rows.n_left_out:,} missing" * bool(rows.n_left_out)
