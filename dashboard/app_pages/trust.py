"""How far the tree can be trusted, and the tree to take away."""

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.messages import show_warning
from dashboard.sections.common.rules import rule_cards
from dashboard.sections.common.tables import rows_table
from dashboard.sections.common.waiting import need_explanation, need_workspace, show_needs_model
from dashboard.sections.common.widgets import go_to, kept
from dashboard.sections.trust.downloads import downloads
from dashboard.sections.trust.scorecard import fidelity_charts, key_figures
from dashboard.sections.trust.stability import stability_section
from trepan_core.evaluation.cases import Cases

workspace = need_workspace("Find out how far a tree can be trusted")
explanation, study = need_explanation(workspace), workspace.study
tree = explanation.tree


def explore(panel: str) -> None:
    workspace.choices.update(explore_view="Tree", explore_panel=panel)
    go_to("explore")


def explore_rule(path: str) -> None:
    workspace.selected = path
    explore("This node")


st.subheader(f":gray[{markdown_text(workspace.title)}:] {markdown_text(explanation.headline)}", anchor=False)
if tree.classes and tree.target.note:
    st.caption(markdown_text(tree.target.note))
for warning in explanation.provenance.warnings:
    show_warning(warning)

titles = ["Fidelity", "Rule by rule", "Where they differ", "Stability", "Download"]
fidelity, rules, differences, stability, download = st.tabs(
    titles, **kept(workspace.choices, "trust_view", titles[0])
)

if fidelity.open:
    with fidelity:
        key_figures(explanation, is_unseen=workspace.inputs.is_held_out_unseen)
        if explanation.provenance.about_held_out:
            st.caption(markdown_text(explanation.provenance.about_held_out))
        fidelity_charts(
            workspace, explanation, Cases.held_out(study, tree) if study and not tree.classes else None
        )

if rules.open:
    with rules:
        rule_cards(explanation, workspace.choices, explore_rule)

if differences.open:
    with differences:
        if study is None:
            show_needs_model("Showing rows")
        elif cases := Cases.held_out(study, tree).differing():
            count = f"They differ on {len(cases):,} of {explanation.held_out.fidelity.count:,} held-out rows."
            st.caption(count if tree.classes else "The held-out rows, with the largest misses first.")
            rows_table(workspace, cases, then=lambda: explore("What if"))
        else:
            st.success("Tree and model agree on every held-out row.", icon=":material/check_circle:")

if stability.open:
    with stability:
        stability_section(workspace, explanation)

if download.open:
    with download:
        downloads(workspace, explanation)
