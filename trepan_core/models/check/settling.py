"""Settling on one recipe: by proof if there are predictions, and otherwise by a guess that is shown."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from trepan_core.errors import ModelError
from trepan_core.models.check.findings import Finding
from trepan_core.models.check.guessing import best_guess
from trepan_core.models.check.label import Label
from trepan_core.models.check.predictions import Match, Predictions
from trepan_core.models.check.proof import closest_way
from trepan_core.models.check.trials import Trial, Trials
from trepan_core.models.feeding.drafting import drafted
from trepan_core.models.feeding.guesses import (
    doubts_of,
    is_accepted,
    needs_blanket_acceptance,
    stop_for,
    unconfirmed_words,
    unknown_words,
    without_the_guess,
)
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.phrases import counted, listed, value_words

_ROWS_QUOTED, _ROWS_KEPT = 3, 200


@dataclass(frozen=True, eq=False)
class Settled:
    trial: Trial
    recipe: Recipe
    findings: list[Finding] = field(default_factory=list)
    differing: pd.DataFrame | None = None


def by_proof(trials: Trials, first: Trial, column: Predictions) -> Settled:
    trial, match = closest_way(trials, column, first.way)
    if isinstance(trial.result, ModelError):
        raise trial.result
    n_rows, n_differing = int(column.is_known.sum()), int(match.differs.sum())
    if not match.is_reproduced:
        differing = _differing(trials, column, match)
        return Settled(
            trial,
            trial.recipe,
            [Finding("stop", _not_reproduced(column, differing, n_differing, n_rows))],
            differing,
        )
    recipe = trial.recipe.with_sources({"guessed": "proved", "assumed": "proved"})
    rows = f"{n_rows - n_differing:,} of" if n_differing else "all"
    said = f"The feeding is proved: it reproduces {listed([column.name])} on {rows} {n_rows:,} rows checked."
    said += " The others lie on a boundary." * bool(n_differing)
    return Settled(
        trial, recipe.changed(doubts=(), **match.reading or {}), [Finding("ok", said), *_unknown(trial)]
    )


def by_guess(trials: Trials, first: Trial, label: Label | None) -> Settled:
    first = trials.one(first.way)
    first.decoded(first.recipe)  # A question about the outputs comes before any about the inputs.
    guess, facts = best_guess(trials, first, label), trials.facts
    draft = drafted(facts, guess.trial.way, guess.sources)
    assert draft.recipe
    recipe = draft.recipe.changed(
        doubts=tuple(dict.fromkeys([*draft.recipe.doubts, *doubts_of(draft, guess.doubts)]))
    )
    unaccepted = [choice for choice in guess.doubts if not is_accepted(choice, facts.options)]
    if unaccepted or (needs_blanket_acceptance(draft) and set(recipe.doubts) != set(draft.recipe.doubts)):
        stop = stop_for(draft, recipe, unaccepted, guess.reasons, guess.ranked)
        return Settled(
            guess.trial, recipe, [replace(Finding.of(stop), brief=without_the_guess(stop.problem, recipe))]
        )
    if not recipe.is_confirmed:
        said = " ".join(
            [unconfirmed_words(recipe), *(reason for reason in guess.reasons if "inputs" in guess.suspected)]
        )
        return Settled(
            guess.trial,
            recipe,
            [Finding("warning", said, brief="The feeding is unconfirmed: it rests on the guess below.")],
        )
    return Settled(guess.trial, recipe, _unknown(guess.trial))


def _unknown(trial: Trial) -> list[Finding]:
    clauses = (unknown_words(trial.draft, name) for name in trial.draft.unknown)
    return [Finding("warning", f"T{clause[1:]}. Correct any misspelling.") for clause in clauses]


def _differing(trials: Trials, column: Predictions, match: Match) -> pd.DataFrame:
    """The worst first, by their number below the header."""
    worst = np.argsort(-match.errors * match.differs, kind="stable")[: min(match.differs.sum(), _ROWS_KEPT)]
    rows = trials.rows.iloc[worst]
    numbers = rows.index + 1 if rows.index.dtype.kind in "iu" else rows.index
    theirs = {"the model, as we feed it": None if match.answers is None else match.answers[worst]}
    answers = rows[[column.name]].assign(**theirs)
    return pd.concat([answers, rows.drop(columns=column.name)], axis=1).set_axis(numbers.rename("row"))


def _not_reproduced(column: Predictions, differing: pd.DataFrame, n_differing: int, n_rows: int) -> str:
    def words(answer: object) -> str:
        return (
            f"{answer:.6g}"
            if isinstance(answer, float)
            else "nothing like it"
            if answer is None
            else value_words(answer)
        )

    examples = "; ".join(
        f"row {row} has {words(wanted)} where we get {words(given)}"
        for row, wanted, given in differing.iloc[:_ROWS_QUOTED, :2].itertuples()
    )
    return (
        f"No way of feeding the model that we tried reproduces {listed([column.name])}. The closest differs "
        f"on {n_differing:,} of {counted(n_rows, 'row')} checked: {examples}. Check that the column comes "
        "from this model and these rows. Give any scaler or encoder with the model, and a formula for any "
        "input that was computed."
    )
