"""Rules spelt out, so that they can be read aloud."""

from collections.abc import Callable
from math import ceil
from typing import Any

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.figures import answer_of, evidence_for
from dashboard.sections.common.widgets import kept
from dashboard.state.callbacks import callback
from trepan_core.phrases import percent, reading_order
from trepan_core.result import Explanation
from trepan_core.tree import Node, Tree
from trepan_core.tree.condition_text import footnotes
from trepan_core.tree.rules import NO_EARLIER_RULE

_RULES_A_PAGE = 12
COMMONEST, IN_TURN, WEAKEST = "Most rows first", "In turn", "Least sure first"


def chosen_rules(tree: Tree, choices: dict[str, Any]) -> list[Node]:
    """The leaves in the order of their numbers; those for one answer only, if the visitor picks one."""
    legend, leaves = tree.target.legend, tree.numbered_leaves
    given = [legend[label] for label in reading_order(legend) if any(leaf.label == label for leaf in leaves)]
    answer = st.selectbox(
        "Only the rules for one answer",
        given,
        None,
        lambda words: f'When does it say "{words}"?',
        placeholder="When does it say…?",
        label_visibility="collapsed",
        width=280,
        **kept(choices, "rule_answer", None, among=given),
    )
    if answer is not None and tree.is_list:
        st.caption("A rule applies only if no earlier one does, even one that is not shown.", width="content")
    return [leaf for leaf in leaves if answer in (None, legend[leaf.label])]


def rule_cards(explanation: Explanation, choices: dict[str, Any], on_open: Callable[[str], None]) -> None:
    """`on_open` gets the path of a leaf."""
    tree = explanation.tree
    with st.container(horizontal=True, vertical_alignment="center"):
        leaves, orders = chosen_rules(tree, choices), [IN_TURN if tree.is_list else COMMONEST, WEAKEST]
        choice = kept(choices, "rule_order", orders[0], among=orders)
        order = st.segmented_control("Order", orders, required=True, label_visibility="collapsed", **choice)
        st.caption(
            "How often the model agrees with a rule is not the probability of the outcome."
            if tree.classes
            else "On half of a rule's rows, the tree is nearer to the model than the typical miss."
        )
        n_pages = ceil(len(leaves) / _RULES_A_PAGE)
        # Another order or filter starts again at its first page.
        key = f"rule_page_{n_pages}_{order}_{leaves[0].path}"
        page = st.pagination(n_pages, key=key) if n_pages > 1 else 1

    if order == WEAKEST:
        leaves.sort(key=lambda leaf: -explanation.score_at(leaf).doubt)
    grid = st.grid(3, min_column_width=360)
    for leaf in leaves[(page - 1) * _RULES_A_PAGE : page * _RULES_A_PAGE]:
        share, number = explanation.score_at(leaf), tree.rule_numbers[leaf.path]
        verdict = f"{share.title} {markdown_text(share.figure)}: " if share.count else ""
        title = f"{number}\\. {answer_of(tree, leaf)}, for {markdown_text(percent(leaf.reach))} of rows"
        card = grid.card(title, caption=verdict + evidence_for(share))
        card.header_extras.button("Show", f"show_rule_{leaf.path}", on_click=callback(on_open, leaf.path))
        with card:
            show_rule(tree, leaf)
            if outcome := explanation.outcome_at(leaf):
                st.caption(f"In reality {markdown_text(outcome)}.")


def show_rule(tree: Tree, node: Node) -> None:
    st.markdown(_rule_text(tree, node))
    own = footnotes(node.test.conditions, tree.schema) if node.test else []
    if notes := [*tree.rule(node).footnotes(), *own]:
        with st.popover("All the categories", type="tertiary"):
            st.markdown("\n\n".join(map(markdown_text, notes)))


def _rule_text(tree: Tree, node: Node) -> str:
    """As Markdown, one part a line."""
    rule, parts = tree.rule(node), []
    for index, (heading, lines) in enumerate(
        rule.clauses() or [("", [NO_EARLIER_RULE])] * bool(rule.n_earlier)
    ):
        first = "**Otherwise, if**" if rule.n_earlier and rule.spans else "**If**"
        opening, texts = "**and**" if index else first, [markdown_text(line) for line in lines]
        bullets = "".join(f"\n- {text}" for text in texts)
        parts.append(f"{opening} {heading.lower()}:{bullets}\n\n" if heading else f"{opening} {texts[0]}  \n")
    ending = "a row comes to this test"
    if node.is_divided:
        share = markdown_text(percent(node.fidelity))
        ending = (
            f"the tree answers {answer_of(tree, node)}, but **the model is divided**: it does so for {share}"
        )
    elif node.is_leaf:
        mostly = f" (the model: {markdown_text(caveat)})" if (caveat := tree.caveat(node)) else ""
        ending = f"the tree answers **{answer_of(tree, node)}**{mostly}"
    if parts:
        return "".join([*parts, f"**then** {ending}."])
    return (
        f"For every row, {ending}."
        if node.is_leaf
        else "Every row starts here. **Click any node** to read its rule."
    )
