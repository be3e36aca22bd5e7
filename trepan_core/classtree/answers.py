"""What a model or a decision tree answers, as class probabilities. A bare label counts as certainty."""

import numpy as np

from trepan_core.classtree.tree import BinClassTree, Names
from trepan_core.models.answers import Answers
from trepan_core.models.check import speed
from trepan_core.study import Study
from trepan_core.tables.schema import Rows
from trepan_core.tables.subsets import sample_positions
from trepan_core.tree import Node, Tree

_MOST_ROWS = 5_000
_LEANING = 0.65


def probabilities_of(answers: Answers, n_classes: int) -> np.ndarray:
    if (given := answers.probabilities) is None:
        return (answers.values[:, None] == np.arange(n_classes)).astype(float)
    return np.pad(given, [(0, 0), (0, max(n_classes - given.shape[1], 0))])[:, :n_classes]


def probabilities_at(node: Node) -> np.ndarray:
    """The model's mean probabilities at a node of a decision tree, or else how its labels divide there."""
    return np.array(node.probabilities or node.shares)


def hesitant_row(study: Study, rows: Rows) -> int:
    """The position of a row, among the first few thousand, on which the model leans but has doubts."""
    n_rows = min(len(rows), _MOST_ROWS, speed.rows_to_check(study.oracle.affordable))
    probabilities = study.oracle.real_rows(rows, np.arange(n_rows)).answers.probabilities
    return 0 if probabilities is None else int(np.abs(probabilities.max(axis=1) - _LEANING).argmin())


def confusions_of_model(study: Study, names: list[str]) -> BinClassTree:
    """From a sample of the growth rows, so that the held-out rows choose nothing."""
    answers = study.growth.answers.take(sample_positions(len(study.growth), _MOST_ROWS))
    return BinClassTree.from_probabilities(probabilities_of(answers, len(names)), names)


def confusions_of_tree(tree: Tree, names: Names) -> BinClassTree:
    """For a saved tree, whose model is gone: classes that share leaves become siblings."""
    leaves = [np.sqrt(leaf.reach) * probabilities_at(leaf) for leaf in tree.leaves if leaf.reach]
    return BinClassTree.from_probabilities(leaves, names)
