"""Holding a model's answers against the label column."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import logit

from trepan_core.limits import MAX_CLASSES
from trepan_core.models.answers import Answers
from trepan_core.models.feeding.contents import levels_of
from trepan_core.models.feeding.spelling import match_values
from trepan_core.tables.schema import Category, as_floats

CLEAR_Z = 2.0
_SOME_OF_IT = 0.05
_MOST_CLASSES_RANKED = 30
_SATURATED = 1e-6


@dataclass(frozen=True, eq=False)
class Fit:
    gains: np.ndarray
    """Each row's part of the merit, which is 0 by chance and 1 at best."""
    penalty: float = 0.0
    """For answers of the wrong size, however well they are ordered."""
    tie_break: float = 0.0

    @property
    def merit(self) -> float:
        return float(self.gains.sum())

    @property
    def loss(self) -> float:
        return 2 - self.merit + self.penalty + self.tie_break

    @property
    def beats_chance(self) -> bool:
        return self.clearly_beats(Fit(np.zeros_like(self.gains), self.penalty))

    def clearly_beats(self, other: "Fit", z: float = CLEAR_Z) -> bool:
        gains = self.gains - other.gains
        error = np.sqrt(np.square(gains - gains.mean()).sum())
        return bool(gains.sum() + other.penalty - self.penalty > z * error + 1e-6)


@dataclass(frozen=True, eq=False)
class Label:
    name: str
    cells: pd.Series
    """One for each row tried."""
    n_values: int
    values: list[Category]
    """Those of the whole column, sorted; none if they are too many for classes."""
    shares: np.ndarray

    @classmethod
    def of(cls, column: pd.Series, positions: np.ndarray) -> Self:
        values = levels_of(column) if (n_values := column.nunique()) <= MAX_CLASSES else []
        label = cls(str(column.name), column.iloc[positions], n_values, values, np.empty(0))
        counts = np.bincount(label.codes[label.codes >= 0], minlength=len(values))
        return replace(label, shares=counts / max(counts.sum(), 1))

    def on(self, some: np.ndarray) -> Self:
        return replace(self, cells=self.cells.iloc[some])

    @cached_property
    def codes(self) -> np.ndarray:
        """Positions in `values`, or -1 for a row without a label."""
        return pd.Index(self.values, dtype=object).get_indexer(self.cells.astype(object))

    @cached_property
    def amounts(self) -> np.ndarray | None:
        """NaN for a row without one. None unless the column holds numbers that vary."""
        cells = pd.to_numeric(self.cells, errors="coerce")
        values = np.where(np.isfinite(floats := as_floats(cells)), floats, np.nan)
        return values if cells.count() == self.cells.count() and pd.Series(values).nunique() > 1 else None

    def pairing_by_name(self, names: tuple[Category, ...]) -> np.ndarray:
        """The code of each class, or -2, which equals no row's."""
        matches, place = match_values(names, self.values), {one: at for at, one in enumerate(self.values)}
        return np.array([place[matches[name]] if name in matches else -2 for name in names])

    def accuracy(self, answers: Answers, pairing: np.ndarray) -> float:
        return float((pairing[answers.values] == self.codes)[self.codes >= 0].mean())

    def fit(self, answers: Answers | None, pairing: np.ndarray | None = None) -> Fit | None:
        """None where the two cannot be compared. Classes that are mere codes are paired as fits best."""
        if answers is None:
            return None
        if answers.are_numbers:
            return None if self.amounts is None else _fit_of_numbers(self.amounts, answers.values)
        if len(np.unique(self.codes[self.codes >= 0])) < 2:
            return None
        scores = scores_of(answers)
        if pairing is None:
            pairing = self.pairing_by_name(answers.classes)
            if not any(isinstance(name, str) for name in answers.classes) or (pairing < 0).all():
                pairing = best_pairing(scores, self.codes, len(self.values))
        return self._fit_of_classes(answers, scores, pairing)

    def _fit_of_classes(self, answers: Answers, scores: np.ndarray, pairing: np.ndarray) -> Fit:
        """By the area under the ROC curve, which neither a cut-off nor class weights move."""
        known, gains = self.codes >= 0, np.zeros(len(self.codes))
        counts = np.bincount(self.codes[known], minlength=len(self.values))
        paired = [(own, code) for own, code in enumerate(pairing) if code >= 0 and counts[code]]
        for own, code in paired:
            is_in = self.codes == code
            others = np.sort(scores[known & ~is_in, own])
            below = sum(np.searchsorted(others, scores[is_in, own], side) for side in ("left", "right"))
            gains[is_in] = (below / len(others) - 1) / counts[code] / len(paired)
        if answers.probabilities is None or not paired:
            return Fit(gains)
        weights = np.where(known, (self.shares / counts.clip(1))[self.codes], 0)
        means, shares = weights @ scores / weights.sum(), np.append(self.shares, [0, 0])[pairing]
        # Class weights move a mean probability from its class's share towards an equal share, and no further.
        ends = np.sort(logit([shares.clip(1e-3, 0.999), np.full(len(shares), 1 / len(shares))]), axis=0)
        excess = np.maximum(ends[0] - logit(means), logit(means) - ends[1])[shares > 0].max() - 1
        brier = weights @ np.square(scores - (pairing == self.codes[:, None])).sum(axis=1) / weights.sum()
        return Fit(
            gains, float(np.clip(0.1 * excess, 0, 0.5)), 0.5 * float(brier + np.abs(means - shares).sum())
        )


def scores_of(answers: Answers) -> np.ndarray:
    """One column a class. Far beyond its range of training a model is saturated, and orders nothing."""
    if answers.probabilities is None or len(answers.classes) > _MOST_CLASSES_RANKED:
        return (answers.values[:, None] == np.arange(len(answers.classes))).astype(float)
    return answers.probabilities.astype(float).clip(_SATURATED, 1 - _SATURATED)


def best_pairing(scores: np.ndarray, codes: np.ndarray, n_values: int) -> np.ndarray:
    """For each class the code whose rows score highest in it, or -2."""
    known = codes >= 0
    agreement = np.zeros((n_values, scores.shape[1]))
    np.add.at(agreement, codes[known], scores[known])
    agreement /= np.bincount(codes[known], minlength=n_values).clip(1)[:, None]
    agreement += 1e-9 * np.eye(*agreement.shape)  # Ties keep the sorted order.
    if agreement.shape == (2, 2):
        return np.array([0, 1] if agreement.trace() >= agreement[::-1].trace() else [1, 0])
    # The import takes longer than the whole check of most models.
    from scipy.optimize import linear_sum_assignment

    values, classes = linear_sum_assignment(agreement, maximize=True)
    pairing = np.full(scores.shape[1], -2)
    pairing[classes] = values
    return pairing


def fair_sample(codes: np.ndarray, most: int) -> np.ndarray:
    """Places of rows with a code, as nearly as many of each as can be."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(codes >= 0))
    turns = pd.Series(codes[shuffled]).groupby(codes[shuffled]).cumcount().to_numpy()
    return np.sort(shuffled[np.argsort(turns, kind="stable")[:most]])


def _fit_of_numbers(amounts: np.ndarray, answers: np.ndarray) -> Fit:
    """R². If that is poor, then after the best change of scale, as the label may have been scaled."""
    known = ~np.isnan(amounts)
    truth, guesses = (
        ((part[known] - amounts[known].mean()) / np.ptp(amounts[known])).clip(-1e100, 1e100)
        for part in (amounts, answers)
    )
    is_in_units = np.mean((truth - guesses) ** 2) < (1 - _SOME_OF_IT) * truth.var()
    if not is_in_units:
        guesses -= guesses.mean()
        guesses *= max(0.0, truth @ guesses / (guesses @ guesses or 1.0))
    return Fit((truth**2 - (truth - guesses) ** 2) / (truth @ truth), penalty=float(not is_in_units))
