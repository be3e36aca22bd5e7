"""A small decision tree for the left-or-right question of one branch."""

from dataclasses import dataclass, replace

import numpy as np

from trepan_core.classtree.answers import ask, probabilities_of
from trepan_core.classtree.branch_names import branch_words, side_words
from trepan_core.classtree.shape import Branch
from trepan_core.classtree.tree import BinClassTree
from trepan_core.errors import TableError, TrepanError
from trepan_core.evaluation import Trial
from trepan_core.explanation import FEWEST_ROWS, Explanation, Study
from trepan_core.models.oracle import Oracle
from trepan_core.settings import Settings
from trepan_core.tables.schema import Rows
from trepan_core.tables.subsets import sample_of

_MOST_ROWS = 200_000
SMALL = Settings(max_nodes=7, max_conditions=3)


@dataclass(frozen=True)
class Question:
    """A model that says which side the real one finds likelier, or "neither" if it rules both out."""

    trial: Trial
    classes: BinClassTree
    branch: Branch

    @property
    def classes_(self) -> list[str]:
        left, right = (side_words(self.classes, side) for side in self.branch.sides)
        # Long names can be the same once they are cut short.
        is_clear = len({left, right, "neither"}) == 3
        return [left, right] if is_clear else [f"left: {left}", f"right: {right}"]

    def predict(self, rows: Rows) -> np.ndarray:
        probabilities = ask(self.trial, rows, self.classes.n_classes)
        left, right = (
            probabilities[:, self.classes.classes_on(side)].sum(axis=1) for side in self.branch.sides
        )
        return np.array([*self.classes_, "neither"], object)[np.where(left + right > 0, right > left, 2)]


def explain_branch(
    study: Study, classes: BinClassTree, number: int, settings: Settings = SMALL
) -> Explanation:
    """Grow and judge on the rows to which the model gives one of the branch's classes."""
    if not 0 <= number < len(classes.branches):
        raise TrepanError(f"There is no branch {number}. Give one from 0 to {len(classes.branches) - 1}.")
    trial, branch = study.trial, classes.branches[number]
    below = classes.order[branch.start : branch.stop]
    rows = sample_of(trial.growth_rows, _MOST_ROWS)
    growing = np.flatnonzero(np.isin(Oracle(trial.model).ask(rows).labels, below))
    held_out = np.flatnonzero(np.isin(trial.answers.labels, below))
    if len(growing) < FEWEST_ROWS or len(held_out) == 0:
        raise TableError(
            f"Too few rows come to the branch {branch_words(classes, branch)}: {len(growing):,} to grow from "
            f"and {len(held_out):,} held out. Choose a branch nearer the root, or give a larger table."
        )
    # A synthetic row can stray to where the model rules out both sides, and the tree would spend tests on it.
    if not probabilities_of(trial.answers, classes.n_classes)[:, below].any(axis=1).all():
        settings = replace(settings, min_examples_per_node=0)
    narrowed = Trial.of(
        Question(trial, classes, branch),
        rows.take(growing, axis=0),
        trial.held_out_rows.take(held_out, axis=0),
    )
    provenance = replace(study.provenance, label=None, n_growth_rows=len(growing))
    return replace(study, trial=narrowed, provenance=provenance).explain(settings)
