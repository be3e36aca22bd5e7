"""Click a node to read its rule, or follow one row."""

from functools import partial

import streamlit as st

from dashboard.components.tree_view import tree_view
from dashboard.escaping import markdown_text
from dashboard.sections.common.progress import worked_out
from dashboard.sections.common.rules import chosen_rules
from dashboard.sections.common.tables import rows_table, rules_table
from dashboard.sections.common.waiting import need_explanation, need_workspace, show_needs_model
from dashboard.sections.common.widgets import kept
from dashboard.sections.explore.node_details import node_details, node_distributions
from dashboard.sections.explore.one_row import one_row_cards
from dashboard.sections.explore.what_if import followed_row, what_if
from dashboard.sections.explore.words import words_editor
from trepan_core.evaluation.cases import Cases
from trepan_core.export.view import held_out_notes

NODE, WHAT_IF = "This node", "What if"
TREE, RULES, ROWS, WORDS = "Tree", "All rules", "Rows at this node", "Names and units"

workspace = need_workspace("Read each rule aloud, and ask what if")
explanation, study = need_explanation(workspace), workspace.study
tree = explanation.tree
cases = None
if study:
    sort_rows = partial(Cases.of, study, tree)
    cases = worked_out(workspace, "cases", lambda _: sort_rows(), "Sorting the rows")
node = tree[workspace.selected or ""]
here = cases.at(node.path) if cases else None


def select(path: str | None) -> None:
    workspace.selected = path
    workspace.choices.update(explore_view=TREE, explore_panel=NODE)


def show_what_if() -> None:
    workspace.choices.update(explore_view=TREE, explore_panel=WHAT_IF)


tree_tab, rules_tab, rows_tab, words_tab = st.tabs(
    [TREE, RULES, ROWS, WORDS], **kept(workspace.choices, "explore_view", TREE)
)
if tree_tab.open:
    with tree_tab.container(horizontal=True, wrap=False, gap="medium", key="tree_and_panel"):
        stage, panel = st.container(), st.container(width=390)
    node_tab, what_if_tab = panel.tabs([NODE, WHAT_IF], **kept(workspace.choices, "explore_panel", NODE))
    row = followed_row(workspace, tree, cases) if what_if_tab.open else None
    if row and study:
        with stage.container(gap="xxsmall"):
            one_row_cards(workspace, study, explanation, row)
    else:
        stage.empty()  # The tree keeps its place, or it would be drawn afresh with each tab.
    with stage:
        tree_view(
            tree,
            key=f"explore_{workspace.run.id}",
            selected=None if what_if_tab.open else workspace.selected,
            row=row,
            notes=held_out_notes(explanation),
            height=440,
            fill_but=135,
            on_select=select,
        )
    if node_tab.open:
        with node_tab:
            node_details(explanation, node)
            if here:
                node_distributions(here, node)
    else:
        with what_if_tab:
            what_if(workspace, tree, cases)

if rules_tab.open:
    with rules_tab:
        with st.container(horizontal=True, vertical_alignment="center"):
            leaves = chosen_rules(tree, workspace.choices)
            st.caption(markdown_text(tree.target.note))
        rules_table(explanation, leaves, select)

if rows_tab.open:
    with rows_tab:
        if study is None:
            show_needs_model("Showing rows")
        elif here is not None:
            st.caption(f"{here.in_words}, which meet this rule: {markdown_text(tree.rule(node).on_its_own)}.")
            rows_table(workspace, here, then=show_what_if)

if words_tab.open:
    with words_tab:
        words_editor(workspace, tree)
