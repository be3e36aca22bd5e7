"""Every held-out figure about one tree. It holds counts, and no rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from trepan_core.evaluation.cart import cart_by_size
from trepan_core.evaluation.share import Share
from trepan_core.evaluation.trial import Trial
from trepan_core.growth.steps import Step
from trepan_core.settings import Settings
from trepan_core.tables.schema import as_category
from trepan_core.tree import Tree
from trepan_core.tree.routing import route_encoded

LOW_FIDELITY = 0.85
_SHUFFLED_ROWS = 5_000


@dataclass(frozen=True)
class Scorecard:
    confusion: tuple[tuple[int, int, int], ...]
    """The model's class, the tree's (positions in `Tree.classes`) and the count, for each pair seen."""
    by_node: tuple[Share, ...]
    """The tree's fidelity on the rows that reach each of `Tree.nodes`."""
    by_class: tuple[Share, ...]
    """Its fidelity on the rows that the model gives each of `Tree.classes`."""
    by_step: tuple[Share, ...]
    """The fidelity of the tree after each step of growth."""
    commonest: Share
    """The fidelity of always giving the model's commonest class."""
    cart_by_size: tuple[Share, ...]
    """The fidelity of plain CART, fitted to the model's answers, with 0, 1, 2, … tests."""
    cart_same_nodes: Share
    cart_same_conditions: Share
    importance: tuple[tuple[str, float], ...]
    """The fidelity lost when each tested column is shuffled, largest first."""
    tree_accuracy: Share | None = None
    model_accuracy: Share | None = None
    """Agreement with the label column. The model may have been trained on these rows."""

    @property
    def fidelity(self) -> Share:
        return self.by_node[0]

    @property
    def is_low(self) -> bool:
        """Whether a headline must warn that the tree is a poor guide to the model."""
        mistakes = self.fidelity.count - self.fidelity.hits
        return self.fidelity.value < LOW_FIDELITY or (
            mistakes > 0 and self.fidelity.hits <= self.commonest.hits
        )

    def confusion_matrix(self) -> np.ndarray:
        """A row for each of the model's classes, a column for each of the tree's."""
        matrix = np.zeros((len(self.by_class),) * 2, int)
        for model_class, tree_class, count in self.confusion:
            matrix[model_class, tree_class] = count
        return matrix


def score(trial: Trial, steps: Sequence[Step], settings: Settings) -> Scorecard:
    """Judge the last step's tree. The steps must come from `trial.grow`."""
    tree, answers = steps[-1].tree, trial.answers.labels
    names = list(dict.fromkeys(name for step in steps for name in step.tree.tested_columns))
    values = tree.schema.encode(trial.held_out_rows, names)
    leaves = route_encoded(tree.nodes, tree.schema, values, names)
    guesses = tree.labels[leaves]
    agrees = guesses == answers
    pairs, counts = np.unique(answers * len(tree.classes) + guesses, return_counts=True)
    cart = cart_by_size(trial, tree.schema, settings, max(tree.n_conditions, (settings.max_nodes - 1) // 2))
    accuracy = partial(_accuracy, trial, tree)
    return Scorecard(
        confusion=tuple(
            (*divmod(pair, len(tree.classes)), n)
            for pair, n in zip(pairs.tolist(), counts.tolist(), strict=True)
        ),
        by_node=_by_node(tree, leaves, agrees),
        by_class=tuple(Share.of(agrees[answers == label]) for label in range(len(tree.classes))),
        by_step=tuple(Share.of(_guesses(step.tree, values, names) == answers) for step in steps),
        commonest=Share.of(answers == commonest_label(steps)),
        cart_by_size=cart,
        cart_same_nodes=cart[min(len(tree.tests), len(cart) - 1)],
        cart_same_conditions=cart[min(tree.n_conditions, len(cart) - 1)],
        importance=_importance(tree, values, names, answers),
        tree_accuracy=accuracy(guesses),
        model_accuracy=accuracy(answers),
    )


def commonest_label(steps: Sequence[Step]) -> int:
    """Among the model's answers on the real rows that the tree grew from."""
    return int(np.argmax(steps[0].tree.root.counts))


def _guesses(tree: Tree, values: np.ndarray, names: list[str]) -> np.ndarray:
    return tree.labels[route_encoded(tree.nodes, tree.schema, values, names)]


def _by_node(tree: Tree, leaves: np.ndarray, agrees: np.ndarray) -> tuple[Share, ...]:
    tallies = np.column_stack(
        [np.bincount(part, minlength=tree.n_nodes) for part in (leaves[agrees], leaves)]
    )
    for node in reversed(tree.nodes[1:]):
        tallies[tree.positions[node.path[:-1]]] += tallies[tree.positions[node.path]]
    return tuple(Share(hits, count) for hits, count in tallies.tolist())


def _importance(
    tree: Tree, values: np.ndarray, names: list[str], answers: np.ndarray
) -> tuple[tuple[str, float], ...]:
    rng = np.random.default_rng(0)
    # A small table is repeated, so that each row meets many shuffled values; a large one is sampled.
    rows = np.resize(
        rng.permutation(len(values)), len(values) * (_SHUFFLED_ROWS // len(values)) or _SHUFFLED_ROWS
    )
    values, answers = np.asfortranarray(values[rows]), answers[rows]
    intact = np.mean(_guesses(tree, values, names) == answers)
    losses = {}
    for name in tree.tested_columns:
        column = values[:, names.index(name)]
        original = column.copy()
        rng.shuffle(column)
        losses[name] = float(intact - np.mean(_guesses(tree, values, names) == answers))
        column[:] = original
    return tuple(sorted(losses.items(), key=lambda loss: -loss[1]))


def _accuracy(trial: Trial, tree: Tree, labels: np.ndarray) -> Share | None:
    """None without labels, or if they are not the model's classes and so cannot be compared with them."""
    if trial.truth is None:
        return None
    known = trial.truth.notna().to_numpy()
    position = {name: index for index, name in enumerate(tree.classes)}
    truth = np.array([position.get(as_category(cell), -1) for cell in trial.truth[known].tolist()], int)
    return Share.of(labels[known] == truth) if (truth >= 0).any() else None
