"""The held-out figures of one tree."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.charts.bars import paired_ranking, ranking
from dashboard.charts.fidelity import scores
from dashboard.charts.frame import ACCENT, NEUTRAL
from dashboard.charts.grids import confusion
from dashboard.charts.tree_against_model import tree_against_model
from dashboard.sections.common.chart import show_chart
from dashboard.sections.common.figures import evidence_for
from dashboard.sections.common.progress import worked_out
from dashboard.state.workspace import Workspace
from trepan_core.evaluation.cases import Cases
from trepan_core.evaluation.importance import MOST_COLUMNS
from trepan_core.evaluation.scorecard import Scorecard, constant_answer
from trepan_core.phrases import counted, percent, reading_order
from trepan_core.result import Explanation
from trepan_core.reuse import OTHER_ROWS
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


def key_figures(explanation: Explanation, is_unseen: bool) -> None:
    """`is_unseen` is whether the model is known never to have seen the held-out rows."""
    card = explanation.held_out
    grid = st.grid(4 if card.typical_miss else 3, min_column_width=240)

    def figure(title: str, score: Score, remark: str) -> None:
        with grid.container(border=True, height="stretch", gap="xxsmall"):
            st.metric(title, score.words(score.value, 1))
            st.caption(f"{evidence_for(score)}. {remark}")

    titles = _NUMBER_TITLES if card.typical_miss else _CLASS_TITLES
    is_fair = OTHER_ROWS not in explanation.provenance.warnings
    figure(titles[0], card.fidelity, "No split was chosen by these rows." * is_fair)
    if card.typical_miss:
        figure("Typical miss, tree from model", card.typical_miss, "Half of the rows are nearer.")
    if card.model_accuracy and card.tree_accuracy:
        remark = (
            "It never saw these rows."
            if is_unseen
            else "It may have been trained on these rows, which would flatter it."
        )
        figure(titles[1], card.model_accuracy, remark)
        figure(titles[2], card.tree_accuracy, _NOT_THE_WORLD)
    else:
        grid.caption(f"{_NOT_THE_WORLD} Accuracy needs a label with answers of the tree's kind.")


def fidelity_charts(workspace: Workspace, explanation: Explanation, cases: Cases | None) -> None:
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
    labels, is_long = reading_order(names), len(names) > MOST_LINES and not card.ranges
    if card.ranges:
        title, caption = "By size", "The typical miss when the model's answer lies in each band."
    elif is_long:
        given = [at for at in labels if card.by_class[at].count]
        labels = sorted(given, key=lambda at: card.by_class[at].value)[:MOST_LINES]
        caption += f" The {len(labels)} weakest of {len(names):,}."
    with _card(left, title, caption):
        picked = (
            [names[at] for at in labels],
            [card.by_class[at] for at in labels],
            [colours[at] for at in labels],
        )
        show_chart(scores(*picked), caption, "by_class")

    if is_long:
        with _card(left, "Who answers what", "The commonest differences: the model's class → the tree's."):
            _differences(card, names)
    elif not card.ranges:
        with _card(left, "Who answers what", "Held-out rows. Off the diagonal, tree and model differ."):
            matrix = card.confusion_matrix()[labels][:, labels]
            show_chart(confusion(matrix, picked[0]), "The confusion matrix of model and tree")

    with _card(right, "Columns that matter", "Points of fidelity lost when a column is shuffled."):
        _importance(workspace, explanation)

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


def _importance(workspace: Workspace, explanation: Explanation) -> None:
    """The model's beside the tree's, so that what the tree leaves out shows."""
    tree, study, ours = explanation.tree, workspace.study, dict(explanation.held_out.importance)
    losses = {"The tree": ours}
    if study and study.oracle.can_ask and len(study.check.features) <= MOST_COLUMNS:
        measure = partial(study.importance, **vars(explanation.settings))
        if theirs := worked_out(
            workspace, "importance", lambda job: measure(progress=job.report), "Asking the model"
        ):
            losses["The model"] = theirs
    names = {
        name: max(one.get(name, 0) for one in losses.values()) for one in losses.values() for name in one
    }
    if not (shown := sorted(names, key=lambda name: -names[name])[:MOST_LINES]):
        st.caption("This tree tests no column.")
        return
    points = {
        who: [100 * one[name] if name in one else None for name in shown] for who, one in losses.items()
    }
    chart = paired_ranking([tree.schema[name].title for name in shown], points, if_none="not tested")
    show_chart(chart, "The importance of each column", "importance")


def _differences(card: Scorecard, names: list[str]) -> None:
    """In a matrix of many classes, the few cells that matter are too small to read."""
    pairs = sorted((one for one in card.confusion if one[0] != one[1]), key=lambda one: -one[2])
    if not pairs:
        st.caption("Tree and model agree on every held-out row.")
        return
    shown, rest = pairs[:MOST_LINES], pairs[MOST_LINES:]
    titles, counts = [f"{names[model]} → {names[tree]}" for model, tree, _ in shown], [n for *_, n in shown]
    chart = ranking(titles, counts, [counted(count, "row") for count in counts])
    show_chart(chart, "The pairs of classes on which model and tree differ most", "differences")
    if rest:
        st.caption(f"And {counted(sum(n for *_, n in rest), 'row')} in {counted(len(rest), 'other pair')}.")
