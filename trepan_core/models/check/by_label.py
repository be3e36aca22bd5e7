"""Without predictions to go by, the label picks among the guesses, and may speak against the usual way."""

from collections.abc import Collection, Hashable
from functools import cache

import numpy as np

from trepan_core.models.check.label import Label, fair_sample
from trepan_core.models.check.search import Move, climbed, combinations, moves_from
from trepan_core.models.check.trials import Budget, Trial, Trials
from trepan_core.models.feeding.choices import Choice, Way

AGAINST_THE_USUAL = 4.0
"""Standard errors. Many ways are tried, and one of them will fit a little better by luck."""
_AMONG_GUESSES = 3.0
_OF_THE_MERIT = 1 / 3
_TOGETHER = ("layout", "order", "inputs", "scaled")
_NOT_FOR_THE_LABEL = ("text", "dates", "sparse")
_ROWS_SEARCHED = 300
_MOST_STARTS, _MOST_GAPS_APART = 150, 5
_DRAFTS_FOR_GUESSES, _DRAFTS_OTHERWISE = 600, 80


def likeliest_way(trials: Trials, label: Label, start: Trial, fixed: Collection[Hashable]) -> Trial:
    """It is searched for on a few rows. Leaving the usual way must be clearly better on all of them."""
    are_numbers = start.answers is not None and start.answers.are_numbers
    some = fair_sample(np.where(label.cells.isna(), -1, 0 if are_numbers else label.codes), _ROWS_SEARCHED)
    is_guessing = any(choice.is_open for choice in start.choices.values())
    n_drafts = _DRAFTS_FOR_GUESSES if is_guessing else _DRAFTS_OTHERWISE
    width = len(start.recipe.inputs.value)
    budget = Budget(min(n_drafts, 8 + 100 * n_drafts // width), trials.budget.rows)
    gaps = [key for key, choice in start.choices.items() if choice.word == "gaps" and choice.column]
    few, their_label = trials.on(some, budget), label.on(some)

    @cache
    def loss(trial: Trial) -> float:
        fit = their_label.fit(trial.answers)
        return fit.loss if fit and len(trial.draft.unseen_gaps) <= len(start.draft.unseen_gaps) else np.inf

    def is_wanted(choice: Choice) -> bool:
        # A function prepares its own rows.
        is_ours = choice.is_open or not trials.facts.signature.is_function
        is_likely = not (choice.numbering and choice.option == "one_hot")
        # Among many columns with gaps, a filling shows when it is tried on all of them.
        is_likely &= choice.is_open or choice.key not in gaps or len(gaps) <= _MOST_GAPS_APART
        return is_ours and is_likely and choice.word not in (*fixed, *_NOT_FOR_THE_LABEL)

    def is_better(rival: Trial, best: Trial) -> bool:
        changed = [one for key, one in best.choices.items() if rival.way.get(key, one.value) != one.value]
        if all(one.key == "scaled" or (one.key == "inputs" and one.is_open) for one in changed):
            return True
        z = _AMONG_GUESSES if all(one.is_general and one.is_open for one in changed) else AGAINST_THE_USUAL
        # Any model can happen to fit a little better with other codes than its own.
        least = _OF_THE_MERIT if any(one.option == "codes" for one in changed) else 0
        return clearly_better(trials, label, rival.way, best.way, z, least)

    def moves(trial: Trial) -> list[Move]:
        return [move for _, move in moves_from(trial, is_wanted)]

    keys = [key for key in _TOGETHER if key in start.choices and is_wanted(start.choices[key])]
    ranked = sorted(
        few.many(combinations(few, start.way, keys, min(_MOST_STARTS, budget.drafts // 3))), key=loss
    )
    plain = [choice for key in keys if not (choice := start.choices[key]).is_open and key != "scaled"]
    for choice in plain:
        usual = [trial for trial in ranked if trial.is_usual(choice.key)]
        if usual and not clearly_better(trials, label, ranked[0].way, usual[0].way):
            ranked = usual
    # With the one-hot columns in another order, the usual order of the rest may not show at first.
    starts = [*ranked[:1], *[trial for trial in ranked if trial.is_usual("order")][:is_guessing]] or [
        few.one(start.way)
    ]
    ends = [climbed(few, one, moves, loss, is_better) for one in dict.fromkeys(reversed(starts))]
    found = trials.one(min(ends, key=loss).way)
    return found if found.answers else start


def clearly_better(
    trials: Trials, label: Label, way: Way, other: Way, z: float = AGAINST_THE_USUAL, least: float = 0
) -> bool:
    rival, trial = trials.many([way, other])
    fit, usual = label.fit(rival.answers), label.fit(trial.answers)
    if not (fit and usual and trial.answers) or (least and usual.merit > (1 - least) * fit.merit):
        return False
    # Bare classes move with a cut-off, so they count against a way only if that way gives nothing of use.
    are_bare = trial.answers.probabilities is None and not trial.answers.are_numbers
    is_scaling = rival.way.get("inputs", "raw") != trial.way.get("inputs", "raw")
    return fit.clearly_beats(usual, z) and not (are_bare and is_scaling and usual.merit > fit.merit / 2)
