"""A small decision tree for the left-or-right question of one branch."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from trepan_core.classtree.answers import probabilities_of
from trepan_core.classtree.branch_names import branch_words, side_words
from trepan_core.classtree.shape import Branch
from trepan_core.classtree.tree import BinClassTree
from trepan_core.errors import TableError, TrepanError
from trepan_core.models.answers import Answers, RealRows
from trepan_core.models.oracle import Oracle
from trepan_core.result import Explanation
from trepan_core.study import Study
from trepan_core.tables.division import FEWEST_ROWS
from trepan_core.tables.schema import Rows

SMALL = {"max_nodes": 7, "max_conditions": 3}


@dataclass(frozen=True)
class Question:
    """A model that says which side the real one finds likelier, or "neither" if it rules both out."""

    oracle: Oracle
    classes: BinClassTree
    branch: Branch

    @property
    def classes_(self) -> list[str]:
        left, right = (side_words(self.classes, side) for side in self.branch.sides)
        # Long names can be the same once they are cut short.
        is_clear = len({left, right, "neither"}) == 3
        return [left, right] if is_clear else [f"left: {left}", f"right: {right}"]

    def predict(self, rows: Rows) -> np.ndarray:
        return np.array([*self.classes_, "neither"], object)[self.sides(self.oracle.ask(rows))]

    def sides(self, answers: Answers) -> np.ndarray:
        """0 for the left, 1 for the right and 2 for neither."""
        probabilities = probabilities_of(answers, self.classes.n_classes)
        left, right = (
            probabilities[:, self.classes.classes_on(side)].sum(axis=1) for side in self.branch.sides
        )
        return np.where(left + right > 0, right > left, 2)

    def on(self, real: RealRows) -> RealRows:
        """The rows to which the model gives one of the branch's classes, each answered with its side."""
        below = self.classes.order[self.branch.start : self.branch.stop]
        kept = real.take(np.flatnonzero(np.isin(real.answers.values, below)))
        return replace(
            kept, answers=Answers(self.sides(kept.answers), None, tuple(self.classes_)), truth=None
        )


def explain_branch(study: Study, classes: BinClassTree, number: int, **settings: Any) -> Explanation:
    """Grow and judge on the rows that come to one branch."""
    if not 0 <= number < len(classes.branches):
        raise TrepanError(f"There is no branch {number}. Give one from 0 to {len(classes.branches) - 1}.")
    question = Question(study.oracle, classes, classes.branches[number])
    growth, held_out = question.on(study.growth), question.on(study.held_out)
    if len(growth) < FEWEST_ROWS or len(held_out) == 0:
        raise TableError(
            f"Too few rows come to the branch {branch_words(classes, question.branch)}: "
            f"{len(growth):,} to grow from and {len(held_out):,} held out. Choose a branch nearer the root, "
            "or give a larger table."
        )
    # A synthetic row can stray to where the model rules out both sides, and the tree would spend tests on it.
    oracle = Oracle(
        question, study.oracle.can_ask and bool((question.sides(study.held_out.answers) < 2).all())
    )
    return study.narrowed(oracle, growth, held_out).explain(**SMALL | settings)
