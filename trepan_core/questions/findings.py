"""What is found out about one row, and its words."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from trepan_core.phrases import joined, percent
from trepan_core.tables.schema import Category, Column, Plain, Schema
from trepan_core.targets.scores import Share
from trepan_core.targets.target import Answer, Target
from trepan_core.tree import Condition
from trepan_core.tree.routing import meet_all

ABOUT_THE_MODEL = "These describe the model. They promise nothing about the world."


@dataclass(frozen=True)
class Reason:
    """A short rule that the row meets, and under which the model nearly always gives the row's answer."""

    answer: Category
    conditions: tuple[Condition, ...]
    holds: bool
    """False if no short rule keeps the answer 95 times in 100, so that this is only the best one."""
    agreement: Share
    """Of the held-out rows that meet the rule, those that get the same answer."""
    coverage: Share
    """Of all held-out rows, those that meet it."""
    _said: str = field(repr=False)
    _facts: tuple[str, ...] = field(repr=False)
    _caveat: str = field(repr=False)
    _schema: Schema = field(repr=False)

    @property
    def text(self) -> str:
        facts = joined(self._facts, "and")
        if self.holds:
            why = f" because {facts}." if facts else ", as it does for nearly every row."
        else:
            why = ", but no short rule ensures that." + f" What counts most: {facts}." * bool(facts)
        return self._said + why + self._caveat

    @property
    def evidence(self) -> str:
        if not self.agreement.count:
            return "No held-out row is like this, so the rule could not be checked on one."
        return (
            f"It does so for {self.agreement.rows('held-out row')} like this, which "
            f"{'is' if self.agreement.count == 1 else 'are'} {percent(self.coverage.value)} of all."
        )

    def covers(self, rows: Any) -> np.ndarray:
        """Whether each row meets the rule."""
        return meet_all(self.conditions, self._schema, rows)

    def __str__(self) -> str:
        return f"{self.text} {self.evidence}"


@dataclass(frozen=True)
class Way:
    edits: dict[str, Any]
    """The new cells, by column, as the table would hold them."""
    answer: Category
    """The model's, for the edited row."""
    text: str
    distance: float
    """Each number's change in standard deviations, and 1 for each category."""
    is_unusual: bool
    """Whether the edited row is further from the real rows than they are from each other."""

    def __str__(self) -> str:
        return self.text


class Ways(list[Way]):
    """The fewest edits first, and then the nearest."""

    def __init__(self, ways: Iterable[Way], if_none: str) -> None:
        super().__init__(ways)
        self.text = "\n".join(way.text for way in self) or if_none

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Curve:
    """How the model's answer for one row moves with one column."""

    column: Column
    target: Target
    own_cell: Plain
    own_answer: Answer
    cells: list[Plain]
    answers: np.ndarray
    """In the target's terms."""
    chances: np.ndarray | None
    """The probability of the row's own answer, if the model gives one."""
