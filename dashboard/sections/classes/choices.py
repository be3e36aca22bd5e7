"""What the visitor chooses on the class page: a shape, probabilities to start from, a branch to explain."""

from typing import Any, TypeVar

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.components.class_sliders import Start
from dashboard.escaping import markdown_text
from dashboard.sections.common.progress import outcome
from dashboard.sections.common.widgets import kept
from dashboard.state.jobs import Job
from dashboard.state.workspace import Workspace
from trepan_core.classtree import BinClassTree, answers
from trepan_core.classtree.branch_names import branch_words
from trepan_core.classtree.typed import write_list
from trepan_core.evaluation.cases import table_of
from trepan_core.phrases import percent, reading_order
from trepan_core.tree import Node, Tree

T = TypeVar("T")
CONFUSIONS, BALANCED, CHAIN, TYPED = "Confusions", "Balanced", "Chain", "Typed"
ROW, WHAT_IF, LEAF, EQUAL = "A row", "The what-if row", "A leaf", "Equal"


def made_up_names(choices: dict[str, Any]) -> list[str]:
    count = st.number_input("Classes", 2, 100, None, width=130, **kept(choices, "class_count", 5))
    return [f"class {number + 1}" for number in range(count or 5)]


def choose_shape(
    row: DeltaGenerator, choices: dict[str, Any], names: list[str], derived: BinClassTree | None
) -> BinClassTree:
    """The choice goes into `row`, and any lists to type below it. A wrong list raises a TrepanError."""
    ready = {CONFUSIONS: derived} if derived else {}
    ready[BALANCED] = BinClassTree.balanced(len(names), reading_order(names), names)
    ready[CHAIN] = BinClassTree.chain(len(names), reading_order(names), names)
    help = "Balanced halves the classes, Chain takes them one by one, and Typed is your own shape."
    help = f"Confusions makes siblings of the classes that the model mixes up. {help}" if derived else help
    with row:
        choice = _one_of("Shape", [*ready, TYPED], choices, "class_shape", help)
    if choice != TYPED:
        choices["class_last_shape"] = ready[choice]
        return ready[choice]
    last = choices.get("class_last_shape")
    return _typed_shape(choices, last if last and list(last.names) == names else ready[BALANCED])


def choose_start(workspace: Workspace, tree: Tree) -> Start:
    study, choices = workspace.study, workspace.choices
    offered = {
        ROW: study,
        WHAT_IF: workspace.row and (study is None or study.oracle.can_ask),
        LEAF: True,
        EQUAL: True,
    }
    source = _one_of("Start from", [name for name in offered if offered[name]], choices, "class_start")
    if source == EQUAL:
        return equal_start(len(tree.classes))
    if source == LEAF:
        return _leaf_start(tree, _choose_leaf(choices, tree))
    if study is None:
        return _leaf_start(tree, tree.trace(workspace.row).leaf)

    rows = study.check.rows[study.check.features]
    if source == WHAT_IF and workspace.row:
        answered, which = study.oracle.ask(table_of(study, workspace.row)), "the what-if row"
    else:
        job = workspace.job("hesitant row", lambda _: answers.hesitant_row(study, rows))
        number = st.number_input(
            "Row",
            1,
            last := int(rows.index[-1]) + 1,
            None,
            help="The page opens on a row on which the model hesitates.",
            width=140,
            **kept(choices, "class_row", int(rows.index[_finished(job)]) + 1, range(1, last + 1)),
        )
        position = rows.index.searchsorted((number or 1) - 1)  # That very row may have been left out.
        answered = study.oracle.real_rows(rows, np.array([position])).answers
        which = f"row {rows.index[position] + 1:,}"
    caption = (
        f"The sliders start at the model's probabilities for {which}. Each one shifts them between its two "
        "sides, and changes nothing in the model."
    )
    if study.held_out.answers.probabilities is None:
        caption += " It gives only labels, so one class has it all; a leaf shows a mix."
    return Start(answers.probabilities_of(answered, len(tree.classes))[0], caption)


def equal_start(n_classes: int) -> Start:
    caption = (
        "Each branch divides the probability that reaches it. With every *z* at 0, all classes are equal."
    )
    return Start(np.full(n_classes, 1 / n_classes), caption)


def derived_shape(workspace: Workspace, tree: Tree, names: list[str]) -> BinClassTree | None:
    """None for a model that gives only labels, as they show no confusion."""
    if tree.root.probabilities is None:
        return None
    if (study := workspace.study) is None:
        return answers.confusions_of_tree(tree, names)
    return _finished(workspace.job("confusions", lambda _: answers.confusions_of_model(study, names)))


def choose_branch(choices: dict[str, Any], classes: BinClassTree, numbers: list[int]) -> int:
    branches = {f"{branch_words(classes, classes.branches[at])} (branch {at + 1})": at for at in numbers}
    keywords = kept(choices, "class_branch", next(iter(branches)), branches)
    return branches[st.selectbox("Branch", [*branches], label_visibility="collapsed", **keywords)]


def _typed_shape(choices: dict[str, Any], example: BinClassTree) -> BinClassTree:
    """Typing starts from the example, and each number of classes keeps its own text."""
    names, (left, right) = example.names, st.columns([1, 2], gap="medium")
    points = left.text_input(
        "Split points",
        help="For each branch, the number of classes on its upper side: the root first, then the branches "
        "above it, then those below. 2, 1, 1 is balanced, and 1, 1, 1 is a chain.",
        **kept(choices, f"class_points_{len(names)}", write_list(example.split_points)),
    )
    order = right.text_input(
        "Class order",
        help="The names from top to bottom, between commas.",
        **kept(choices, f"class_order_{len(names)}", write_list([names[at] for at in example.order])),
    )
    return BinClassTree.parse(points, order, names)


def _finished(job: Job[T]) -> T:
    """Ends the page's script until the model has answered."""
    job.wait(1)
    if (result := outcome(job, "Asking the model")) is None:
        st.stop()
    return result


def _leaf_start(tree: Tree, leaf: Node) -> Start:
    what = "mean probabilities" if leaf.probabilities else "mix of answers"
    rule = markdown_text(tree.rule(leaf).on_its_own)
    caption = f"The sliders start at the model's {what} in the leaf for {rule}."
    return Start(answers.probabilities_at(leaf), caption)


def _choose_leaf(choices: dict[str, Any], tree: Tree) -> Node:
    leaves = {
        f"Leaf {number}: {tree.words(leaf)}, {percent(leaf.reach)} of rows": leaf
        for number, leaf in enumerate(tree.leaves, 1)
    }
    keywords = kept(choices, "class_leaf", next(iter(leaves)), leaves)
    return leaves[st.selectbox("Leaf", [*leaves], width=260, **keywords)]


def _one_of(
    label: str, options: list[str], choices: dict[str, Any], key: str, help: str | None = None
) -> str:
    keywords = kept(choices, key, options[0], options)
    return st.segmented_control(label, options, required=True, help=help, **keywords)
