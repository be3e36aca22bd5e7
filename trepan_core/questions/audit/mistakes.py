"""Where is the model wrong? The counterpart is the label, which only real rows have."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import TableError
from trepan_core.options import mention
from trepan_core.phrases import listed, with_unit
from trepan_core.questions.audit.confirmation import LEVEL, chance_of
from trepan_core.questions.audit.contrast import HIGHER, LOWER, Contrast
from trepan_core.questions.audit.findings import Audit, Kind
from trepan_core.questions.audit.rows import Audited, AuditRows, Words
from trepan_core.questions.audit.search import NARROW
from trepan_core.questions.audit.segments import Question, Sought
from trepan_core.targets import Classes, Numbers
from trepan_core.targets.scores import Miss

MAY_HAVE_SEEN = "The model may have been trained on the held-out rows, which would hide mistakes."
_FLATTERED = 0.5


def errors(study: Audited, *, unseen: bool = False, words: Words = None, **settings: Any) -> Audit:
    """Segments with far more mistakes than the rest, by kind of mistake.

    Args:
        unseen: Whether you know that the model was not trained on the held-out rows.
    """
    if (positive := study.settings(**settings).probability_of) is not None:
        settings |= {"probability_of": None, "positive": positive}  # Only a decision is right or wrong.
    rows = AuditRows.of(study, words, settings)
    truth, is_known = _labels(rows)
    answers, is_searched, is_judging = rows.answers, rows.is_growth & is_known, rows.is_held_out & is_known
    notes = [*rows.notes, *[MAY_HAVE_SEEN] * (not unseen)]
    is_wrong = (
        Contrast.of(rows.target, answers[is_known], truth[is_known]).events(answers, truth).outcomes > 0
    )
    is_counted = is_judging.copy()
    if _is_flattered(is_wrong, is_searched, is_judging):
        is_searched, is_judging = _halves(rows, is_judging)
        notes.append(
            "The other rows have far fewer mistakes than the held-out ones, as those that a model was "
            "trained on do. So half of the held-out rows were searched, and the segments are counted on the "
            "other half."
        )
    contrast = Contrast.of(rows.target, answers[is_searched], truth[is_searched])
    events, sought = contrast.events(answers, truth), _kinds(rows, contrast)
    chances = rows.answered.probabilities
    question = Question(
        rows,
        rows.features,
        events,
        sought,
        is_searched,
        is_judging,
        confidence=None if chances is None else chances[np.arange(len(rows)), answers],
        bars=NARROW,
        remark=lambda is_case: _commonest(rows, truth, is_case),
    )

    if isinstance(target := rows.target, Numbers):
        miss = Miss.of(truth[is_counted], answers[is_counted])
        large = rows.share(events.outcomes > 0, is_counted)
        headline = (
            f"The model's typical miss is {with_unit(miss.figure, target.unit)}. On "
            f"{large.figure} of the {large.count:,} held-out rows it is out by over {contrast.margin_words}."
        )
        lines = {one.kind.title: rows.share(events.outcomes == one.outcome, is_counted) for one in sought}
    else:
        wrong = rows.share(events.outcomes > 0, is_counted)
        headline = f"The model is wrong on {wrong.figure} of the held-out rows ({wrong.tally})."
        titles = {min(one.strata): one.kind.title for one in sought if len(one.strata) == 1}
        lines = {
            titles.get(at, f'It answers "{target.words(at)}"'): rows.share(
                events.outcomes > 0, is_counted & (answers == at)
            )
            for at in np.unique(answers[is_counted]).tolist()
        }
    measure = (
        "Of the held-out rows"
        if isinstance(target, Numbers)
        else "Wrong, of the held-out rows given that answer"
    )
    return Audit(
        "Where is the model wrong?",
        (headline, *question.whereabouts("mistakes")),
        {title: {measure: score} for title, score in lines.items()},
        question.segments,
        tuple(notes),
    )


def _labels(rows: AuditRows) -> tuple[np.ndarray, np.ndarray]:
    if (label := rows.study.check.label) is None:
        raise TableError(
            f"Mistakes are counted against the true answers. Name their column under {mention('label')}."
        )
    if (found := rows.truth()) is None or not found[1][rows.is_held_out].any():
        raise TableError(
            f"The held-out rows have nothing in the label {listed([label])} that the model's answers can be "
            "compared with. Give them a label in the model's own classes or units."
        )
    return found


def _is_flattered(is_wrong: np.ndarray, is_searched: np.ndarray, is_judging: np.ndarray) -> bool:
    """Whether the rows of growth show too few of the mistakes that the model makes on new rows."""
    if not is_searched.any():
        return True
    either = is_searched | is_judging
    is_rarer = is_wrong[is_searched].mean() < _FLATTERED * is_wrong[is_judging].mean()
    return is_rarer and chance_of(is_judging[either], is_wrong[either], np.zeros(either.sum())) < LEVEL / 10


def _halves(rows: AuditRows, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows that belong together stay together."""
    groups = rows.study.held_out.groups
    codes = np.arange(len(rows)) if groups is None else pd.factorize(rows.table[groups.name])[0]
    is_first = (np.random.default_rng(0).random(len(rows)) < 0.5)[codes]
    return chosen & is_first, chosen & ~is_first


def _kinds(rows: AuditRows, contrast: Contrast) -> list[Sought]:
    target = rows.target
    if not isinstance(target, Classes):
        margin = contrast.margin_words
        return [
            Sought(
                Kind(f"{title}, by over {margin}", f"the model is over {margin} too {side}", "rows"),
                [0],
                outcome,
            )
            for title, side, outcome in (("Overestimates", "high", HIGHER), ("Underestimates", "low", LOWER))
        ]
    if len(target.names) != 2:
        return [Sought(Kind("Mistakes", "the model is wrong", "rows"), range(len(target.names)), HIGHER)]
    return [
        Sought(
            Kind(
                f'{title} (wrongly "{target.words(at)}")',
                "the model is wrong",
                f'rows that it calls "{target.words(at)}"',
            ),
            [at],
            HIGHER,
        )
        for title, at in (("False alarms", rows.alarm), ("Misses", 1 - rows.alarm))
    ]


def _commonest(rows: AuditRows, truth: np.ndarray, is_case: np.ndarray) -> str:
    """Which mistake it mostly is, where there are several."""
    target, pairs = (
        rows.target,
        Counter(zip(rows.answers[is_case].tolist(), truth[is_case].tolist(), strict=True)),
    )
    if not isinstance(target, Classes) or len(target.names) == 2:
        return ""
    [((answer, true), count)] = pairs.most_common(1)
    really = f'"{target.words(true)}"' if true >= 0 else "none of its classes"
    return f'On {count:,} of them it answers "{target.words(answer)}" where the label is {really}.'
