"""What an audit finds, in figures and in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from trepan_core.phrases import one_line, percent
from trepan_core.tables.schema import Schema
from trepan_core.targets.scores import Score, Share
from trepan_core.tree import Condition, Test
from trepan_core.tree.routing import meet_all
from trepan_core.tree.rules import Rule

Figures = Mapping[str, Mapping[str, Score]]
"""By the line of a table, and then by its column."""


class Kind(NamedTuple):
    """One way in which answer and counterpart differ."""

    title: str
    what: str
    """A clause, such as 'the label is "good"'."""
    among: str
    """The rows to which it can happen, such as 'rows that the model calls "bad"'."""


@dataclass(frozen=True)
class Segment:
    """A short rule under which one kind of case is far commoner than overall. The figures are held-out."""

    kind: Kind
    conditions: tuple[Condition, ...]
    rate: Share
    """Of the rows that meet the rule and are `kind.among`, the cases."""
    overall: Share
    """The same without the rule."""
    positions: np.ndarray = field(repr=False, compare=False)
    """Of those rows in `Study.held_out`, the cases first."""
    schema: Schema = field(repr=False)
    remark: str = ""

    @property
    def caught(self) -> Share:
        """Of all cases of its kind, those that meet the rule."""
        return Share(self.rate.hits, self.overall.hits)

    @property
    def rule(self) -> str:
        return str(Rule.of([Test(len(self.conditions), self.conditions)], self.schema))

    @property
    def n_items(self) -> int:
        return sum(condition.n_items for condition in self.conditions)

    @property
    def claim(self) -> str:
        what, among = self.kind.what, self.kind.among
        return f"{what} for {self.rate.figure} of the {among}, against {self.overall.figure} overall"

    @property
    def text(self) -> str:
        return f"Where {self.rule}, {self.claim}."

    @property
    def evidence(self) -> str:
        return (
            f"That is {self.rate.rows('held-out row')} (likely {self.rate.likely()}), and "
            f"{percent(self.caught.value)} of all such cases. {self.remark}"
        ).strip()

    def covers(self, rows: Any) -> np.ndarray:
        """Whether each row meets the rule, whatever the model answers for it."""
        return meet_all(self.conditions, self.schema, rows)

    def __str__(self) -> str:
        return f"{self.text} {self.evidence}"


@dataclass(frozen=True, repr=False)
class Audit:
    title: str
    points: tuple[str, ...]
    """What was found overall, the headline first."""
    figures: Figures
    """By direction, kind of mistake or group."""
    segments: tuple[Segment, ...]
    notes: tuple[str, ...]
    """What qualifies the findings."""
    counterpart: pd.Series | None = None
    """For each row of `Study.held_out`, in words, what the model's answer was set against."""
    stand_ins: Mapping[str, float] = field(default_factory=dict)
    """The columns that tell the groups apart, each with its area under the ROC curve."""

    @property
    def headline(self) -> str:
        return self.points[0]

    @property
    def measures(self) -> list[str]:
        """The columns of `figures`."""
        return [*dict.fromkeys(measure for line in self.figures.values() for measure in line)]

    def to_frame(self) -> pd.DataFrame:
        """The values of `figures`, without their intervals."""
        values = {
            name: {one: score.value for one, score in line.items()} for name, line in self.figures.items()
        }
        return pd.DataFrame.from_dict(values, orient="index")

    @property
    def text(self) -> str:
        figures = [
            words
            for name, line in self.figures.items()
            for words in (name, *(f"  {measure}: {score}" for measure, score in line.items()))
        ]
        segments = [f"{number}. {segment}" for number, segment in enumerate(self.segments, 1)]
        blocks = [self.title], self.points, figures, segments, [f"Note: {note}" for note in self.notes]
        return "\n\n".join("\n".join(map(one_line, block)) for block in blocks if block)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Audit({self.headline!r}, {len(self.segments)} segments)"
