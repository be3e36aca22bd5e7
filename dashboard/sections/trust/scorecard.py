"""The held-out figures of one tree."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.charts.bars import ranking
from dashboard.charts.fidelity import shares
from dashboard.charts.frame import ACCENT, NEUTRAL
from dashboard.charts.grids import confusion
from dashboard.sections.common.chart import show_chart
from dashboard.sections.common.figures import evidence_for
from trepan_core.evaluation.scorecard import commonest_label
from trepan_core.phrases import percent
from trepan_core.result import Explanation
from trepan_core.targets.scores import Score

MOST_LINES = 12


def key_figures(explanation: Explanation, model_is_ours: bool) -> None:
    card = explanation.held_out
    grid = st.grid(3, min_column_width=260)

    def figure(title: str, share: Score, remark: str) -> None:
        with grid.container(border=True, height="stretch", gap="xxsmall"):
            st.metric(title, f"{share.value:.1%}")
            st.caption(f"{evidence_for(share)}. {remark}")

    figure("Fidelity: the tree agrees with the model", card.fidelity, "No split was chosen by these rows.")
    if card.model_accuracy and card.tree_accuracy:
        unseen = model_is_ours and not explanation.provenance.has_test_table
        remark = (
            "It never saw these rows."
            if unseen
            else "It may have been trained on these rows, which would flatter it."
        )
        figure("Accuracy: the model agrees with the label", card.model_accuracy, remark)
        figure(
            "Accuracy: the tree agrees with the label",
            card.tree_accuracy,
            "The tree describes the model, not the world.",
        )
    else:
        grid.caption(
            "The tree describes the model, not the world. Accuracy needs a label with the model's classes."
        )


def fidelity_charts(explanation: Explanation) -> None:
    card, tree = explanation.held_out, explanation.tree
    names, colours = tree.target.legend, tree.target.colours
    left, right = st.columns(2)

    with _card(left, "Against simpler answers", "Fidelity, with its 95% interval."):
        rivals = {
            "This tree": card.fidelity,
            "CART with as many conditions": card.cart_same_conditions,
            "CART with as many nodes": card.cart_same_nodes,
            f'Always "{names[commonest_label(explanation.steps)]}"': card.commonest,
        }
        show_chart(
            shares([*rivals], [*rivals.values()], [ACCENT, *[NEUTRAL] * 3]), "Fidelity beside three baselines"
        )

    with _card(left, "By class", "How often the tree follows when the model gives each class."):
        labels = _largest([share.count for share in card.by_class])
        picked = (
            [names[at] for at in labels],
            [card.by_class[at] for at in labels],
            [colours[at] for at in labels],
        )
        show_chart(shares(*picked), "Fidelity for each class", "by_class")

    with _card(left, "Who answers what", "Held-out rows. Off the diagonal, tree and model differ."):
        show_chart(confusion(card.confusion_matrix(), names), "The confusion matrix of model and tree")

    with _card(right, "Columns that the tree leans on", "Fidelity lost when a column is shuffled."):
        if card.importance:
            columns, losses = zip(*card.importance[:MOST_LINES], strict=True)
            texts = [f"{100 * loss:z.1f} points" for loss in losses]
            show_chart(
                ranking(columns, [max(loss, 0) for loss in losses], texts),
                "The importance of each column",
                "importance",
            )
        else:
            st.caption("This tree tests no column.")

    with _card(right, "By rule", "The rules that most rows meet. The next tab spells them all out."):
        leaves = sorted(tree.leaves, key=lambda leaf: -leaf.reach)[:MOST_LINES]
        titles = [f"{percent(leaf.reach)} of rows → {names[leaf.label]}" for leaf in leaves]
        by_rule = [card.by_node[tree.positions[leaf.path]] for leaf in leaves]
        show_chart(
            shares(titles, by_rule, [colours[leaf.label] for leaf in leaves]), "Fidelity for each rule"
        )


def _card(column: DeltaGenerator, title: str, caption: str) -> DeltaGenerator:
    return column.card(title, caption=caption, height="content")


def _largest(sizes: list[int]) -> list[int]:
    positions = sorted(sorted(range(len(sizes)), key=lambda at: -sizes[at])[: 2 * MOST_LINES])
    if len(positions) < len(sizes):
        st.caption(f"The {len(positions)} commonest of {len(sizes):,}.")
    return positions
