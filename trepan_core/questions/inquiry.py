"""All that questions about single rows share, for one study and one choice of what the answer is."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numba import config

from trepan_core.errors import ModelError, SettingsError
from trepan_core.evaluation.parallel import StudyLike
from trepan_core.growth.refined.method import Refined
from trepan_core.models.answers import Answers
from trepan_core.models.check.speed import share_of
from trepan_core.models.oracle import NO_MODEL
from trepan_core.options import mention
from trepan_core.phrases import listed
from trepan_core.questions.edits import NONE, Edits, Limits
from trepan_core.questions.findings import Curve, Reason, Way, Ways
from trepan_core.questions.goals import Goal, other_answer
from trepan_core.questions.likeness import Likeness
from trepan_core.questions.reasons import Reasons
from trepan_core.questions.recourse import Found, Recourse, Replies, Search
from trepan_core.questions.voice import Voice
from trepan_core.sampling.evidence import Evidence
from trepan_core.settings import Settings
from trepan_core.tables.coding import positions_of
from trepan_core.tables.schema import as_category
from trepan_core.tables.subsets import sample_positions
from trepan_core.targets import Classes, Target
from trepan_core.tree.wording import Wording

INQUIRY_SETTINGS = (
    *("threshold", "positive", "probability_of"),
    *("exclude", "categorical", "min_examples_per_node", "random_state", "pairs"),
)
"""The others only shape a tree."""
_EXAMPLES_PER_NODE = 400
"""A reason has four conditions, and so needs fewer rows than a tree."""
_YARDSTICK_ROWS, _YARDSTICK_CELLS = 2_000, 200_000
_BATCH_FOR_ONE, _BATCH_FOR_MANY, _LEAST_BATCH = 800, 300, 40

Columns = str | Iterable[str]


class Asked(NamedTuple):
    """Rows as the model takes them, in code, and with its answers."""

    rows: pd.DataFrame
    values: np.ndarray
    answered: Answers
    answers: np.ndarray
    voice: Voice


class Inquiry:
    def __init__(self, study: StudyLike, settings: Settings) -> None:
        self._oracle, self._growth, self._held_out = study.oracle, study.growth, study.held_out
        self._settings = settings
        self._evidence = Evidence(study.growth, study.oracle, settings)
        self._schema = self._evidence.coding.schema

    def knows(self, rows: pd.DataFrame) -> bool:
        """Whether each category in the rows is spelt just as in the table."""
        columns = (column for column in self._schema.columns if column.kind == "category")
        return all({*rows[column.name].tolist()} <= {*column.categories} for column in columns)

    def ask(
        self, rows: pd.DataFrame, words: Mapping[str, Any] | None, answered: Answers | None = None
    ) -> Asked:
        """`answered` is for a column of predictions, which cannot be asked."""
        values = self._schema.encode(rows)
        answered = answered or self._oracle.ask(rows)
        target = self._evidence.target.including(answered)
        schema, target = Wording.from_keywords(words or {}).applied(self._evidence.schema, target)
        recipe = self._oracle.model.recipe
        voice = Voice(schema, target, recipe is None or recipe.is_confirmed)
        return Asked(rows, values, answered, target.read(answered), voice)

    def reasons(self, asked: Asked) -> list[Reason]:
        reasons = self._reasons

        def reason(at: int) -> Reason:
            return reasons.of(asked.values[at], asked.rows.iloc[[at]], asked.answers[at], asked.voice)

        with ThreadPoolExecutor(min(len(asked.rows), config.NUMBA_NUM_THREADS)) as pool:  # type: ignore[attr-defined]
            return [*pool.map(reason, range(len(asked.rows)))]

    def limits(self, fixed: Columns, rising: Columns, falling: Columns) -> Limits:
        """A column that the settings exclude is fixed, unless it is said to rise or fall."""
        given, names = {"fixed": fixed, "rising": rising, "falling": falling}, self._schema.names
        columns = {
            kind: positions_of([one] if isinstance(one, str) else one, names, kind)
            for kind, one in given.items()
        }
        for kind in "rising", "falling":
            if unordered := [
                names[at] for at in columns[kind] if self._schema.columns[at].kind == "category"
            ]:
                raise SettingsError(
                    f"{mention(kind).capitalize()} names {listed(unordered)}, whose categories have no "
                    f"order. Put that under {mention('fixed')}, or leave it free."
                )
        excluded = (
            positions_of(self._settings.exclude, names, "exclude") - columns["rising"] - columns["falling"]
        )
        return Limits(columns["fixed"] | excluded, columns["rising"], columns["falling"])

    def ways(self, asked: Asked, to: Any, limits: Limits, most: int, for_a_table: bool = False) -> list[Ways]:
        """A table has time for fewer trials a row."""
        if not self._oracle.can_ask:
            raise ModelError(f"{NO_MODEL} To see what would change an answer, give the model as well.")
        batch = _BATCH_FOR_MANY if for_a_table else _BATCH_FOR_ONE
        batch = max(_LEAST_BATCH, min(batch, share_of(self._oracle.affordable, 100)))
        goals = [other_answer(asked.voice.target, answer, to, asked.answered) for answer in asked.answers]
        are_met = [bool(goal.is_met(answer)) for goal, answer in zip(goals, asked.answers, strict=True)]
        searches, points = {}, self._edits.points(asked.values)
        for at in np.flatnonzero(np.logical_not(are_met)).tolist():
            distances = self._edits.distances(asked.values[at], points[at], limits)
            searches[at] = Recourse(
                self._edits, self._likeness, points[at], distances, goals[at], batch, most
            ).search()
        found, voice = self._run(searches, goals, asked)
        return [
            Ways(
                (self._way(one, asked, at, voice) for one in found.get(at, ())),
                voice.no_way(goals[at], are_met[at]),
            )
            for at in range(len(goals))
        ]

    def curve(self, asked: Asked, column: str) -> Curve:
        """For the first of the rows."""
        [at] = positions_of([column], self._schema.names, "column")
        edits = self._edits.of_column(at)
        rows = self._edits.applied(asked.rows, np.zeros(len(edits), int), edits[:, None])
        answered, own = self._oracle.ask_made_up(rows), asked.answers[0]
        target, coded = asked.voice.target.including(answered), self._schema.columns[at]
        has_chances = answered.probabilities is not None and isinstance(target, Classes)
        chances = answered.probability_of(answered.classes[own]) if has_chances else None
        [cell] = coded.plain(asked.rows.iloc[:1, at])
        return Curve(
            asked.voice.schema[column],
            target,
            cell,
            own,
            coded.plain(rows.iloc[:, at]),
            target.read(answered),
            chances,
        )

    @cached_property
    def _reasons(self) -> Reasons:
        floor = min(self._settings.min_examples_per_node * 2 // 5, _EXAMPLES_PER_NODE)
        settings = replace(self._settings, min_examples_per_node=floor, max_conditions=1)
        evidence = Evidence(self._growth, self._oracle, settings)  # Its own, as other threads read ours.
        method = Refined(evidence, settings, np.random.default_rng(settings.random_state))
        method.prepare()
        method.pair_up()
        return Reasons(evidence, self._held_out)

    @cached_property
    def _edits(self) -> Edits:
        evidence = self._evidence
        return Edits(evidence.coding, evidence.groups, evidence.values[: evidence.n_real])

    @cached_property
    def _likeness(self) -> Likeness:
        evidence = self._evidence
        some = sample_positions(
            evidence.n_real, min(_YARDSTICK_ROWS, max(200, _YARDSTICK_CELLS // len(evidence.groups)))
        )
        return Likeness(self._edits, evidence.values[some], evidence.answers[some])

    def _run(
        self, searches: dict[int, Search], goals: Sequence[Goal], asked: Asked
    ) -> tuple[dict[int, list[Found]], Voice]:
        """All the searches in step, with one question to the model for each round."""
        found: dict[int, list[Found]] = {}
        replies: dict[int, Any] = dict.fromkeys(searches)
        target = asked.voice.target
        while True:
            trials = {}
            for at, reply in replies.items():
                try:
                    trials[at] = searches[at].send(reply)
                except StopIteration as end:
                    found[at] = end.value
            if not trials:
                return found, replace(asked.voice, target=target)
            answered = self._answers_to(trials, asked.rows)
            target = target.including(answered)
            replies = dict(_replies(trials, goals, target, answered))

    def _answers_to(self, trials: Mapping[int, np.ndarray], rows: pd.DataFrame) -> Answers:
        width = max(some.shape[1] for some in trials.values())
        edits = [
            np.pad(some, ((0, 0), (0, width - some.shape[1])), constant_values=NONE)
            for some in trials.values()
        ]
        which = np.repeat([*trials], [*map(len, edits)])
        return self._oracle.ask_made_up(self._edits.applied(rows, which, np.concatenate(edits)))

    def _way(self, found: Found, asked: Asked, at: int, voice: Voice) -> Way:
        edits, changes = {}, {}
        for edit in found.edits:
            for position, place in self._edits.changes(edit, asked.values[at]).items():
                column, cell = self._schema.columns[position], self._edits.cells[position].iloc[[place]]
                [new], [old] = column.plain(cell), column.plain(asked.rows.iloc[[at], position])
                changes[column.name] = old, new
                edits[column.name] = _as_given(cell, new)
        text = voice.way(changes, found.answer) + " No real row is much like that." * found.is_unusual
        text += voice.caveat
        return Way(edits, voice.prediction(found.answer), text, found.distance, found.is_unusual)


def _as_given(cell: pd.Series, plain: Any) -> Any:
    """A float32 would show digits that are not printed, and a date keeps the table's own form."""
    return (
        plain
        if cell.dtype.kind == "f"
        else cell.iloc[0]
        if isinstance(plain, datetime)
        else as_category(cell.iloc[0])
    )


def _replies(
    trials: Mapping[int, np.ndarray], goals: Sequence[Goal], target: Target, answered: Answers
) -> Iterator[tuple[int, Replies]]:
    answers, start = target.read(answered), 0
    for at, some in trials.items():
        part = slice(start, start := start + len(some))
        yield (
            at,
            Replies(
                goals[at].is_met(answers[part]),
                goals[at].progress(target, answered.take(part)),
                answers[part],
            ),
        )
