"""Searching the ways of feeding a model, for one that works or for the one with the least loss."""

from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from trepan_core.models.check.trials import Trial, Trials
from trepan_core.models.feeding.batches import Follower
from trepan_core.models.feeding.choices import Choice, Way
from trepan_core.models.feeding.drafting import drafted
from trepan_core.tables.schema import as_category

_FALLBACKS = ("names", "text", "gaps", "text gaps", "dates", "reading", "parts", "layout", "order", "coding")
"""The choices on which it depends whether a model answers at all."""
_MOST_FALLBACKS = 150
_MOST_ROTATED = 60

Move = Callable[[], list[Way]]


def first_that_works(trials: Trials, way: Way) -> Trial:
    """The way with the fewest changes in which the model answers; failing that, the trial of this one."""
    first = trials.one(way)
    queue, seen = deque([first]), {first.draft.recipe}
    while queue and not queue[0].works and len(seen) < _MOST_FALLBACKS:
        failed = queue.popleft()
        for choice in (one for word in _FALLBACKS for one in _open_to(failed, word)):
            for trial in trials.many({**failed.way, choice.key: value} for value in choice.habits[1:]):
                if trial.works:
                    return _with_fewest_fillings(trials, trial, way)
                if (known := trial.draft.recipe or frozenset(trial.way.items())) not in seen:
                    seen.add(known)  # type: ignore[arg-type]
                    queue.append(trial)
    return first


def _open_to(trial: Trial, word: str) -> list[Choice]:
    choices = (one for one in trial.choices.values() if one.is_general or word == "names")
    return [one for one in choices if one.word == word and one.key not in trial.way]


def _with_fewest_fillings(trials: Trials, trial: Trial, given: Way) -> Trial:
    """The model may fill some columns itself."""
    for choice in list(trial.choices.values()):
        if (
            choice.word in ("gaps", "text gaps")
            and choice.column
            and choice.value
            and choice.word not in given
        ):
            trial = other if (other := trials.one({**trial.way, choice.key: None})).works else trial
    return trial


def combinations(trials: Trials, way: Way, keys: Collection[Hashable], most: int) -> list[Way]:
    """Of the habits for these choices, which help only when all are right. The commonest are always there."""
    ranked = [(0, way)]
    for key in keys:
        choices = [drafted(trials.facts, one).chooser.made.get(key) for _, one in ranked]
        longer = (
            (rank + more, {**one, key: value} if choice else one)
            for (rank, one), choice in zip(ranked, choices, strict=True)
            for more, value in enumerate(choice.habits if choice else [None])
        )
        ranked = sorted(longer, key=lambda pair: pair[0])[:most]
    return [one for _, one in ranked]


def moves_from(trial: Trial, is_wanted: Callable[[Choice], bool]) -> list[tuple[Choice, Move]]:
    """Each gives ways that differ from the trial's in one choice, first in the order of one-hot columns."""

    def changed(choice: Choice, values: Callable[[], Iterable[object]]) -> list[Way]:
        return [
            {**trial.way, choice.key: value} for value in dict.fromkeys(values()) if value != choice.value
        ]

    choices = list(filter(is_wanted, trial.choices.values()))
    likely = [(one, one.rarer[0]) for one in choices if one.key == "order"]
    habits = [(one, one.habits.__iter__) for one in choices]
    rarer = [(one, group) for one in choices for group in one.rarer[one.key == "order" :]]
    return [(choice, partial(changed, choice, values)) for choice, values in (*likely, *habits, *rarer)]


def climbed(
    trials: Trials,
    start: Trial,
    moves: Callable[[Trial], list[Move]],
    loss: Callable[[Trial], float],
    is_better: Callable[[Trial, Trial], bool] = lambda *_: True,
) -> Trial:
    """Take the best way of each move in turn, until none lowers the loss."""
    best, turn, n_futile = start, 0, 0
    options = moves(best)
    while n_futile < len(options) and loss(best) > 0 and trials.budget:
        rival = min(trials.many(options[turn % len(options)]()), key=loss, default=best)
        turn, n_futile = turn + 1, n_futile + 1
        if loss(rival) < loss(best) - 1e-12 and is_better(rival, best):
            best, n_futile, options = rival, 0, moves(rival)
    return best


def renumbered(
    trials: Trials, trial: Trial, choice: Choice, errors: Callable[[Trial], np.ndarray]
) -> list[Way]:
    """A row feels only its own category's number. So k rotations show the best of all k! numberings."""
    from scipy.optimize import linear_sum_assignment

    assert choice.numbering
    steps, column, categories, is_order = choice.numbering
    # Codes may start at -1, 0 or 1.
    numbers = np.arange(len(categories)) if is_order else np.arange(-1, len(categories) + 1)
    if not 2 < len(numbers) <= _MOST_ROTATED:
        return []
    [cells] = Follower(trials.rows, trials.facts.predictor).columns(steps, [column])
    place = {category: index for index, category in enumerate(categories)}
    kinds = np.array([place.get(None if pd.isna(cell) else as_category(cell), len(place)) for cell in cells])
    slots = [(np.arange(len(categories)) + turn) % len(numbers) for turn in range(len(numbers))]
    rotations = trials.many({**trial.way, choice.key: tuple(numbers[one].tolist())} for one in slots)
    # Where the rows cannot tell, a category keeps its number.
    costs = 1e-9 * np.abs(numbers - np.array(choice.value or choice.habits[-1])[:, None])
    for one, rotation in zip(slots, rotations, strict=True):
        costs[np.arange(len(one)), one] += np.bincount(kinds, errors(rotation), len(one) + 1)[:-1]
    found = [linear_sum_assignment(costs)[1], costs.argmin(axis=1)]
    return [{**trial.way, choice.key: tuple(numbers[one].tolist())} for one in islice(found, 2 - is_order)]
