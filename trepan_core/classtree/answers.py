"""What a model or a decision tree answers, as class probabilities. A bare label counts as certainty."""

from typing import Any

import numpy as np

from trepan_core.classtree.tree import BinClassTree, Names
from trepan_core.evaluation import Trial
from trepan_core.models.oracle import Answers, Oracle
from trepan_core.tables.schema import Rows
from trepan_core.tables.subsets import sample_of
from trepan_core.tree import Node, Tree

_ROWS_TO_ASK = 5_000
_LEANING = 0.65


def probabilities_of(answers: Answers, n_classes: int, rows: Any = slice(None)) -> np.ndarray:
    if answers.probabilities is None:
        return (answers.labels[rows, None] == np.arange(n_classes)).astype(float)
    given = answers.probabilities[rows]
    return np.pad(given, [(0, 0), (0, max(n_classes - given.shape[1], 0))])[:, :n_classes]


def probabilities_at(node: Node) -> np.ndarray:
    """The model's mean probabilities at a node of a decision tree, or else how its labels divide there."""
    return np.array(node.probabilities or node.shares)


def ask(trial: Trial, rows: Rows, n_classes: int) -> np.ndarray:
    return probabilities_of(Oracle(trial.model).ask(rows), n_classes)


def hesitant_row(trial: Trial, rows: Rows) -> int:
    """The position of a row, among the first few thousand, on which the model leans but has doubts."""
    probabilities = Oracle(trial.model).ask(rows[:_ROWS_TO_ASK]).probabilities
    return 0 if probabilities is None else int(np.abs(probabilities.max(axis=1) - _LEANING).argmin())


def confusions_of_model(trial: Trial, names: list[str]) -> BinClassTree:
    """From a sample of the growth rows, so that the held-out rows choose nothing."""
    rows = sample_of(trial.growth_rows, _ROWS_TO_ASK)
    return BinClassTree.from_probabilities(ask(trial, rows, len(names)), names)


def confusions_of_tree(tree: Tree, names: Names) -> BinClassTree:
    """For a saved tree, whose model is gone: classes that share leaves become siblings."""
    leaves = [np.sqrt(leaf.reach) * probabilities_at(leaf) for leaf in tree.leaves if leaf.reach]
    return BinClassTree.from_probabilities(leaves, names)
