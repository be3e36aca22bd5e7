"""What the model would answer for the same row in another group."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from trepan_core.models.check.speed import share_of
from trepan_core.phrases import counted, with_unit
from trepan_core.questions.audit.contrast import HIGHER, Contrast, Events
from trepan_core.questions.audit.findings import Kind
from trepan_core.questions.audit.grouping import Grouping
from trepan_core.questions.audit.rows import AuditRows
from trepan_core.questions.audit.segments import Question, Sought
from trepan_core.tables.subsets import sample_positions
from trepan_core.targets import Numbers
from trepan_core.targets.scores import Mean, Miss, Score, Share

_MOST_TRIED, _MOST_QUERIES = 6, 60_000


class Swaps:
    """Each row is tried in each of the largest groups. Its counterpart is the answer that differs most."""

    def __init__(self, rows: AuditRows, grouping: Grouping, columns: list[str]) -> None:
        self._rows, self._grouping, self._columns = rows, grouping, columns
        self._tried, self._title = grouping.largest_first[:_MOST_TRIED], grouping.column.title
        n_rows = min(_MOST_QUERIES, share_of(rows.study.oracle.affordable, 2)) // (len(self._tried) - 1)
        some = sample_positions(len(rows), max(1, n_rows))
        self._is_asked, self._swapped = np.isin(np.arange(len(rows)), some), rows.answers.copy()
        self._swapped[some] = self._counterparts(
            rows.features.iloc[some], grouping.members[some], rows.answers[some]
        )
        self._contrast = Contrast.of(rows.target, rows.answers[some], self._swapped[some])
        self._events = self._compared(rows.answers, self._swapped, grouping.members)
        self._changes = self._events.outcomes > 0

    @property
    def counterpart(self) -> pd.Series:
        return self._rows.held_out_words(self._swapped, self._is_asked).rename(f"With another {self._title}")

    def question(self) -> Question:
        rows = self._rows
        how = f"moves by over {self._contrast.margin_words}" if self._contrast.margin else "changes"
        kind = Kind(f"Changes with {self._title} alone", f"the answer {how} with {self._title} alone", "rows")
        return Question(
            rows,
            rows.features,
            self._events,
            [Sought(kind, range(len(self._grouping.names)), HIGHER)],
            rows.is_growth & self._is_asked,
            rows.is_held_out & self._is_asked,
            self._ask,
            len(self._tried),
            hidden=self._columns,
        )

    def points(self) -> Iterator[str]:
        total, target, names = (
            Share.of(self._changes[self._is_asked]),
            self._rows.target,
            self._grouping.names,
        )
        to = "another group" if len(names) <= _MOST_TRIED else f"one of the {_MOST_TRIED} largest groups"
        changing = f"Changing {self._title} alone" + f", to {to}," * (len(names) > 2)
        of = "the" if self._is_asked.all() else "a sample of"
        count = f"{total.hits:,} of {of} {counted(total.count, 'answer')} ({total.figure})"
        if isinstance(target, Numbers):
            move = with_unit(
                Miss.of((self._swapped - self._rows.answers)[self._is_asked], 0).figure, target.unit
            )
            margin = self._contrast.margin_words
            yield f"{changing} can typically move the answer by {move}, and {count} by over {margin}."
            return
        yield f"{changing} {'changes' if len(names) == 2 else 'can change'} {count}."
        cells = product(range(len(names)), np.unique(self._rows.answers).tolist())
        shares = {cell: self._changing(*cell) for cell in cells}
        group, answer = cell = max(shares, key=lambda one: shares[one].interval[0])
        if (share := shares[cell]).hits:
            which = f'answers of "{target.words(answer)}" where {names[group]}'
            yield f"That includes {share.tally} {which} ({share.figure})."

    def figures(self, group: int) -> dict[str, Score]:
        rows, members = self._rows, (self._grouping.members == group) & self._is_asked
        if isinstance(rows.target, Numbers) and len(self._grouping.names) == 2:
            return {"Mean move in the other group": Mean.of((self._swapped - rows.answers)[members])}
        if isinstance(rows.target, Numbers) or len(rows.target.legend) != 2:
            return {"Changes with the column alone": rows.share(self._changes, members)}
        return {
            f'"{rows.words(at)}" changes with the column alone': self._changing(group, at)
            for at in (rows.alarm, 1 - rows.alarm)
        }

    def _changing(self, group: int, answer: int) -> Share:
        among = self._is_asked & (self._grouping.members == group) & (self._rows.answers == answer)
        return self._rows.share(self._changes, among)

    def _ask(self, made_up: pd.DataFrame) -> Events:
        members, answers = self._grouping.members_of(made_up), self._answers_for(made_up)
        return self._compared(answers, self._counterparts(made_up, members, answers), members)

    def _compared(self, answers: np.ndarray, swapped: np.ndarray, members: np.ndarray) -> Events:
        """Which way an answer moves depends on the row's own group, so only the move counts."""
        return Events(members, HIGHER * (self._contrast.events(answers, swapped).outcomes > 0))

    def _answers_for(self, table: pd.DataFrame) -> np.ndarray:
        answered = self._rows.study.oracle.ask_made_up(table)
        return self._rows.target.including(answered).read(answered)

    def _counterparts(self, table: pd.DataFrame, members: np.ndarray, answers: np.ndarray) -> np.ndarray:
        furthest, losses = answers.copy(), self._rows.target.losses
        for group in self._tried:
            if not len(others := np.flatnonzero(members != group)):
                continue
            cells = self._rows.table[self._columns].iloc[np.full(len(others), self._grouping.examples[group])]
            moved = table.iloc[others].reset_index(drop=True)
            moved[self._columns] = cells.reset_index(drop=True)
            theirs = self._answers_for(moved)
            is_further = losses(answers[others], theirs) > losses(answers[others], furthest[others])
            furthest[others[is_further]] = theirs[is_further]
        return furthest
