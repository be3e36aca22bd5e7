"""A number: a regression's answer, or the probability of one class. The loss is the squared miss."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from trepan_core.models.answers import Answers
from trepan_core.phrases import amount_words, counted, one_line, with_unit
from trepan_core.tables.schema import Category, as_floats
from trepan_core.targets.classes import Classes
from trepan_core.targets.rounding import leaf_range, leaf_value, rounded
from trepan_core.targets.scores import Explained, Miss, deviation
from trepan_core.targets.target import Amount, Answer, Outcome, Statistics, Target

# Lighter and warmer as the number rises, so that the order shows without colour vision too.
_COLOURS = ("#5b3fb5", "#9438a8", "#c5407e", "#e66c5c", "#f79a3e", "#f5cd2a")
MOSTLY = (0.05, 0.95)
"""The quantiles between which the model's answers "mostly" lie."""
_RANGE_ROWS = 5_000


@dataclass(frozen=True)
class Numbers(Target):
    kind = "numbers"
    criterion = "squared_error"

    centre: float
    spread: float
    """The median and the standard deviation of the model's answers on the real rows."""
    edges: tuple[float, ...]
    """Round numbers that cut those answers into the legend's bands."""
    name: str | None = None
    """That of the label column, if the model answers in its units."""
    probability_of: Category | None = None
    display_name: str | None = None
    unit: str | None = None
    display_classes: tuple[tuple[Category, str], ...] = ()

    @classmethod
    def of(cls, real: Answers, probability_of: Category | None = None) -> Self:
        values = _values(real, probability_of)
        centre, spread = float(np.median(values)), deviation(values)
        return cls(centre, spread, _edges(values) if spread else (), real.quantity, probability_of)

    def read(self, answers: Answers) -> np.ndarray:
        return _values(answers, self.probability_of)

    def capped(self, synthetic: np.ndarray, real: np.ndarray) -> np.ndarray:
        """Off the data a model may answer anything, and one wild answer would outweigh every real row."""
        return synthetic.clip(real.min(), real.max())

    @property
    def scale(self) -> float:
        """Losses are measured in this, so that neither 1e-9 nor 1e12 is special to a search."""
        return self.spread or abs(self.centre) or 1.0

    def stakes(self, answers: np.ndarray) -> np.ndarray:
        return self.losses(answers, answers.mean())

    def best_answer(self, answers: np.ndarray, costs: np.ndarray) -> float:
        return self.centre + float(((answers - self.centre) * costs).sum() / (costs.sum() or 1.0))

    def losses(self, answers: np.ndarray, given: Answer) -> np.ndarray:
        return np.square(((answers - given) / self.scale).clip(-1e9, 1e9), dtype=np.float32)

    def statistics(self, answers: np.ndarray, costs: np.ndarray) -> Statistics:
        """Two slots, w − wy and wy. As with two classes, they add up to the weight and order the bins."""
        pulls = costs * (answers - self.best_answer(answers, costs)) / self.scale
        return Statistics(np.tile([0, 1], (len(costs), 1)), np.column_stack([costs - pulls, pulls]))

    def preferences(self, statistics: Statistics, passes: np.ndarray) -> np.ndarray:
        """A row prefers the side whose mean is nearer."""
        costs, pulls = statistics.amounts.sum(axis=1), statistics.amounts[:, 1]
        yes, no = (pulls[side].sum() / (costs[side].sum() or 1.0) for side in (passes, ~passes))
        return (yes - no) * (2 * pulls - costs * (yes + no))

    def amount(self, answers: np.ndarray, weights: np.ndarray) -> Amount:
        mean = self.best_answer(answers, weights)
        loss = float(np.average(self.losses(answers, mean), weights=weights))
        some = slice(None, None, len(answers) // _RANGE_ROWS + 1)
        low, high = np.quantile(answers[some], MOSTLY, weights=weights[some], method="inverted_cdf").tolist()
        inside = loss**0.5 * self.scale * bool(self.spread)
        value = leaf_value(mean, inside, self.spread)
        return Amount(value, *leaf_range(low, high, inside, self.spread), loss)

    def score(self, answers: np.ndarray, given: Answer, design_effect: float | None = None) -> Explained:
        return Explained.of(answers, given, design_effect)

    def local_score(self, answers: np.ndarray, given: Answer, design_effect: float | None = None) -> Miss:
        return Miss.of(answers, given, design_effect)

    def read_label(self, cells: pd.Series) -> np.ndarray | None:
        truth = as_floats(pd.to_numeric(cells, errors="coerce"))
        return truth if self.name and len(truth) and np.isfinite(truth).all() else None

    def read_outcomes(self, cells: pd.Series) -> np.ndarray | None:
        if self.probability_of is None:
            return self.read_label(cells)
        truth = Classes((self.probability_of,)).read_label(cells)
        return None if truth is None else truth == 0

    def predictions(self, answers: np.ndarray) -> np.ndarray:
        return answers

    def words(self, answer: Answer) -> str:
        """A leaf's value is printed in full. The model's own answers are rounded to the same finest step."""
        return self.in_units(self.rounded(answer))

    def rounded(self, answer: Answer) -> float:
        return leaf_value(float(answer), 0.0, self.spread)

    def range_words(self, amount: Amount | None) -> str:
        if amount is None or amount.is_exact:
            return ""
        return f"mostly {self._span_words(amount.low, amount.high)}"

    def outcome_words(self, answer: Answer, outcome: Outcome) -> str:
        if self.probability_of is not None:
            return Classes((self.class_words(self.probability_of),)).outcome_words(0, outcome)
        mean = self.in_units(rounded(outcome.mean, (self.spread or abs(outcome.mean)) / 50))
        return f"the mean was {mean} ({counted(outcome.count, 'row')})"

    def in_units(self, amount: float) -> str:
        return with_unit(amount_words(amount), self.unit)

    def _span_words(self, low: float, high: float) -> str:
        """A unit that follows its number is said once."""
        first, last = self.in_units(low), self.in_units(high)
        first = amount_words(low) if first.startswith(amount_words(low)) else first
        return last if low == high else f"{first} to {last}"

    @property
    def subject(self) -> str:
        """What follows "the model's"."""
        if self.probability_of is not None:
            return one_line(self.display_name or f'probability of "{self.class_words(self.probability_of)}"')
        return one_line(self.display_name or self.name or "answer")

    @property
    def note(self) -> str:
        return f"Each leaf gives the mean of the model's {self.subject} there, rounded."

    @property
    def legend(self) -> list[str]:
        edges = [*map(self.in_units, self.edges)]
        if not edges:
            return ["all"]
        return [
            f"under {edges[0]}",
            *(self._span_words(*pair) for pair in pairwise(self.edges)),
            f"{edges[-1]} or more",
        ]

    @property
    def colours(self) -> list[str]:
        return [_COLOURS[round(at)] for at in np.linspace(0, len(_COLOURS) - 1, len(self.edges) + 1)]

    def labels(self, answers: Answer) -> Any:
        return np.searchsorted(self.edges, answers, side="right")


def _values(answers: Answers, probability_of: Category | None) -> np.ndarray:
    return answers.values if probability_of is None else answers.probability_of(probability_of).astype(float)


def _edges(values: np.ndarray) -> tuple[float, ...]:
    """Halfway between bands of one width and bands of as many rows: the leaves of a tree lie in between."""
    levels = np.unique(values)
    if len(levels) <= len(_COLOURS):
        return tuple(rounded((low + high) / 2, (high - low) / 2) for low, high in pairwise(levels))
    points = np.quantile(levels, np.linspace(0.01, 0.99, len(_COLOURS) + 1))
    points = (points + np.linspace(points[0], points[-1], len(points))) / 2
    gaps = np.diff(points)
    return tuple(sorted(set(map(rounded, points[1:-1], np.minimum(gaps[:-1], gaps[1:]) * 0.9))))
