"""What a model answered, in one form whatever it returned."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from trepan_core.tables.schema import Category, Rows, Spellings, class_array


@dataclass(frozen=True, eq=False)
class Answers:
    values: np.ndarray
    """Positions in `classes`, or a regression's numbers."""
    probabilities: np.ndarray | None
    """One column a class, if the model gives any."""
    classes: tuple[Category, ...]
    are_decisions: bool = False
    """Whether the model chose the classes itself, so that they need not be the most probable."""
    quantity: str | None = None
    """What a regression's numbers are, if that is known."""
    threshold: float | None = None
    """The cut-off for the second class by which the decisions were made, if we applied one for the model."""

    @property
    def are_numbers(self) -> bool:
        return self.values.dtype.kind == "f"

    @property
    def predictions(self) -> np.ndarray:
        return self.values if self.are_numbers else class_array(self.classes)[self.values]

    def probability_of(self, name: Category) -> np.ndarray:
        assert self.probabilities is not None
        return self.probabilities[:, self.classes.index(name)]

    def take(self, rows: Any) -> Self:
        probabilities = None if self.probabilities is None else self.probabilities[rows]
        return replace(self, values=self.values[rows], probabilities=probabilities)

    def followed_by(self, later: "Answers") -> "Answers":
        probabilities = None
        if self.probabilities is not None and later.probabilities is not None:
            probabilities = np.concatenate([self.probabilities, later.probabilities])
        return replace(later, values=np.concatenate([self.values, later.values]), probabilities=probabilities)


@dataclass(frozen=True, eq=False)
class RealRows:
    """Rows of the user's, with the model's answers."""

    rows: Rows
    answers: Answers
    n_queries: int
    """All that the model had been asked by the time that these were answered, its check included."""
    truth: pd.Series | None = None
    """The label column, if the table has one."""
    spellings: Mapping[str, Spellings] = field(default_factory=dict)
    """For each column whose categories the model knows, the other ways in which they may be written."""
    extremes: Mapping[str, list[pd.Series]] = field(default_factory=dict)
    """Those of the whole table that these rows come from."""
    groups: pd.Series | None = None
    """The column that was held out by."""

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: np.ndarray) -> Self:
        truth, groups = (None if one is None else one.iloc[positions] for one in (self.truth, self.groups))
        rows, answers = self.rows.take(positions, axis=0), self.answers.take(positions)
        return replace(self, rows=rows, answers=answers, truth=truth, groups=groups)
