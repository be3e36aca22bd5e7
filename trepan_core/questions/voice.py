"""Answers and edits in the audience's words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from trepan_core.phrases import joined
from trepan_core.questions.goals import Goal
from trepan_core.tables.schema import Category, Column, Plain, Schema
from trepan_core.targets import Classes, Numbers, Target
from trepan_core.targets.target import Answer
from trepan_core.tree.condition_text import plain_words

FED_BY_A_GUESS = "This is unconfirmed, as the model is fed by a guess."


@dataclass(frozen=True)
class Voice:
    schema: Schema
    target: Target
    is_confirmed: bool
    """False if the model is fed by a guess."""

    @property
    def caveat(self) -> str:
        return "" if self.is_confirmed else f" {FED_BY_A_GUESS}"

    def prediction(self, answer: Any) -> Category:
        """In the model's own terms."""
        return self.target.names[answer] if isinstance(self.target, Classes) else float(answer)

    def statement(self, answer: Answer, like_it: Goal) -> str:
        target = self.target
        if isinstance(target, Numbers):
            return f"The model's {target.subject} is {target.words(answer)}. It is {like_it.words(target)}"
        return f"The model answers {like_it.words(target)}"

    def way(self, changes: Mapping[str, tuple[Plain, Plain]], answer: Answer) -> str:
        """`changes` has each column's old cell and its new one."""
        edits = joined([_edit(self.schema[name], *cells) for name, cells in changes.items()], "and")
        if isinstance(self.target, Numbers):
            return f"If {edits}, the model's {self.target.subject} would be {self.target.words(answer)}."
        return f'If {edits}, the model would answer "{self.target.words(answer)}".'

    def no_way(self, goal: Goal, is_met_already: bool) -> str:
        wanted = goal.words(self.target)
        if is_met_already:
            return f"The model answers {wanted} already."
        return f"No change was found, within the range of the table, that makes the model answer {wanted}."


def _edit(column: Column, old: Plain, new: Plain) -> str:
    now = plain_words(old, column, lambda short: short != new)
    return f"{column.title} were {plain_words(new, column)} instead of {now}"
