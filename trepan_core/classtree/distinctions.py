"""Which distinctions between classes a model draws, how surely, and which of them a decision tree misses."""

from dataclasses import dataclass

import numpy as np
from scipy.special import rel_entr

from trepan_core.classtree.answers import probabilities_at, probabilities_of
from trepan_core.classtree.tree import BinClassTree
from trepan_core.study import Study
from trepan_core.tree import Tree

_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Distinctions:
    """Means over the held-out rows, with one entry a branch."""

    reach: np.ndarray
    """The model's probability of coming to the branch."""
    sureness: np.ndarray
    """The share of that on the likelier side: 0.5 is a toss-up. NaN if none comes, or with labels only."""
    drawn: np.ndarray
    """In nats, what a decision tree with no tests would miss."""
    missed: np.ndarray
    """In nats, what this one misses. These add up to KL(model ‖ tree)."""

    @property
    def worst_first(self) -> list[int]:
        return np.argsort(-self.missed, kind="stable").tolist()


def distinctions(classes: BinClassTree, study: Study, tree: Tree) -> Distinctions:
    by_node = np.array([_smoothed(probabilities_at(node), sum(node.counts)) for node in tree.nodes])
    leaves = tree.apply(study.held_out.rows)
    sums = np.zeros((4, len(classes.branches)))
    for rows in np.array_split(np.arange(len(leaves)), len(leaves) * classes.n_classes // _CELLS_AT_ONCE + 1):
        model = probabilities_of(study.held_out.answers.take(rows), classes.n_classes)
        left, right = classes.paths.side_totals(model.T)
        drawn, missed = (divergence(classes, model, guess) for guess in (by_node[:1], by_node[leaves[rows]]))
        sums += [(left + right).sum(1), np.maximum(left, right).sum(1), drawn.sum(0), missed.sum(0)]
    reach, likelier, drawn, missed = sums / len(leaves)
    is_known = (reach > 0) & (study.held_out.answers.probabilities is not None)
    return Distinctions(reach, likelier / np.where(is_known, reach, np.nan), drawn, missed)


def divergence(classes: BinClassTree, p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """KL(p ‖ q) for each row, as one term a branch: that of its sides, times p's chance of reaching it."""
    (p_left, p_right), (q_left, q_right) = classes.paths.side_totals(p.T), classes.paths.side_totals(q.T)
    # A branch that q never reaches adds nothing: the infinite term belongs to the branch that cut it off.
    q_reach = q_left + q_right
    scale = (p_left + p_right) / np.where(q_reach > 0, q_reach, 1)
    terms = rel_entr(p_left, q_left * scale) + rel_entr(p_right, q_right * scale)
    return np.where(q_reach > 0, terms, 0).clip(min=0).T


def _smoothed(probabilities: np.ndarray, n_rows: int) -> np.ndarray:
    """With one more row, spread over all classes, lest a pure leaf make the divergence infinite."""
    return (n_rows * probabilities + 1 / len(probabilities)) / (n_rows + 1)
