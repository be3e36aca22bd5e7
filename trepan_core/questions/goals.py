"""Sets of answers: those that a reason must keep, and those that a change must reach."""

from dataclasses import dataclass
from math import ceil, floor, inf, isfinite
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import SettingsError
from trepan_core.models.answers import Answers
from trepan_core.options import mention
from trepan_core.targets import Numbers, Target
from trepan_core.targets.choice import class_named
from trepan_core.targets.rounding import rounded
from trepan_core.targets.target import Answer

_LIKE, _LIKE_AN_EXTREME, _TAIL = 0.2, 0.08, 0.05
"""Shares of the rows: a number is like those within so many ranks, and a range into the tail is open."""
_MARKED = 0.5
"""In standard deviations: how far a number must move, unless the user gives a bound."""


@dataclass(frozen=True)
class Goal:
    """The answers from `low` to `high`, or all the others. For classes, both are one class's position."""

    low: float
    high: float
    is_outside: bool = False

    def is_met(self, answers: np.ndarray) -> np.ndarray:
        return ((self.low <= answers) & (answers <= self.high)) != self.is_outside

    def progress(self, target: Target, answered: Answers) -> np.ndarray:
        """Higher for answers that come nearer. It is flat for a model that gives only labels."""
        if isinstance(target, Numbers):
            numbers = target.read(answered)
            inside = np.minimum(numbers - self.low, self.high - numbers) / target.scale
        elif answered.probabilities is None:
            inside = np.zeros(len(answered.values))
        else:
            chances = answered.probabilities[:, int(self.low)].astype(float).clip(1e-12, 1 - 1e-12)
            inside = np.log(chances / (1 - chances))
        return -inside if self.is_outside else inside

    def words(self, target: Target) -> str:
        """What follows "answers"."""
        if not isinstance(target, Numbers):
            return "anything but " * self.is_outside + f'"{target.words(int(self.low))}"'
        low, high = (target.in_units(end) if isfinite(end) else "" for end in (self.low, self.high))
        if self.is_outside:
            return f"less than {low} or more than {high}"
        return f"between {low} and {high}" if low and high else f"{low} or more" if low else f"{high} or less"


def same_answer(target: Target, answer: Answer, real: np.ndarray) -> Goal:
    """For a number, a round range about it. `real` are the model's answers on real rows, in order."""
    if not isinstance(target, Numbers):
        return Goal(answer, answer)
    rank = np.mean([np.searchsorted(real, answer, side) for side in ("left", "right")]) / len(real)
    reach, step = min(_LIKE, _LIKE_AN_EXTREME + min(rank, 1 - rank)), target.scale / 5

    def end(share: float, towards: Any) -> float:
        number = real[int(share * len(real))]
        return rounded(number, min(step, abs(number) / 5 or step), towards)

    low = end(rank - reach, floor) if rank - reach > _TAIL else -inf
    return Goal(low, end(rank + reach, ceil) if rank + reach < 1 - _TAIL else inf)


def other_answer(target: Target, answer: Answer, to: Any, answered: Answers) -> Goal:
    """`to` is a class or a bound. Without it any other class will do, or a markedly other number."""
    if not isinstance(target, Numbers):
        wanted = answer if to is None else answered.classes.index(class_named(to, answered, "to"))
        return Goal(wanted, wanted, is_outside=to is None)
    if to is None:
        move = _MARKED * target.scale
        return Goal(rounded(answer - move, move / 4, floor), rounded(answer + move, move / 4, ceil), True)
    if not isfinite(bound := pd.to_numeric(str(to), errors="coerce")):
        raise SettingsError(
            f"{mention('to').capitalize()} is {to!r}, but the model gives a number. Give a bound."
        )
    return Goal(float(bound), inf) if bound >= answer else Goal(-inf, float(bound))
