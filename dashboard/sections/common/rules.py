"""Rules spelt out, so that they can be read aloud."""

from collections.abc import Callable
from math import ceil
from typing import Any

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.figures import answer_of, evidence_for
from dashboard.sections.common.widgets import kept
from dashboard.state.callbacks import callback
from trepan_core.phrases import percent
from trepan_core.result import Explanation
from trepan_core.tree import Node, Tree

_RULES_A_PAGE = 12
COMMONEST, WEAKEST = "Most rows first", "Least sure first"


def rule_cards(explanation: Explanation, choices: dict[str, Any], on_open: Callable[[str], None]) -> None:
    """`on_open` gets the path of a leaf."""
    tree = explanation.tree
    agreement = {leaf.path: explanation.score_at(leaf) for leaf in tree.leaves}
    n_pages = ceil(tree.n_leaves / _RULES_A_PAGE)
    with st.container(horizontal=True, vertical_alignment="center"):
        choice = kept(choices, "rule_order", COMMONEST)
        order = st.segmented_control(
            "Order", [COMMONEST, WEAKEST], required=True, label_visibility="collapsed", **choice
        )
        st.caption(
            "How often the model agrees with a rule is not the probability of the outcome."
            if tree.classes
            else "On half of a rule's rows, the tree is nearer to the model than the typical miss."
        )
        page = st.pagination(n_pages, key=f"rule_page_{n_pages}_{order}") if n_pages > 1 else 1

    leaves = sorted(
        tree.leaves, key=lambda leaf: -leaf.reach if order == COMMONEST else -agreement[leaf.path].doubt
    )
    grid = st.grid(3, min_column_width=360)
    for leaf in leaves[(page - 1) * _RULES_A_PAGE : page * _RULES_A_PAGE]:
        share = agreement[leaf.path]
        verdict = f"{share.title} {markdown_text(share.figure)}: " if share.count else ""
        title = f"{answer_of(tree, leaf)}, for {markdown_text(percent(leaf.reach))} of rows"
        card = grid.card(title, caption=verdict + evidence_for(share))
        card.header_extras.button("Show", f"show_rule_{leaf.path}", on_click=callback(on_open, leaf.path))
        card.markdown(rule_text(tree, leaf))


def rule_text(tree: Tree, node: Node) -> str:
    """As Markdown, one part a line."""
    parts = []
    for index, (heading, lines) in enumerate(tree.rule(node).clauses()):
        opening, texts = "**and**" if index else "**If**", [markdown_text(line) for line in lines]
        bullets = "".join(f"\n- {text}" for text in texts)
        parts.append(f"{opening} {heading.lower()}:{bullets}\n\n" if heading else f"{opening} {texts[0]}  \n")
    mostly = f" (the model: {node.amount.range_words})" if node.amount and node.amount.range_words else ""
    ending = (
        f"the tree answers **{answer_of(tree, node)}**{mostly}"
        if node.is_leaf
        else "a row comes to this test"
    )
    if parts:
        return "".join([*parts, f"**then** {ending}."])
    return (
        f"For every row, {ending}."
        if node.is_leaf
        else "Every row starts here. **Click any node** to read its rule."
    )
