"""What a column holds, before and after each step of a recipe."""

from functools import cached_property

import numpy as np
import pandas as pd

from trepan_core.models.feeding.steps import Cell, ColumnStep, Filling
from trepan_core.tables.dates import DateStyle, date_style
from trepan_core.tables.schema import Category, as_category, as_floats, in_order
from trepan_core.tables.subsets import sample_of

_MOST_NUMBERS = 50_000
_CODES_FOR_MISSING = (-99_999, -9_999, -999, -99, 999, 9_999, 99_999)


def is_text(cells: pd.Series) -> bool:
    """Whether some cell is neither a number nor a number stored as text."""
    if pd.api.types.is_numeric_dtype(cells):
        return False
    return bool(pd.to_numeric(pd.Series(cells.dropna().unique(), dtype=object), errors="coerce").isna().any())


def levels_of(cells: pd.Series) -> list[Category]:
    return in_order(map(as_category, pd.factorize(cells.array)[1]))


class Contents:
    """A search drafts thousands of recipes, so every fact is kept, and steps run on the distinct values."""

    def __init__(self, cells: pd.Series, counts: np.ndarray | None = None) -> None:
        self._cells, self._counts = cells, counts
        self._after: dict[ColumnStep, list[Contents]] = {}

    def after(self, step: ColumnStep) -> list["Contents"]:
        if step not in self._after:
            values, counts = self._distinct
            self._after[step] = [Contents(made, counts) for made in step.apply(values)]
        return self._after[step]

    @cached_property
    def _distinct(self) -> tuple[pd.Series, np.ndarray]:
        if self._counts is not None:
            return self._cells, self._counts
        places, found = pd.factorize(self._cells, use_na_sentinel=False)
        return pd.Series(found, dtype=self._cells.dtype), np.bincount(places)

    @cached_property
    def _numbers(self) -> np.ndarray:
        """Finite ones, and a sample if there are very many."""
        numbers = as_floats(self._cells)
        numbers = sample_of(numbers if self._counts is None else numbers.repeat(self._counts), _MOST_NUMBERS)
        return numbers[np.isfinite(numbers)]

    @cached_property
    def shares(self) -> dict[Cell, float]:
        """Of the rows, by value, in the order in which the values appear."""
        values, counts = self._distinct
        shares: dict[Cell, float] = {}
        for value, is_gap, share in zip(values, values.isna(), (counts / counts.sum()).tolist(), strict=True):
            cell = None if is_gap else as_category(value)
            shares[cell] = shares.get(cell, 0.0) + share
        return shares

    @cached_property
    def levels(self) -> list[Category]:
        """In the order that pandas and scikit-learn give them."""
        if isinstance(self._cells.dtype, pd.CategoricalDtype):
            return list(map(as_category, self._cells.cat.categories))
        return in_order(value for value in self.shares if value is not None)

    @cached_property
    def n_levels(self) -> int:
        return len(self.levels) if self._cells.dtype == "category" else self._distinct[0].nunique()

    @cached_property
    def has_gaps(self) -> bool:
        return self._cells.hasnans

    @cached_property
    def is_number(self) -> bool:
        """By its type. Numbers stored as text are neither this nor `is_text`."""
        return self._cells.dtype.kind in "iuf"

    @cached_property
    def is_flag(self) -> bool:
        return self._cells.dtype.kind == "b"

    @property
    def is_typed_date(self) -> bool:
        return self._cells.dtype.kind == "M"

    @cached_property
    def date_style(self) -> DateStyle | None:
        return None if self.is_number else date_style(self._distinct[0])

    @property
    def is_date(self) -> bool:
        return self.date_style is not None

    @cached_property
    def is_text(self) -> bool:
        return not self.is_number and (self.is_typed_date or is_text(self._distinct[0]))

    @cached_property
    def commonest(self) -> Category:
        return max(self.levels, key=lambda level: self.shares.get(level, 0), default=0)

    @property
    def filled(self) -> "Contents":
        return self.after(Filling("", self.commonest))[0]

    @cached_property
    def figures(self) -> dict[str, float]:
        """Of its finite numbers: "min", "q1", "median", "q3", "max", "mean" and "sd"."""
        numbers = self._numbers if len(self._numbers) else np.zeros(1)
        quartiles = np.quantile(numbers, [0, 0.25, 0.5, 0.75, 1]).tolist()
        figures = dict(zip(("min", "q1", "median", "q3", "max"), quartiles, strict=True))
        return figures | {"mean": float(numbers.mean()), "sd": float(numbers.std()) * bool(np.ptp(numbers))}

    def distance_from(self, centre: float) -> float:
        """In deviations, from the nearest of the figures that a scaler or an imputer keeps."""
        figures = self.figures
        return min(abs(figures[one] - centre) for one in ("mean", "median", "min")) / (figures["sd"] or 1)

    @cached_property
    def code_for_missing(self) -> int | None:
        """A number such as -999, if it stands far from all the others."""
        if not self.is_number or not len(numbers := self._numbers):
            return None
        for code in {numbers.min(), numbers.max()}.intersection(_CODES_FOR_MISSING):
            others = numbers[numbers != code]
            if len(others) and np.abs(others - code).min() > abs(code) / 2:
                return int(code)
        return None
