"""The held-out figures of one tree."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.charts.bars import ranking
from dashboard.charts.fidelity import scores
from dashboard.charts.frame import ACCENT, NEUTRAL
from dashboard.charts.grids import confusion
from dashboard.charts.tree_against_model import tree_against_model
from dashboard.sections.common.chart import show_chart
from dashboard.sections.common.figures import evidence_for
from trepan_core.evaluation.cases import Cases
from trepan_core.evaluation.scorecard import constant_answer
from trepan_core.phrases import percent
from trepan_core.result import Explanation
from trepan_core.targets.scores import Score

MOST_LINES = 12
_CLASS_TITLES = (
    "Fidelity: the tree agrees with the model",
    "Accuracy: the model agrees with the label",
    "Accuracy: the tree agrees with the label",
)
_NUMBER_TITLES = (
    "Fidelity: variation explained",
    "Accuracy: the model's R² on the label",
    "Accuracy: the tree's R² on the label",
)
_NOT_THE_WORLD = "The tree describes the model, not the world."


def key_figures(explanation: Explanation, model_is_ours: bool) -> None:
    card = explanation.held_out
    grid = st.grid(4 if card.typical_miss else 3, min_column_width=240)

    def figure(title: str, score: Score, remark: str) -> None:
        with grid.container(border=True, height="stretch", gap="xxsmall"):
            st.metric(title, score.words(score.value, 1))
            st.caption(f"{evidence_for(score)}. {remark}")

    titles = _NUMBER_TITLES if card.typical_miss else _CLASS_TITLES
    figure(titles[0], card.fidelity, "No split was chosen by these rows.")
    if card.typical_miss:
        figure("Typical miss, tree from model", card.typical_miss, "Half of the rows are nearer.")
    if card.model_accuracy and card.tree_accuracy:
        unseen = model_is_ours and not explanation.provenance.has_test_table
        remark = (
            "It never saw these rows."
            if unseen
            else "It may have been trained on these rows, which would flatter it."
        )
        figure(titles[1], card.model_accuracy, remark)
        figure(titles[2], card.tree_accuracy, _NOT_THE_WORLD)
    else:
        grid.caption(f"{_NOT_THE_WORLD} Accuracy needs a label with answers of the tree's kind.")


def fidelity_charts(explanation: Explanation, cases: Cases | None) -> None:
    card, tree = explanation.held_out, explanation.tree
    names, colours = tree.target.legend, tree.target.colours
    left, right = st.columns(2)

    if card.ranges:
        with _card(
            left, "Tree against model", "Held-out rows. The nearer the dotted line, the smaller the miss."
        ):
            show_chart(
                tree_against_model(explanation, cases), "The tree's answers against the model's", "against"
            )

    with _card(right if card.ranges else left, "Against simpler answers", "Fidelity, with its 95% interval."):
        rivals = {
            "This tree": card.fidelity,
            "CART with as many conditions": card.cart_same_conditions,
            "CART with as many nodes": card.cart_same_nodes,
            f'Always "{tree.target.words(constant_answer(explanation.steps))}"': card.commonest,
        }
        show_chart(
            scores([*rivals], [*rivals.values()], [ACCENT, *[NEUTRAL] * 3]), "Fidelity beside three baselines"
        )

    title, caption = "By class", "How often the tree follows when the model gives each class."
    if card.ranges:
        title, caption = "By size", "The typical miss when the model's answer lies in each band."
    with _card(left, title, caption):
        labels = _largest([score.count for score in card.by_class])
        picked = (
            [names[at] for at in labels],
            [card.by_class[at] for at in labels],
            [colours[at] for at in labels],
        )
        show_chart(scores(*picked), caption, "by_class")

    if not card.ranges:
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

    what = "The typical miss" if card.ranges else "Fidelity"
    with _card(
        right, "By rule", f"{what} for the rules that most rows meet. The next tab spells them all out."
    ):
        leaves = sorted(tree.leaves, key=lambda leaf: -leaf.reach)[:MOST_LINES]
        titles = [f"{percent(leaf.reach)} of rows → {tree.words(leaf)}" for leaf in leaves]
        by_rule = [explanation.score_at(leaf) for leaf in leaves]
        show_chart(scores(titles, by_rule, [colours[leaf.label] for leaf in leaves]), f"{what} for each rule")


def _card(column: DeltaGenerator, title: str, caption: str) -> DeltaGenerator:
    return column.card(title, caption=caption, height="content")


def _largest(sizes: list[int]) -> list[int]:
    positions = sorted(sorted(range(len(sizes)), key=lambda at: -sizes[at])[: 2 * MOST_LINES])
    if len(positions) < len(sizes):
        st.caption(f"The {len(positions)} commonest of {len(sizes):,}.")
    return positions
