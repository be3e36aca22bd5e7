"""Every held-out figure about one tree. It holds counts, and no rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from trepan_core.evaluation.cart import Cart
from trepan_core.growth.steps import Step
from trepan_core.models.answers import RealRows
from trepan_core.settings import Settings
from trepan_core.targets.numbers import MOSTLY
from trepan_core.targets.scores import Score, Share, design_effect
from trepan_core.targets.target import Answer, Outcome, Target
from trepan_core.tree import Node, Tree
from trepan_core.tree.routing import route_encoded
from trepan_core.tree.splits import best_first

LOW_FIDELITY = 0.85
_MUCH_WORSE = 0.1
_SHUFFLED_ROWS = 5_000

Range = tuple[float, float, float]
"""The 5th, 50th and 95th percentiles."""


@dataclass(frozen=True)
class Scorecard:
    confusion: tuple[tuple[int, int, int], ...]
    """The model's class, the tree's (places in the legend) and the count, for each pair seen."""
    by_node: tuple[Score, ...]
    """The tree's fidelity, or for numbers its typical miss, on the rows that reach each of `Tree.nodes`."""
    by_class: tuple[Score, ...]
    """The same on the rows that the model gives each class, or each band of numbers."""
    by_step: tuple[Score, ...]
    """The fidelity of the tree after each step of growth."""
    commonest: Score
    """The fidelity of always giving the model's commonest class, or its mean."""
    cart_by_size: tuple[Score, ...]
    """The fidelity of plain CART, fitted to the model's answers, with 0, 1, 2, … tests."""
    cart_same_nodes: Score
    cart_same_conditions: Score
    importance: tuple[tuple[str, float], ...]
    """The fidelity lost when each tested column is shuffled, largest first."""
    tree_accuracy: Score | None = None
    model_accuracy: Score | None = None
    """Agreement with the label column. The model may have been trained on these rows."""
    explained: Score | None = None
    """For numbers, the share of the variation in the model's answers that the tree explains."""
    ranges: tuple[Range | None, ...] = ()
    """For numbers, the model's answers at each of `Tree.nodes`; None where no row comes."""
    outcomes: tuple[Outcome, ...] = ()
    """What the label says at each of `Tree.nodes`, if there is one."""
    by_split: tuple[Score, ...] = ()
    """The fidelity with none, one, two, … of the tree's own tests, in best-first order."""

    @property
    def fidelity(self) -> Score:
        return self.explained or self.by_node[0]

    @property
    def typical_miss(self) -> Score | None:
        """None for classes."""
        return self.by_node[0] if self.explained else None

    def leaf_ranges(self, tree: Tree) -> list[tuple[Node, Range]]:
        return [
            (node, one) for node, one in zip(tree.nodes, self.ranges, strict=True) if node.is_leaf and one
        ]

    @property
    def is_low(self) -> bool:
        """Whether a headline must warn that the tree is a poor guide to the model."""
        return self.fidelity.value < LOW_FIDELITY or self.is_no_better_than_constant

    @property
    def is_no_better_than_constant(self) -> bool:
        return self.commonest.value >= self.fidelity.value < 1

    @property
    def ill_served(self) -> list[tuple[int, Share]]:
        """Classes that the tree follows much less than the rest, and beyond chance; the worst first."""
        overall = self.fidelity.value
        shares = [(label, one) for label, one in enumerate(self.by_class) if isinstance(one, Share)]
        worse = [
            (label, one)
            for label, one in shares
            if one.count - one.hits > 1 and one.value <= overall - _MUCH_WORSE and one.interval[1] < overall
        ]
        return sorted(worse, key=lambda pair: pair[1].interval[1])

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

    reaches = [tree.reach_of(node.path, leaves) for node in tree.nodes]
    is_amount = tree.root.amount is not None

    losses, groups = target.losses(answers, guesses), held_out.groups

    def effect(rows: np.ndarray) -> float | None:
        if groups is None or not rows.any():
            return None
        return design_effect(losses[rows], pd.factorize(groups[rows], use_na_sentinel=False)[0])

    def among(rows: np.ndarray) -> Score:
        return target.local_score(answers[rows], guesses[rows], effect(rows))

    return Scorecard(
        confusion=tuple(
            (*divmod(pair, len(target.legend)), n)
            for pair, n in zip(pairs.tolist(), counts.tolist(), strict=True)
        ),
        by_node=tuple(map(among, reaches)),
        by_class=tuple(among(labels == label) for label in range(len(target.legend))),
        by_step=tuple(target.score(answers, _guesses(step.tree, values, names)) for step in steps),
        commonest=target.score(answers, constant_answer(steps)),
        cart_by_size=curve,
        cart_same_nodes=curve[min(len(tree.tests), len(curve) - 1)],
        cart_same_conditions=curve[min(tree.n_conditions, len(curve) - 1)],
        importance=_importance(tree, values, names, answers),
        tree_accuracy=_accuracy(held_out.truth, target, guesses),
        model_accuracy=_accuracy(held_out.truth, target, answers),
        explained=target.score(answers, guesses, effect(reaches[0])) if is_amount else None,
        outcomes=_outcomes(held_out.truth, tree, reaches),
        by_split=tuple(target.score(answers, given) for given in _guesses_by_split(tree, reaches)),
        ranges=tuple(_range(answers[rows]) for rows in reaches if is_amount),
    )


def constant_answer(steps: Sequence[Step]) -> Answer:
    """The model's commonest class, or its mean, on the real rows that the tree grew from."""
    root = steps[0].tree.root
    return root.answer if root.amount else int(np.argmax(root.counts))


def _guesses(tree: Tree, values: np.ndarray, names: list[str]) -> np.ndarray:
    return tree.answers[route_encoded(tree.nodes, tree.schema, values, names)]


def _guesses_by_split(tree: Tree, reaches: list[np.ndarray]) -> Iterator[np.ndarray]:
    yield (guesses := np.full(len(reaches[0]), tree.answers[0]))
    for node in best_first(tree):
        for child in tree.children(node):
            guesses = np.where(reaches[tree.positions[child.path]], child.answer, guesses)
        yield guesses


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


def _accuracy(column: pd.Series | None, target: Target, answers: np.ndarray) -> Score | None:
    if column is None or (truth := target.read_label(column.dropna())) is None:
        return None
    return target.score(truth, answers[column.notna().to_numpy()])


def _outcomes(column: pd.Series | None, tree: Tree, reaches: list[np.ndarray]) -> tuple[Outcome, ...]:
    if column is None:
        return ()
    is_known, cells = column.notna().to_numpy(), column.dropna()
    if (truth := tree.target.read_outcomes(cells)) is None:
        return ()
    parts = (truth[rows[is_known]] for rows in reaches)
    return tuple(tree.target.outcome(part, node.answer) for node, part in zip(tree.nodes, parts, strict=True))


def _range(answers: np.ndarray) -> Range | None:
    low, high = MOSTLY
    return tuple(np.quantile(answers, [low, 0.5, high]).tolist()) if len(answers) else None
