"""Holding a model's answers against the label column."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from trepan_core.models.feeding.encodings import levels_of
from trepan_core.tables.schema import Category

CLEAR_Z = 2.0


@dataclass(frozen=True)
class Truth:
    name: str
    values: list[Category]
    """Those of the whole column, sorted."""
    codes: np.ndarray
    """For each row checked, a position in `values`, or -1 if it has no label."""

    @classmethod
    def of(cls, column: pd.Series, positions: np.ndarray) -> Self:
        values = levels_of(column)
        cells = column.iloc[positions].astype(object)
        return cls(str(column.name), values, pd.Index(values, dtype=object).get_indexer(cells))

    @cached_property
    def weights(self) -> np.ndarray:
        """Halfway between counting rows alike and counting classes alike.

        The first alone favours an attempt that always gives the commonest class; the second, one that
        over-calls a rare class.
        """
        labelled = self.codes >= 0
        counts = np.bincount(self.codes[labelled], minlength=len(self.values))
        balanced = 1 / (np.maximum(counts, 1)[self.codes] * np.count_nonzero(counts))
        return labelled * (1 / labelled.sum() + balanced) / 2

    def codes_of(self, names: Sequence[Category]) -> np.ndarray:
        """-2 for a name that is not in the column, so that it equals no row's code."""
        position = {value: index for index, value in enumerate(self.values)}
        return np.array([position.get(name, -2) for name in names])

    def best_codes(self, labels: np.ndarray, n_classes: int) -> np.ndarray:
        """The pairing of the model's classes with the label's values that agrees most."""
        # The import takes longer than the whole check of a model that names its classes.
        from scipy.optimize import linear_sum_assignment

        agreement = np.zeros((n_classes, len(self.values)))
        np.add.at(agreement, (labels, self.codes), self.weights)
        agreement += 1e-12 * np.eye(*agreement.shape)  # Ties keep the sorted order.
        classes, values = linear_sum_assignment(agreement, maximize=True)
        codes = np.full(n_classes, -2)
        codes[classes] = values
        return codes

    def accuracy(self, answers: np.ndarray) -> float:
        return float((answers == self.codes)[self.codes >= 0].mean())

    def merit(self, answers: np.ndarray) -> float:
        return float(self.weights @ (answers == self.codes))

    def clearly_prefers(self, answers: np.ndarray, others: np.ndarray) -> bool:
        """McNemar's test, with weighted rows."""
        gains = self.weights * ((answers == self.codes).astype(float) - (others == self.codes))
        return bool(gains.sum() > CLEAR_Z * np.sqrt((gains**2).sum()))

    def beats_chance(self, answers: np.ndarray) -> bool:
        """Chance is the same answers dealt to the rows at random."""
        shares = np.bincount(answers[answers >= 0], minlength=len(self.values)) / len(answers)
        luck = shares[self.codes]
        spread = np.sqrt(self.weights**2 @ (luck * (1 - luck)))
        return bool(self.merit(answers) - self.weights @ luck > CLEAR_Z * spread + 1e-9)
