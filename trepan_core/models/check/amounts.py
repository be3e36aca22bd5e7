"""Holding a regression's answers against the label column."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from trepan_core.models.check.truth import CLEAR_Z
from trepan_core.tables.schema import as_floats

_SOME_OF_IT = 0.05


@dataclass(frozen=True)
class Fit:
    errors: np.ndarray
    """Squared, as shares of the label's variance."""
    is_in_units: bool
    """If not, the errors are those after the best change of scale, as the label may have been scaled."""

    @property
    def explained(self) -> float:
        return 1 - float(self.errors.mean())

    @property
    def loss(self) -> float:
        """Any fit in the label's units beats any other."""
        return 2 - self.explained - self.is_in_units

    @property
    def beats_chance(self) -> bool:
        return self.is_in_units or self.explained * len(self.errors) > CLEAR_Z**2

    def clearly_beats(self, other: "Fit") -> bool:
        if self.is_in_units != other.is_in_units:
            return self.is_in_units
        gains = other.errors - self.errors
        return bool(gains.mean() > CLEAR_Z * gains.std() / np.sqrt(len(gains)) + 1e-6)


@dataclass(frozen=True)
class Amounts:
    name: str
    values: np.ndarray
    """For each row checked; NaN if it has no label."""

    @classmethod
    def of(cls, column: pd.Series, positions: np.ndarray) -> Self | None:
        """None unless the column holds numbers that vary."""
        cells = pd.to_numeric(column.iloc[positions], errors="coerce")
        values = np.where(np.isfinite(floats := as_floats(cells)), floats, np.nan)
        are_numbers = cells.count() == column.iloc[positions].count()
        return cls(str(column.name), values) if are_numbers and pd.Series(values).nunique() > 1 else None

    def fit(self, answers: np.ndarray) -> Fit:
        known = ~np.isnan(self.values)
        truth, guesses = (
            ((part[known] - self.values[known].mean()) / np.ptp(self.values[known])).clip(-1e100, 1e100)
            for part in (self.values, answers)
        )
        if (errors := (truth - guesses) ** 2 / truth.var()).mean() < 1 - _SOME_OF_IT:
            return Fit(errors, is_in_units=True)
        guesses -= guesses.mean()
        slope = max(0.0, truth @ guesses / (guesses @ guesses or 1.0))
        return Fit((truth - slope * guesses) ** 2 / truth.var(), is_in_units=False)
