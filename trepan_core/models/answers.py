"""What a model answered, in one form whatever it returned."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from trepan_core.tables.schema import Category, Rows, class_array


@dataclass(frozen=True, eq=False)
class Answers:
    values: np.ndarray
    """Positions in `classes`. The model's own decisions, which need not be the most probable."""
    probabilities: np.ndarray | None
    """One column a class, if the model gives any."""
    classes: tuple[Category, ...]

    @property
    def predictions(self) -> np.ndarray:
        return class_array(self.classes)[self.values]

    def take(self, rows: Any) -> Self:
        probabilities = None if self.probabilities is None else self.probabilities[rows]
        return replace(self, values=self.values[rows], probabilities=probabilities)

    def followed_by(self, later: "Answers") -> "Answers":
        probabilities = None
        if self.probabilities is not None and later.probabilities is not None:
            probabilities = np.concatenate([self.probabilities, later.probabilities])
        return Answers(np.concatenate([self.values, later.values]), probabilities, later.classes)


@dataclass(frozen=True, eq=False)
class RealRows:
    """Rows of the user's, with the model's answers."""

    rows: Rows
    answers: Answers
    n_queries: int
    """All that the model had been asked by the time that these were answered, its check included."""
    truth: pd.Series | None = None
    """The label column, if the table has one."""

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: np.ndarray) -> Self:
        rows, truth = (
            self.rows.take(positions, axis=0),
            None if self.truth is None else self.truth.iloc[positions],
        )
        return replace(self, rows=rows, answers=self.answers.take(positions), truth=truth)
