"""With a column of the model's own predictions, feeding is a search whose answer can be checked."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from trepan_core.models.check.label import fair_sample
from trepan_core.models.check.predictions import Match, Predictions
from trepan_core.models.check.search import Move, climbed, combinations, moves_from, renumbered
from trepan_core.models.check.trials import Trial, Trials
from trepan_core.models.feeding.choices import Way

_TOGETHER = ("reading", "layout", "order", "coding", "inputs", "scaled", "activation")
_MOST_STARTS = 500
_CLIMBED_STARTS = 6
_ROWS_SEARCHED = 250
_ROUNDS = 4
_CLOSE = 0.3
"""From this loss down, the estimated figures are worth fitting."""
_NEWTON_STEPS = 12
_DAMPINGS = (1e-7, 1e-5, 1e-3, 1e-2, 1e-1, 1.0)
_PROBE = 0.02
_NUDGES = 0.1 * 0.5 ** np.arange(11)

Matcher = Callable[[Trial], Match]


def closest_way(trials: Trials, column: Predictions, way: Way) -> tuple[Trial, Match]:
    """It is found on a few rows and judged on all. Those on which it then fails join the few."""
    trial = trials.one(way)
    match = column.match(trial)
    some = fair_sample(np.where(column.is_known, column.codes.clip(0), -1), _ROWS_SEARCHED)
    is_settled = not match.loss or not any(choice.is_open for choice in trial.choices.values())
    for turn in range(0 if match.is_reproduced and is_settled else _ROUNDS):
        matcher = cache(column.on(some).match)
        found = _search(trials.on(some), matcher, trial.way, is_first=not turn)
        rival = trials.one(found.way)
        if (judged := column.match(rival)).is_reproduced or judged.loss < match.loss:
            trial, match = rival, judged
        failed = np.setdiff1d(np.flatnonzero(judged.errors), some)
        is_done = match.is_reproduced and (turn or not match.loss)
        if is_done or not len(failed) or not trials.budget or not matcher(found).is_reproduced:
            break
        some = np.union1d(some, failed[np.argsort(-judged.errors[failed])[:_ROWS_SEARCHED]])
    return trial, match


def _search(trials: Trials, matcher: Matcher, way: Way, is_first: bool) -> Trial:
    def loss(trial: Trial) -> float:
        return matcher(trial).loss

    def moves(trial: Trial) -> list[Move]:
        numbered = (
            choice for choice in trial.choices.values() if choice.numbering and not choice.numbering.is_order
        )
        ordered = (
            choice for choice in trial.choices.values() if choice.numbering and choice.numbering.is_order
        )
        rotations = [
            [
                partial(renumbered, trials, trial, choice, lambda one: matcher(one).errors)
                for choice in choices
            ]
            for choices in (numbered, ordered)
        ]
        return [*rotations[0], *(move for _, move in moves_from(trial, lambda _: True)), *rotations[1]]

    def improved(trial: Trial) -> Trial:
        trial = climbed(trials, trial, moves, loss)
        while 0 < loss(trial) < _CLOSE and trials.budget:
            fitted = _fitted(trials, trial, matcher)
            if fitted is trial or (trial := climbed(trials, fitted, moves, loss)) is fitted:
                return fitted
        return trial

    best = trials.one(way)
    ways = combinations(trials, way, _TOGETHER, _n_starts(trials)) if is_first else []
    distinct = {trial.draft.recipe: trial for trial in [*trials.many(ways[::-1]), best] if trial.works}
    starts = sorted(distinct.values(), key=lambda trial: (loss(trial), len(trial.recipe.steps)))[
        :_CLIMBED_STARTS
    ]
    rng = np.random.default_rng(0)
    while trials.budget and (start := starts.pop(0) if starts else _shaken(trials, best, rng)):
        best = min(best, improved(start), key=loss)
        if matcher(best).is_reproduced:
            break
    return best


def _n_starts(trials: Trials) -> int:
    return max(10, min(_MOST_STARTS, trials.budget.drafts // 4, trials.budget.rows // len(trials.rows) // 3))


def _shaken(trials: Trials, trial: Trial, rng: np.random.Generator) -> Trial | None:
    """A few random changes, to leave a way that no single change improves. None where nothing is open."""
    for _ in range(3):
        ways = [move() for _, move in moves_from(trial, lambda one: one.is_open and bool(one.rarer))]
        if not (ways := [group for group in ways if group]):
            return None
        group = ways[rng.integers(len(ways))]
        trial = other if (other := trials.one(group[rng.integers(len(group))])).works else trial
    return trial


def _fitted(trials: Trials, trial: Trial, matcher: Matcher) -> Trial:
    """A scaler or an imputer saw the training rows, so its figures are a little off those of the table."""
    if not (keys := trial.draft.estimates):
        return trial

    def moved(steps: list[np.ndarray]) -> list[Trial]:
        now = np.array([trial.way.get(key, 0.0) for key in keys])
        return trials.many(
            {**trial.way, **dict(zip(keys, (now + step).tolist(), strict=True))} for step in steps
        )

    def loss(one: Trial) -> float:
        return matcher(one).loss

    def squares(one: Trial) -> float:
        return float(np.square(matcher(one).residuals).sum()) if one.works else np.inf

    # Levenberg and Marquardt's method.
    units, first = np.eye(len(keys)), trial
    for _ in range(_NEWTON_STEPS):
        residuals = matcher(trial).residuals
        slopes = np.array([matcher(one).residuals - residuals for one in moved([*units * _PROBE])]).T / _PROBE
        curvature = slopes.T @ slopes
        ridge = units * (curvature.trace() / len(keys) or 1.0)
        steps = [np.linalg.solve(curvature + one * ridge, -slopes.T @ residuals) for one in _DAMPINGS]
        if squares(
            best := min(moved([step.clip(-0.5, 0.5) for step in steps]), key=squares)
        ) >= 0.95 * squares(trial):
            break
        if not loss(trial := best) or not trials.budget:
            return trial
    # A model of trees has no slopes, so each figure is nudged either way, by less and less.
    trial = min(first, trial, key=loss)
    for size in _NUDGES:
        while loss(trial) and trials.budget:
            tried = moved([*units * size, *units * -size])
            gains = (loss(trial) - np.array([*map(loss, tried)])).reshape(2, -1)
            together = np.where(gains.max(axis=0) > 0, np.where(gains[0] > gains[1], size, -size), 0)
            if loss(best := min([*tried, *moved([together])], key=loss)) > 0.98 * loss(trial):
                trial = min(trial, best, key=loss)
                break
            trial = best
    return trial
