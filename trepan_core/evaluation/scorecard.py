"""Every held-out figure about one tree. It holds counts, and no rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from trepan_core.evaluation.cart import Cart
from trepan_core.growth.steps import Step
from trepan_core.models.answers import RealRows
from trepan_core.settings import Settings
from trepan_core.tables.schema import as_category
from trepan_core.targets.scores import Score, Share
from trepan_core.tree import Tree
from trepan_core.tree.routing import route_encoded

LOW_FIDELITY = 0.85
_SHUFFLED_ROWS = 5_000


@dataclass(frozen=True)
class Scorecard:
    confusion: tuple[tuple[int, int, int], ...]
    """The model's class, the tree's (positions in `Tree.classes`) and the count, for each pair seen."""
    by_node: tuple[Score, ...]
    """The tree's fidelity on the rows that reach each of `Tree.nodes`."""
    by_class: tuple[Score, ...]
    """Its fidelity on the rows that the model gives each of `Tree.classes`."""
    by_step: tuple[Score, ...]
    """The fidelity of the tree after each step of growth."""
    commonest: Score
    """The fidelity of always giving the model's commonest class."""
    cart_by_size: tuple[Score, ...]
    """The fidelity of plain CART, fitted to the model's answers, with 0, 1, 2, … tests."""
    cart_same_nodes: Score
    cart_same_conditions: Score
    importance: tuple[tuple[str, float], ...]
    """The fidelity lost when each tested column is shuffled, largest first."""
    tree_accuracy: Score | None = None
    model_accuracy: Score | None = None
    """Agreement with the label column. The model may have been trained on these rows."""

    @property
    def fidelity(self) -> Score:
        return self.by_node[0]

    @property
    def is_low(self) -> bool:
        """Whether a headline must warn that the tree is a poor guide to the model."""
        fidelity = self.fidelity.value
        return fidelity < LOW_FIDELITY or self.commonest.value >= fidelity < 1

    def confusion_matrix(self) -> np.ndarray:
        """A row for each of the model's classes, a column for each of the tree's."""
        matrix = np.zeros((len(self.by_class),) * 2, int)
        for model_class, tree_class, count in self.confusion:
            matrix[model_class, tree_class] = count
        return matrix


def score(steps: Sequence[Step], settings: Settings, held_out: RealRows, cart: Cart) -> Scorecard:
    """Judge the last step's tree."""
    tree, target = steps[-1].tree, steps[-1].tree.target
    names = list(dict.fromkeys(name for step in steps for name in step.tree.tested_columns))
    values, answers = tree.schema.encode(held_out.rows, names), target.read(held_out.answers)
    leaves = route_encoded(tree.nodes, tree.schema, values, names)
    guesses, labels = tree.answers[leaves], target.labels(answers)
    pairs, counts = np.unique(labels * len(target.legend) + target.labels(guesses), return_counts=True)
    curve = cart.by_size(tree, settings, max(tree.n_conditions, (settings.max_nodes - 1) // 2))

    def among(rows: np.ndarray) -> Score:
        return target.score(answers[rows], guesses[rows])

    return Scorecard(
        confusion=tuple(
            (*divmod(pair, len(target.legend)), n)
            for pair, n in zip(pairs.tolist(), counts.tolist(), strict=True)
        ),
        by_node=tuple(among(tree.reach_of(node.path, leaves)) for node in tree.nodes),
        by_class=tuple(among(labels == label) for label in range(len(target.legend))),
        by_step=tuple(target.score(answers, _guesses(step.tree, values, names)) for step in steps),
        commonest=target.score(answers, commonest_label(steps)),
        cart_by_size=curve,
        cart_same_nodes=curve[min(len(tree.tests), len(curve) - 1)],
        cart_same_conditions=curve[min(tree.n_conditions, len(curve) - 1)],
        importance=_importance(tree, values, names, answers),
        tree_accuracy=_accuracy(held_out.truth, tree, guesses),
        model_accuracy=_accuracy(held_out.truth, tree, answers),
    )


def commonest_label(steps: Sequence[Step]) -> int:
    """Among the model's answers on the real rows that the tree grew from."""
    return int(np.argmax(steps[0].tree.root.counts))


def _guesses(tree: Tree, values: np.ndarray, names: list[str]) -> np.ndarray:
    return tree.answers[route_encoded(tree.nodes, tree.schema, values, names)]


def _importance(
    tree: Tree, values: np.ndarray, names: list[str], answers: np.ndarray
) -> tuple[tuple[str, float], ...]:
    rng = np.random.default_rng(0)
    # A small table is repeated, so that each row meets many shuffled values; a large one is sampled.
    rows = np.resize(
        rng.permutation(len(values)), len(values) * (_SHUFFLED_ROWS // len(values)) or _SHUFFLED_ROWS
    )
    values, answers = np.asfortranarray(values[rows]), answers[rows]
    intact = tree.target.score(answers, _guesses(tree, values, names)).value
    losses = {}
    for name in tree.tested_columns:
        column = values[:, names.index(name)]
        original = column.copy()
        rng.shuffle(column)
        losses[name] = float(intact - tree.target.score(answers, _guesses(tree, values, names)).value)
        column[:] = original
    return tuple(sorted(losses.items(), key=lambda loss: -loss[1]))


def _accuracy(column: pd.Series | None, tree: Tree, labels: np.ndarray) -> Share | None:
    """None without labels, or if they are not the model's classes and so cannot be compared with them."""
    if column is None:
        return None
    known = column.notna().to_numpy()
    position = {name: index for index, name in enumerate(tree.classes)}
    truth = np.array([position.get(as_category(cell), -1) for cell in column[known].tolist()], int)
    return Share.of(labels[known] == truth) if (truth >= 0).any() else None
