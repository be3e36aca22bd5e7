"""What a model's answers show of its training, whatever the label: scaled columns, or a sparse matrix."""

from collections.abc import Sequence

import numpy as np

from trepan_core.models.check.label import scores_of
from trepan_core.models.check.trials import Trial, Trials
from trepan_core.models.feeding.batches import Follower
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.models.feeding.steps import AnyStep, Scaling, Spelling
from trepan_core.models.predictor import Output
from trepan_core.phrases import listed
from trepan_core.tables.subsets import sample_positions

_ROWS_PROBED = 100
_MOST_PROBED = 6
_FAR = 3
"""A scaled column seldom lies beyond this."""
_SOME_ROWS = 0.1
_NEARLY_UNCHANGED = 0.35


def was_sparse(trials: Trials, trial: Trial) -> bool | None:
    """Trained on a sparse matrix, a booster tells a 1 from missing, but not from a 0. None if in doubt."""
    few = _few(trials)
    dense, sparse = (few.one({**trial.way, "sparse": value}) for value in (False, True))
    if not (dense.works and sparse.works):
        return None
    names = dense.recipe.inputs.value
    columns = Follower(few.rows, few.facts.predictor).columns(dense.recipe.steps, names)
    flags = [
        name
        for name, cells in zip(names, columns, strict=True)
        if cells.dtype.kind in "biuf" and set(cells.dropna()) == {0, 1}
    ]
    if _moved(few, dense.recipe, [Spelling(name, ((0, 1), (1, 0))) for name in flags]):
        return False
    return True if _moved(few, dense.recipe, [Spelling(name, ((0, None),)) for name in flags]) else None


def sign_of_scaling(trials: Trials, trial: Trial) -> str | None:
    """A sentence, if the model behaves as one that was trained on scaled columns."""
    answers, few = trial.answers, _few(trials)
    if answers is None:
        return None
    if not answers.are_numbers and np.ptp(answers.values) == 0:
        scaled = few.one({**trial.way, "inputs": "standardised"}).answers
        is_flat = answers.probabilities is None or np.ptp(scores_of(answers), axis=0).max() < 0.01
        if is_flat and scaled and np.bincount(scaled.values).max() < 0.9 * len(scaled.values):
            return "The model gives one class to every row, but not once the columns are scaled."
    if trials.facts.signature.is_function or (answers.probabilities is None and not answers.are_numbers):
        return None
    for name, figures in _far_columns(trial)[:_MOST_PROBED]:
        scaling, step = Scaling(name, figures["mean"], figures["sd"]), Scaling(name, -figures["sd"], 1)
        back = Scaling(name, figures["sd"], 1)
        if not _moved(few, trial.recipe, [step]) and not _moved(few, trial.recipe, [back]):
            scaled_recipe = trial.recipe.changed(steps=(*trial.recipe.steps, scaling))
            if _moved(few, scaled_recipe, [Scaling(name, -1, 1)]) > _SOME_ROWS:
                return f"The model takes no notice of {listed([name])} as it is, but does once it is scaled."
    return None


def looks_scaled(scaled: Sequence[Trial]) -> bool:
    """Whether one of the scalings would hardly change the table, which has then been through it already."""
    return any(
        all(
            max(abs(step.shift), abs(np.log(step.scale))) < _NEARLY_UNCHANGED
            for step in trial.recipe.steps
            if isinstance(step, Scaling) and step.column not in trial.draft.encoded
        )
        for trial in scaled
        if trial.draft.recipe
    )


def _few(trials: Trials) -> Trials:
    return trials.on(
        sample_positions(len(trials.rows), min(_ROWS_PROBED, max(10, trials.budget.rows // 100)))
    )


def _far_columns(trial: Trial) -> list[tuple[str, dict[str, float]]]:
    draft = trial.draft
    names = (name for name in trial.recipe.inputs.value[:50] if not draft.is_transformed(name))
    numbers = (
        (name, draft[name].figures) for name in names if draft[name].is_number and name not in draft.known
    )
    return [
        (name, figures)
        for name, figures in numbers
        if figures["sd"] and (figures["min"] > _FAR or figures["max"] < -_FAR)
    ]


def _moved(trials: Trials, recipe: Recipe, steps: Sequence[AnyStep]) -> float:
    """The share of the rows whose outputs change with these further steps."""
    before, after = trials.results([recipe, recipe.changed(steps=(*recipe.steps, *steps))])
    if not (isinstance(before, Output) and isinstance(after, Output)):
        return 0.0
    old, new = (one.values if one.probabilities is None else one.probabilities for one in (before, after))
    return float((old != new).any(axis=1).mean())
