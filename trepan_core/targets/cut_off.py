"""The probability at which one class is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from trepan_core.models.answers import Answers
from trepan_core.phrases import number_words
from trepan_core.tables.schema import Category


@dataclass(frozen=True)
class CutOff:
    positive: Category
    threshold: float
    source: Literal["user", "likelier class", "model"] = "user"

    @classmethod
    def in_force(cls, real: Answers, positive: Category) -> Self | None:
        """Where the user has set none: the one that the model's answers follow, if they follow one."""
        if real.probabilities is None or len(real.classes) != 2:
            return None
        if not real.are_decisions:
            return cls(positive, 0.5, "likelier class")
        chances, is_flagged = real.probability_of(positive), real.values == real.classes.index(positive)
        low, high = float(chances[~is_flagged].max(initial=0)), float(chances[is_flagged].min(initial=1))
        roundest = (real.threshold or 0.5, *(round((low + high) / 2, digits) for digits in range(1, 9)))
        return next(
            (cls(positive, one, "model") for one in roundest if low <= one <= high and 0 < one < 1), None
        )

    def decisions(self, answers: Answers) -> np.ndarray:
        """As positions in the classes. Below the cut-off, the likeliest of the other classes wins."""
        if self.source != "user":
            return answers.values
        assert answers.probabilities is not None
        positive, others = answers.classes.index(self.positive), answers.probabilities.copy()
        others[:, positive] = -1
        return np.where(
            answers.probability_of(self.positive) >= self.threshold, positive, others.argmax(axis=1)
        )

    def words(self, name: str) -> str:
        """`name` is that of the positive class."""
        threshold = number_words(self.threshold)
        return {
            "user": f'Cut-off: "{name}" from a probability of {threshold} up.',
            "likelier class": "Cut-off: 0.5, so the likelier class wins.",
            "model": f'Cut-off: the model\'s own, which on these rows acts as {threshold} for "{name}".',
        }[self.source]


def flagged(real: Answers, positive: Category, thresholds: Sequence[float | None]) -> list[float]:
    """The share of the rows that each cut-off gives the class. None leaves it to the model."""
    chances, own = real.probability_of(positive), real.values == real.classes.index(positive)
    return [float(np.mean(own if one is None else chances >= one)) for one in thresholds]
