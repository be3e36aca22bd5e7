"""Would another seed tell the same story? Regrow the tree, and see what recurs."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np

from trepan_core.errors import SettingsError
from trepan_core.evaluation.parallel import Progress, StudyLike, grow_many
from trepan_core.tables.schema import Rows
from trepan_core.tables.subsets import sample_of
from trepan_core.targets.scores import Miss, Score, Share
from trepan_core.tree import Condition, Tree
from trepan_core.tree.routing import meet_all

_SAME_CONDITION = 0.8
_COMPARED_ROWS = 1_000


@dataclass(frozen=True)
class Recurrence:
    condition: Condition
    n_trees: int
    """The trees that hold it, its negation, or a condition on its column that picks nearly the same rows."""


@dataclass(frozen=True)
class Stability:
    trees: tuple[Tree, ...]
    """The first has the seed that was given."""
    fidelities: tuple[Score, ...]
    agreement: float
    """The fidelity of one tree to another on the held-out rows, averaged over the pairs."""
    unanimous: Score
    """The held-out rows on which all agree; for numbers, the typical gap from the lowest to the highest."""
    columns: tuple[tuple[str, int], ...]
    """Each tested column with the number of trees that test it, commonest first."""
    conditions: tuple[Recurrence, ...]


def stability(
    study: StudyLike,
    n_trees: int = 5,
    *,
    n_jobs: int = -1,
    progress: Progress | None = None,
    first: Tree | None = None,
    **settings: Any,
) -> Stability:
    """Grow trees from several seeds. `first` is the one that the settings give, if it has been grown."""
    if n_trees < 2:
        raise SettingsError(f"n_trees is {n_trees}, but it takes at least 2 trees to compare.")
    chosen, trees = study.settings(**settings), [first] if first else []
    seeds = [((chosen.random_state or 0) + offset) % 2**32 for offset in range(len(trees), n_trees)]
    trees += grow_many(study, [replace(chosen, random_state=seed) for seed in seeds], n_jobs, progress)
    guesses, target = np.array([tree.predict(study.held_out.rows) for tree in trees]), trees[0].target
    return Stability(
        tuple(trees),
        tuple(tree.fidelity(study.held_out.rows, study.held_out.answers) for tree in trees),
        float(np.mean([target.score(*pair).value for pair in combinations(guesses, 2)])),
        Share.of((guesses == guesses[0]).all(axis=0))
        if trees[0].classes
        else Miss.of(guesses.max(axis=0), guesses.min(axis=0)),
        tuple(Counter(name for tree in trees for name in tree.tested_columns).most_common()),
        recurring_conditions(trees, sample_of(study.growth.rows, _COMPARED_ROWS)),
    )


@dataclass
class _Family:
    first: Condition
    held: np.ndarray
    trees: set[int] = field(default_factory=set)


def recurring_conditions(trees: list[Tree], rows: Rows) -> tuple[Recurrence, ...]:
    """Most recurrent first, each named by its first appearance."""
    cells = trees[0].schema.select(rows, trees[0].schema.names)
    families: dict[frozenset[str], list[_Family]] = {}
    for number, tree in enumerate(trees):
        for condition in dict.fromkeys(condition for test in tree.tests for condition in test.conditions):
            held = meet_all((condition,), tree.schema, cells)
            relatives = families.setdefault(frozenset(condition.subject.columns), [])
            family = max(relatives, key=lambda family: _overlap(family.held, held), default=None)
            if family is None or _overlap(family.held, held) < _SAME_CONDITION:
                relatives.append(family := _Family(condition, held))
            family.trees.add(number)
    found = (
        Recurrence(family.first, len(family.trees)) for relatives in families.values() for family in relatives
    )
    return tuple(sorted(found, key=lambda recurrence: -recurrence.n_trees))


def _overlap(first: np.ndarray, second: np.ndarray) -> float:
    """The Jaccard index of the smaller sides, with the second condition negated if that fits better."""
    smaller = ~first if first.mean() > 0.5 else first
    return max(
        np.count_nonzero(smaller & side) / np.count_nonzero(smaller | side) if (smaller | side).any() else 1.0
        for side in (second, ~second)
    )
