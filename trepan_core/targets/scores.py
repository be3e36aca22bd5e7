"""How closely a tree follows. Each figure keeps its count, so that it can say how sure it is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import exp, floor, inf, nan, sqrt
from statistics import NormalDist
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import stdtrit

from trepan_core.phrases import amount_words, counted, percent
from trepan_core.targets.rounding import rounded

_Z = NormalDist().inv_cdf(0.975)


class Score(ABC):
    kind: ClassVar[str]
    title: ClassVar[str]
    """What stands before the figure in a sentence."""
    count: int

    @property
    @abstractmethod
    def value(self) -> float:
        """NaN if there are no rows."""

    @property
    @abstractmethod
    def interval(self) -> tuple[float, float]:
        """At 95%."""

    def words(self, number: float, decimals: int = 0) -> str:
        """The value, or an end of the interval."""
        if number < -0.005:
            return "under 0%"
        return f"{max(number, 0):.{decimals}%}" if decimals else percent(max(number, 0))

    @property
    def figure(self) -> str:
        return self.words(self.value)

    def likely(self, decimals: int = 0) -> str:
        low, high = (self.words(end, decimals) for end in self.interval)
        return self.likely(1) if low == high and not decimals else f"{low} to {high}"

    @property
    def doubt(self) -> float:
        """Higher for a figure that may be worse."""
        return -self.interval[0]

    @property
    def tally(self) -> str:
        """The rows behind it, in few words."""
        return counted(self.count, "row")

    def rows(self, noun: str) -> str:
        """The same in full."""
        return counted(self.count, noun)

    def __str__(self) -> str:
        return (
            f"{self.words(self.value, 1)} ({self.tally}; 95% interval {self.likely(1)})"
            if self.count
            else "no rows"
        )


@dataclass(frozen=True)
class Share(Score):
    """The rows on which two answers agree."""

    kind, title = "share", "The model agrees on"

    hits: int
    count: int
    design_effect: float | None = None

    @classmethod
    def of(cls, hit: np.ndarray, design_effect: float | None = None) -> Self:
        return cls(int(np.count_nonzero(hit)), len(hit), design_effect)

    @property
    def value(self) -> float:
        return self.hits / self.count if self.count else nan

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's. Importing scipy.stats for it would double the start-up."""
        if not self.count:
            return 0.0, 1.0
        hits, count = (number / (self.design_effect or 1) for number in (self.hits, self.count))
        centre, margin = hits + _Z**2 / 2, _Z * sqrt(hits * (count - hits) / count + _Z**2 / 4)
        low, high = ((centre + sign * margin) / (count + _Z**2) for sign in (-1, 1))
        return low if self.hits else 0.0, high if self.hits < self.count else 1.0

    @property
    def tally(self) -> str:
        return f"{self.hits:,} of {self.count:,}"

    def rows(self, noun: str) -> str:
        return f"{self.hits:,} of {counted(self.count, noun)}"


@dataclass(frozen=True)
class Explained(Score):
    """The share of the variation in some numbers that others explain: R²."""

    kind, title = "explained", "The tree explains"

    missed: float
    """The squared misses, as a share of the squared deviations from the mean."""
    margin: float
    """The interval's half-width, on the logarithm of `missed`."""
    count: int

    @classmethod
    def of(cls, answers: np.ndarray, given: Any, design_effect: float | None = None) -> Self:
        count, spread = len(answers), deviation(answers)
        if not spread:
            return cls(float(not np.allclose(answers, given, rtol=1e-6, atol=0)), 0.0, count)
        centred = answers - answers[0]
        misses, deviations = (
            np.square((part / spread).clip(-1e9, 1e9)) for part in (answers - given, centred - centred.mean())
        )
        if not (missed := float(misses.sum() / deviations.sum())):
            return cls(0.0, 0.0, count)
        # The jackknife, which unlike the usual formula widens when a few rows hold most of either sum.
        without = (misses.sum() - misses) / (deviations.sum() - deviations * count / (count - 1)).clip(1e-9)
        error = sqrt((count - 1) * (design_effect or 1)) * float(without.std()) / missed
        return cls(missed, min(float(stdtrit(count - 1, 0.975)) * error, 20.0), count)

    @property
    def value(self) -> float:
        return 1 - self.missed if self.count else nan

    @property
    def interval(self) -> tuple[float, float]:
        # However small the misses that were seen, a few rows may hold some that were not.
        unseen = Share(self.count, self.count).interval[0]
        return min(1 - self.missed * exp(self.margin), unseen), 1 - self.missed * exp(-self.margin)


@dataclass(frozen=True)
class Miss(Score):
    """The median distance between two answers, in their own units: half of the rows are nearer."""

    kind, title = "miss", "The typical miss is"

    median: float
    low: float
    high: float | None
    """None where the rows are too few to bound it."""
    count: int

    @classmethod
    def of(cls, answers: np.ndarray, given: Any, design_effect: float | None = None) -> Self:
        misses, count = np.sort(np.abs(answers - given)), len(answers)
        median = float(misses[[(count - 1) // 2, count // 2]].mean()) if count else 0.0
        # Between two order statistics, which holds whatever the tails.
        if (rank := floor((count - _Z * sqrt(count * (design_effect or 1))) / 2)) < 1:
            return cls(median, 0.0, None, count)
        return cls(median, float(misses[rank - 1]), float(misses[-rank]), count)

    @property
    def value(self) -> float:
        return self.median if self.count else nan

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, inf if self.high is None else self.high

    def words(self, number: float, decimals: int = 0) -> str:
        return amount_words(rounded(number, number / 10 ** (1 + decimals)))

    def likely(self, decimals: int = 0) -> str:
        return "unknown" if self.high is None else super().likely(decimals)

    @property
    def doubt(self) -> float:
        return self.interval[1]


@dataclass(frozen=True)
class Mean(Score):
    """Of some numbers, with Student's interval."""

    kind, title = "mean", "The mean is"

    mean: float
    margin: float
    count: int

    @classmethod
    def of(cls, numbers: np.ndarray, design_effect: float | None = None) -> Self:
        if (count := len(numbers)) < 2:
            return cls(float(numbers[0]) if count else nan, inf, count)
        error = deviation(numbers) * sqrt((design_effect or 1) / (count - 1))
        return cls(float(numbers.mean()), float(stdtrit(count - 1, 0.975)) * error, count)

    @property
    def value(self) -> float:
        return self.mean

    @property
    def interval(self) -> tuple[float, float]:
        return self.mean - self.margin, self.mean + self.margin

    def words(self, number: float, decimals: int = 0) -> str:
        step = self.margin / 4 if 0 < self.margin < inf else abs(number) / 1_000
        return amount_words(rounded(number, step))

    def likely(self, decimals: int = 0) -> str:
        return "unknown" if self.margin == inf else super().likely(decimals)


def design_effect(losses: np.ndarray, groups: np.ndarray) -> float:
    """How many rows are worth one independent row, where the rows of a group fare alike (after Kish)."""
    centred, sizes = losses - losses.mean(), np.bincount(groups)
    if len(sizes) < 2 or not centred.any():
        # Nothing shows how alike they are, so each group counts once.
        return len(losses) / len(sizes)
    between = np.square(np.bincount(groups, centred)).sum() * len(sizes) / (len(sizes) - 1)
    return max(1.0, float(between / np.square(centred).sum()))


def deviation(values: np.ndarray) -> float:
    """The standard deviation, safe from overflow; 0 if the values differ only by a float's rounding."""
    if not len(values) or (width := float(np.ptp(values))) <= 8 * np.spacing(np.abs(values).max()):
        return 0.0
    return width * float(((values - values[0]) / width).std())
