"""The scaler, imputer and encoder in front of a network that we train."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from trepan_core.errors import TableError
from trepan_core.models.feeding.batches import as_texts
from trepan_core.tables.roles import Role
from trepan_core.tables.schema import as_floats

MOST_CATEGORIES = 200


@dataclass(frozen=True)
class Encoding:
    """Standardised numbers, then a flag for each that can be missing, then one-hot categories."""

    names: list[str]
    numbers: list[str]
    means: np.ndarray
    factors: np.ndarray
    gaps: np.ndarray
    """Positions among the numbers of those with missing values."""
    categories: dict[str, list[str]]
    """The commonest of each column. Missing is the empty text."""

    @classmethod
    def of(cls, rows: pd.DataFrame, roles: Mapping[str, Role]) -> Self:
        numbers = [name for name, role in roles.items() if role == Role.NUMBER]
        values = _matrix(rows, numbers)
        if infinite := [
            name for name, column in zip(numbers, values.T, strict=True) if np.isinf(column).any()
        ]:
            raise TableError(f'"{infinite[0]}" has an infinite value. Replace it, or leave that cell empty.')
        known = np.ma.masked_invalid(values)
        spreads = np.where(np.ma.filled(np.ma.ptp(known, axis=0), 0) > 0, known.std(axis=0).filled(1), 1)
        categories = {
            name: sorted(pd.Series(as_texts(rows[name])).value_counts().index[:MOST_CATEGORIES])
            for name, role in roles.items()
            if role == Role.CATEGORY
        }
        gaps = np.flatnonzero(np.isnan(values).any(axis=0))
        return cls(list(roles), numbers, known.mean(axis=0).filled(0), 1 / spreads, gaps, categories)

    @property
    def width(self) -> int:
        return len(self.numbers) + len(self.gaps) + sum(map(len, self.categories.values()))

    def apply(self, rows: pd.DataFrame) -> np.ndarray:
        values = _matrix(rows, self.numbers)
        parts = [np.nan_to_num((values - self.means) * self.factors), np.isnan(values[:, self.gaps])]
        for name, known in self.categories.items():
            parts.append(pd.Index(known).get_indexer(as_texts(rows[name]))[:, None] == np.arange(len(known)))
        return np.hstack(parts, dtype=np.float32)


@dataclass(frozen=True)
class Scale:
    """That of a label of amounts, which the network learns standardised."""

    mean: float
    spread: float


def _matrix(rows: pd.DataFrame, names: list[str]) -> np.ndarray:
    return np.array([as_floats(rows[name]) for name in names]).reshape(len(names), len(rows)).T
