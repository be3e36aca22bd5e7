"""With a column of the model's own predictions, feeding is a search whose answer can be checked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from trepan_core.models.check.estimates import with_fitted_estimates
from trepan_core.models.check.label import fair_sample
from trepan_core.models.check.predictions import Match, Predictions
from trepan_core.models.check.search import Move, climbed, combinations, moves_from, renumbered
from trepan_core.models.check.trials import Trial, Trials
from trepan_core.models.feeding.choices import Choice, Way

_ROWS_SEARCHED = 250
_ROUNDS = 5
_MOST_LAYOUTS = 24
_TOGETHER = ("order", "inputs", "scaled", "activation", "coding")
"""Choices of which one right answer shows only if the others are right too."""
_STARTS = (150, 80, 30)
"""For the first layout, the second, and each later one."""
_MOST_NETWORKS = 400
_HABITUAL = 3
_CLOSE = 0.3
"""From this loss down, the estimated figures are worth fitting."""


def closest_way(trials: Trials, column: Predictions, way: Way) -> tuple[Trial, Match]:
    """It is found on a few rows and judged on all. Those on which it then fails join the few."""
    trial = trials.one(way)
    match = column.match(trial)
    if match.is_reproduced and not (match.loss and any(choice.is_open for choice in trial.choices.values())):
        return trial, match
    some = fair_sample(np.where(column.is_known, column.codes.clip(0), -1), _ROWS_SEARCHED)
    for turn in range(_ROUNDS):
        few = trials.on(some)
        found = _Search(few, cache(column.on(some).match), few.one(trial.way), way).run(is_near=turn > 0)
        rival = trials.one(found.way)
        if (judged := column.match(rival)).is_reproduced or judged.loss < match.loss:
            trial, match = rival, judged
        failed = np.setdiff1d(np.flatnonzero(judged.errors), some)
        if (match.is_reproduced and (turn or not match.loss)) or not len(failed) or not trials.budget:
            break
        if judged.differs.mean() > 0.5:
            break
        some = np.union1d(some, failed[np.argsort(-judged.errors[failed])[:_ROWS_SEARCHED]])
    return trial, match


@dataclass
class _Search:
    trials: Trials
    match: Callable[[Trial], Match]
    best: Trial
    first: Way

    def run(self, is_near: bool) -> Trial:
        """Climb from one start after another, the likeliest first, until one reproduces the column."""
        for start, is_thorough in self._starts(is_near):
            trial = climbed(self.trials, start, partial(self._moves, is_thorough), self.loss)
            if is_thorough or is_near or self.loss(trial) < self.loss(self.best):
                trial = self._fitted(trial, is_thorough)
            self.best = min(self.best, trial, key=self.loss)
            if self.match(self.best).is_reproduced or not self.trials.budget:
                break
        return self.best

    def loss(self, trial: Trial) -> float:
        return self.match(trial).loss

    def _starts(self, is_near: bool) -> Iterator[tuple[Trial, bool]]:
        """Each with whether to try the rarest changes, which would otherwise hide a plainer way."""
        for start in [self.best] if is_near else self._habits():
            yield start, False
        for question in () if is_near else list(self.trials.facts.signature.variants)[1:]:
            ways = combinations(self.trials, self.first, ("activation", question), _MOST_NETWORKS)
            yield min(self.trials.many(ways), key=self.loss), False
        yield self.best, True
        rng = np.random.default_rng(0)
        for _ in range(3 if is_near else self.trials.budget.drafts):
            if (shaken := self._shaken(self.best, rng)) is None:
                return
            yield shaken, False

    def _habits(self) -> Iterator[Trial]:
        """For each layout, the best with raw columns and the best with scaled ones."""
        trials = self.trials
        laid_out = trials.many(combinations(trials, self.first, ("reading", "layout"), _MOST_LAYOUTS))
        for turn, one in enumerate(
            {trial.draft.recipe: trial for trial in laid_out if trial.draft.recipe}.values()
        ):
            most = min(_STARTS[min(turn, 2)], trials.budget.rows // len(trials.rows) // 2 + 1)
            tried = [
                trial for trial in trials.many(combinations(trials, one.way, _TOGETHER, most)) if trial.works
            ]
            best: dict[object, Trial] = {}
            for trial in sorted(tried, key=self.loss):
                scaling = trial.way.get("inputs", "raw")
                best.setdefault(scaling == "raw" if turn else scaling, trial)
                if turn < _HABITUAL and trial.is_usual("order"):
                    best.setdefault(("in the usual order", scaling == "raw"), trial)
            is_network = trials.facts.signature.scaling == "likely"
            yield from sorted(
                dict.fromkeys(best.values()),
                key=lambda trial: (trial.way.get("inputs", "raw") == "raw") == is_network,
            )

    def _moves(self, is_thorough: bool, trial: Trial) -> list[Move]:
        def is_wanted(choice: Choice) -> bool:
            is_rare = choice.key == "layout" or (choice.word == "scaled" and not choice.is_general)
            return is_thorough or not (is_rare or (choice.numbering and choice.option == "one_hot"))

        def errors(one: Trial) -> np.ndarray:
            return self.match(one).errors

        numbered = (choice for choice in trial.choices.values() if choice.numbering and is_wanted(choice))
        rotations = [partial(renumbered, self.trials, trial, choice, errors) for choice in numbered]
        others = [move for _, move in moves_from(trial, is_wanted)]
        return [*others[:1], *rotations, *others[1:]]

    def _fitted(self, trial: Trial, is_thorough: bool) -> Trial:
        while 0 < self.loss(trial) < _CLOSE * (1 + is_thorough) and self.trials.budget:
            fitted = with_fitted_estimates(self.trials, trial, self.match)
            if fitted is trial or self.match(fitted).is_reproduced:
                return fitted
            if (
                trial := climbed(self.trials, fitted, partial(self._moves, is_thorough), self.loss)
            ) is fitted:
                break
        return trial

    def _shaken(self, trial: Trial, rng: np.random.Generator) -> Trial | None:
        """A few random changes, to leave a way that no single change improves. None where nothing is open."""
        for _ in range(3):
            groups = (move() for _, move in moves_from(trial, lambda one: one.is_open and bool(one.rarer)))
            if not (ways := [group for group in groups if group]):
                return None
            group = ways[rng.integers(len(ways))]
            trial = other if (other := self.trials.one(group[rng.integers(len(group))])).works else trial
        return trial
