"""What changed between this model and another?"""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr

from trepan_core.errors import SettingsError
from trepan_core.models.options import MODEL_OPTIONS
from trepan_core.options import mention
from trepan_core.phrases import counted, with_unit
from trepan_core.questions.audit.confirmation import LEVEL
from trepan_core.questions.audit.contrast import HIGHER, LOWER, Contrast, Events
from trepan_core.questions.audit.findings import Audit, Figures, Kind
from trepan_core.questions.audit.rival import Rival
from trepan_core.questions.audit.rows import Audited, AuditRows, Words
from trepan_core.questions.audit.segments import Question, Sought
from trepan_core.targets import Numbers
from trepan_core.targets.scores import Miss, Score, Share

_MOST_DIRECTIONS = 12


def changes(
    study: Audited,
    other: Any = None,
    *,
    other_threshold: float | None = None,
    words: Words = None,
    **options: Any,
) -> Audit:
    """How many answers differ in each direction, where, and which side the label bears out.

    Args:
        other: A second model, or the name of a column that holds its predictions.
        other_threshold: Its cut-off. Without `other`, the model is compared with itself at this cut-off.
        options: Those of `load_model`, which are for the second model, and settings, which are for this one.
    """
    its_options = {name: options.pop(name) for name in MODEL_OPTIONS if name in options}
    if isinstance(other, str):
        other, its_options["predictions"] = None, other
    rows = AuditRows.of(study, words, options)
    if other is not None or its_options.get("predictions"):
        rival = Rival.of(rows, other, other_threshold, its_options)
    elif other_threshold is not None:
        rival = Rival.at_cut_off(rows, other_threshold)
    else:
        raise SettingsError(
            "There is nothing to compare with. Give a second model, a column of its predictions, or another "
            f"cut-off under {mention('other_threshold')}."
        )
    return _Comparison(rows, rival, its_options.get("predictions")).audit()


class _Comparison:
    def __init__(self, rows: AuditRows, rival: Rival, its_column: str | None) -> None:
        self._rows, self._rival, self._its_column = rows, rival, its_column
        self._answers, self._truth, known = rows.answers, rows.truth(), rival.is_known
        self._contrast = Contrast.of(rows.target, self._answers[known], rival.answers[known])
        self._events = self._contrast.events(self._answers, rival.answers)
        self._differs = self._events.outcomes > 0

    def audit(self) -> Audit:
        rows, rival = self._rows, self._rival
        question = Question(
            rows,
            pd.concat([rows.features, rival.columns], axis=1),
            self._events,
            self._kinds(),
            rows.is_growth & rival.is_known,
            rows.is_held_out & rival.is_known,
            self._ask if rival.ask and rows.study.oracle.can_ask else None,
            hidden=[*filter(None, [self._its_column])],
            spellings=rival.spellings,
            remark=self._remark,
        )
        return Audit(
            "What changed?",
            tuple(
                filter(
                    None,
                    [
                        self._headline(),
                        self._verdict(self._differs, "that differ"),
                        *question.whereabouts("changes"),
                    ],
                )
            ),
            self._figures(),
            question.segments,
            (*rows.notes, *rival.notes),
            rows.held_out_words(rival.answers, rival.is_known).rename(_capital(rival.name)),
        )

    def _ask(self, made_up: pd.DataFrame) -> Events:
        study, target = self._rows.study, self._rows.target
        answered = study.oracle.ask_made_up(made_up[study.check.features])
        assert self._rival.ask
        return self._contrast.events(
            target.including(answered).read(answered), self._rival.ask(made_up, answered)
        )

    def _kinds(self) -> list[Sought]:
        target, other = self._rows.target, self._rival.name
        if isinstance(target, Numbers):
            claims = {
                outcome: f"this model is over {self._contrast.margin_words} {side} than {other}"
                for outcome, side in ((HIGHER, "higher"), (LOWER, "lower"))
            }
            return [
                Sought(Kind(_capital(what), what, "rows"), [0], outcome) for outcome, what in claims.items()
            ]
        if len(target.legend) != 2:
            return [
                Sought(
                    Kind("Changes", f"{other} answers otherwise", "rows"), range(len(target.legend)), HIGHER
                )
            ]
        return [
            Sought(
                Kind(
                    self._direction(at, 1 - at),
                    f"{other} disagrees",
                    f'rows that this model calls "{target.words(at)}"',
                ),
                [at],
                HIGHER,
            )
            for at in (0, 1)
        ]

    def _direction(self, ours: int, theirs: int) -> str:
        return (
            f'This model answers "{self._rows.words(ours)}", {self._rival.name} "{self._rows.words(theirs)}"'
        )

    def _share(self, is_case: np.ndarray) -> Share:
        return self._rows.share(is_case, self._rival.is_known)

    def _headline(self) -> str:
        share, target, known = self._share(self._differs), self._rows.target, self._rival.is_known
        start = f"Against {self._rival.description},"
        if not isinstance(target, Numbers):
            return f"{start} {share.hits:,} of the {share.count:,} answers differ ({share.figure})."
        gap = Miss.of(self._answers[known], self._rival.answers[known])
        return (
            f"{start} the typical gap is {with_unit(gap.figure, target.unit)}, and {share.hits:,} of the "
            f"{share.count:,} answers differ by over {self._contrast.margin_words} ({share.figure})."
        )

    def _moves(self, among: np.ndarray) -> Counter[tuple[int, int]]:
        return Counter(zip(self._answers[among].tolist(), self._rival.answers[among].tolist(), strict=True))

    def _figures(self) -> Figures:
        if isinstance(self._rows.target, Numbers):
            directions = {one.kind.title: self._events.outcomes == one.outcome for one in self._kinds()}
        else:
            moves = [move for move, _ in self._moves(self._differs).most_common(_MOST_DIRECTIONS)]
            directions = {
                self._direction(ours, theirs): (self._answers == ours) & (self._rival.answers == theirs)
                for ours, theirs in (
                    [(0, 1), (1, 0)] if len(self._rows.target.legend) == 2 and not moves else moves
                )
            }
        return {
            title: {"Of all rows": self._share(is_case), **self._winners(is_case)}
            for title, is_case in directions.items()
        }

    def _winners(self, is_case: np.ndarray) -> dict[str, Score]:
        """Of the held-out cases with a label, those on which each side is right, or nearer."""
        if self._truth is None:
            return {}
        rows, (truth, is_known) = self._rows, self._truth
        among, is_number = is_case & rows.is_held_out & is_known, isinstance(rows.target, Numbers)
        ours, theirs = (
            np.abs(answers - truth) if is_number else (answers != truth) | (truth < 0)
            for answers in (self._answers, self._rival.answers)
        )
        wins = {"This model": ours < theirs, _capital(self._rival.name): theirs < ours}
        return {
            f"{side} is {'nearer' if is_number else 'right'}, held out": rows.share(won, among)
            for side, won in wins.items()
        }

    def _verdict(self, is_case: np.ndarray, which: str) -> str:
        shares = [
            share for share in self._winners(is_case).values() if isinstance(share, Share) and share.count
        ]
        if not shares:
            return ""
        ours, theirs = shares
        fewer, more = sorted(round(share.hits / (ours.design_effect or 1)) for share in shares)
        is_clear = 2 * bdtr(fewer, max(1, fewer + more), 0.5) < LEVEL
        better = "nearer" if isinstance(self._rows.target, Numbers) else "right"
        return (
            f"Of the {counted(ours.count, 'held-out row')} {which}, this model is {better} on {ours.hits:,} "
            f"and {self._rival.name} on {theirs.hits:,}{'' if is_clear else ', which could be chance'}."
        )

    def _remark(self, is_case: np.ndarray) -> str:
        remarks = [self._verdict(is_case, "that differ here")]
        if not isinstance(self._rows.target, Numbers) and len(self._rows.target.legend) > 2:
            [(move, count)] = self._moves(is_case).most_common(1)
            remarks.insert(0, f"On {count:,} of them, t{self._direction(*move)[1:]}.")
        return " ".join(remarks).strip()


def _capital(words: str) -> str:
    return words[:1].upper() + words[1:]
