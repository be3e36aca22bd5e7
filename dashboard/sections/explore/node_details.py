"""All about the selected node."""

import streamlit as st

from dashboard.charts.bars import spread
from dashboard.escaping import markdown_text
from dashboard.sections.common.chart import show_chart
from dashboard.sections.common.figures import evidence_for, in_colour
from dashboard.sections.common.rules import show_rule
from trepan_core.evaluation.cases import Cases
from trepan_core.evaluation.distribution import distribution
from trepan_core.phrases import percent
from trepan_core.result import Explanation
from trepan_core.tree import Node, Op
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
        has_cut = condition.op in (Op.AT_MOST, Op.ABOVE)
        values = distribution(cases, condition.column, condition.threshold if has_cut else None)
        why = "missing or rare" if values.column.kind == "category" else "missing"
        left_out = f" :gray[· {values.n_left_out:,} {why}]" if values.n_left_out else ""
        with grid.container(gap="xxsmall"):
            st.markdown(f"**{markdown_text(condition_words(condition, tree.schema, brief=True))}**{left_out}")
            show_chart(
                spread(values, condition, tree.target),
                f"The values of {values.column.title}",
                f"spread_{index}",
            )
