"""A scaler or an imputer saw the training rows, so its figures are a little off those of the table."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from trepan_core.models.check.predictions import Match
from trepan_core.models.check.trials import Trial, Trials

_NEWTON_STEPS = 12
_PROBE = 0.02
_DAMPINGS = (1e-7, 1e-5, 1e-3, 1e-2, 1e-1, 1.0)
_NUDGES = 10
_SMALLEST_NUDGE, _LARGEST_NUDGE = 2e-4, 0.1
_PATIENCE = 3

Matcher = Callable[[Trial], Match]


def with_fitted_estimates(trials: Trials, trial: Trial, match: Matcher) -> Trial:
    """The figures that come closest to the column of predictions."""
    if not trial.draft.estimates:
        return trial
    trial = min(trial, _by_slopes(trials, trial, match), key=lambda one: match(one).loss)
    return _by_nudges(trials, trial, match)


def _moved(trials: Trials, trial: Trial, steps: Iterable[np.ndarray]) -> list[Trial]:
    keys = trial.draft.estimates
    now = np.array([trial.way.get(key, 0.0) for key in keys])
    return trials.many({**trial.way, **dict(zip(keys, (now + step).tolist(), strict=True))} for step in steps)


def _by_slopes(trials: Trials, trial: Trial, match: Matcher) -> Trial:
    """Levenberg and Marquardt's method, for a smooth model."""

    def squares(one: Trial) -> float:
        return float(np.square(match(one).residuals).sum()) if one.works else np.inf

    for _ in range(_NEWTON_STEPS):
        units, residuals = np.eye(len(trial.draft.estimates)), match(trial).residuals
        if not (match(trial).loss and trials.budget):
            break
        probes = _moved(trials, trial, units * _PROBE)
        slopes = np.array([match(one).residuals - residuals for one in probes]).T / _PROBE
        curvature = slopes.T @ slopes
        ridge = units * (curvature.trace() / len(units) or 1.0)
        steps = (np.linalg.solve(curvature + one * ridge, -slopes.T @ residuals) for one in _DAMPINGS)
        best = min(_moved(trials, trial, (step.clip(-0.5, 0.5) for step in steps)), key=squares)
        if squares(best) >= 0.95 * squares(trial):
            break
        trial = best
    return trial


def _by_nudges(trials: Trials, trial: Trial, match: Matcher) -> Trial:
    """A model of trees has no slopes. So nudge each column's figures at random, and keep what helps."""
    rng, n_futile = np.random.default_rng(trials.budget.drafts % 2**32), 0
    while n_futile < _PATIENCE and (loss := match(trial).loss) and trials.budget:
        columns = pd.factorize(np.array([column for _, column in trial.draft.estimates], object))[0]
        is_own = columns == np.arange(columns.max() + 1)[:, None]
        sizes = np.exp(
            rng.uniform(np.log(_SMALLEST_NUDGE), np.log(_LARGEST_NUDGE), (len(is_own), _NUDGES, 1))
        )
        steps = sizes * rng.normal(size=(len(is_own), _NUDGES, len(columns))) * is_own[:, None]
        tried = _moved(trials, trial, steps.reshape(-1, len(columns)))
        losses = np.array([match(one).loss for one in tried]).reshape(-1, _NUDGES)
        helpful = steps[np.arange(len(steps)), losses.argmin(axis=1)][losses.min(axis=1) < loss]
        trial = min(
            [trial, *tried, *_moved(trials, trial, [helpful.sum(axis=0)])], key=lambda one: match(one).loss
        )
        n_futile = n_futile + 1 if match(trial).loss > 0.9 * loss else 0
    return trial
