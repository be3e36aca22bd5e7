"""Without predictions to go by: the likeliest way to feed the model, and what remains in doubt."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np

from trepan_core.models.answers import Answers
from trepan_core.models.check.by_label import clearly_better, likeliest_way
from trepan_core.models.check.label import Label
from trepan_core.models.check.signs import looks_scaled, sign_of_scaling, was_sparse
from trepan_core.models.check.trials import Trial, Trials
from trepan_core.models.feeding.choices import Choice, Way
from trepan_core.models.feeding.drafting import way_of_options
from trepan_core.models.feeding.steps import Source
from trepan_core.phrases import listed

_OTHER_WAYS_TRIED = 12
_MOST_DOUBTS_TRIED = 30
_FEW_ROWS, _FEW_OF_A_CLASS = 0.005, 0.05
_A_LITTLE = 0.05
"""Of a probability, or of the deviation of a number."""
_ENOUGH_LABELS = 100
_SCALINGS = {"standardised": "standardised", "min-max": "scaled from 0 to 1", "raw": "as they are"}


@dataclass
class Guess:
    trials: Trials
    trial: Trial
    suspected: set[Hashable] = field(default_factory=set)
    """Choices at which something speaks against the usual way."""
    settled: dict[Hashable, Source] = field(default_factory=dict)
    doubts: list[Choice] = field(default_factory=list)
    """The open choices at which another way would change the answers."""
    reasons: list[str] = field(default_factory=list)
    ranked: dict[str, list[Any]] = field(default_factory=dict)
    """The values of an option, the likeliest first."""

    @property
    def sources(self) -> dict[Hashable, Source]:
        guessed: dict[Hashable, Source] = {choice.key: "guessed" for choice in self.doubts}
        return dict.fromkeys(self.trial.choices, "assumed") | self.settled | guessed  # type: ignore[return-value]

    def change(self, changes: Way) -> None:
        if (changed := self.trials.one({**self.trial.way, **changes})).answers:
            self.trial = changed

    def suspect(self, key: Hashable, reason: str) -> None:
        self.suspected.add(key)
        self.reasons.append(reason)


def best_guess(trials: Trials, first: Trial, label: Label | None) -> Guess:
    guess, fixed = Guess(trials, first), way_of_options(trials.facts)
    label = label if label and label.fit(first.answers) else None
    if "sparse" in first.choices and (is_sparse := was_sparse(trials, first)) is not None:
        guess.settled["sparse"] = "read"
        guess.change({"sparse": is_sparse})
    _judge_gaps(guess, fixed)
    if label and "inputs" in fixed:
        _doubt_the_scaling_given(guess, label)
    if label and "inputs" not in guess.suspected:
        _hear_the_label(guess, label, fixed)
    if "inputs" in guess.trial.choices and "inputs" not in guess.suspected:
        _judge_scaling(guess, label, "inputs" in fixed)

    choices = [one for key, one in guess.trial.choices.items() if key not in (*guess.settled, "text")]
    candidates = [one for one in choices if one.is_open or one.key in guess.suspected]
    guess.doubts = [
        one
        for turn, one in enumerate(candidates)
        if turn >= _MOST_DOUBTS_TRIED or _needs_a_word(one, fixed) or _matters(trials, guess.trial, one)
    ]
    return guess


def _needs_a_word(choice: Choice, fixed: Way) -> bool:
    """Whether it needs their word, though no other way that works would change much."""
    return choice.word == "names" or (choice.key == "gaps" and "gaps" not in fixed)


def _judge_gaps(guess: Guess, fixed: Way) -> None:
    trial = guess.trial
    if "gaps" in trial.way and "gaps" not in fixed:
        filled = [
            one.column for one in trial.choices.values() if one.word == "gaps" and one.column and one.value
        ]
        guess.reasons.append(
            f"The model cannot take missing values, and the table has some in {listed(filled)}."
        )
        guess.ranked["gaps"] = ["drop", "median", "mean", "zero"]
    elif unseen := sorted(name for name in trial.draft.unseen_gaps if ("gaps", name) in trial.choices):
        guess.reasons.append(
            f"The model was trained without empty cells in {listed(unseen)}, but the table has some."
        )
        guess.ranked["gaps"] = ["median", "mean", "zero", "drop"]
        guess.change({("gaps", name): "median" for name in unseen})


def _hear_the_label(guess: Guess, label: Label, fixed: Way) -> None:
    usual = [key for key, choice in guess.trial.choices.items() if not choice.is_open and key != "scaled"]
    trial = guess.trial = likeliest_way(guess.trials, label, guess.trial, fixed)
    follows = f"The model follows {listed([label.name])}"
    if changed := [key for key in usual if key in trial.choices and trial.choices[key].is_open]:
        how = (
            f"with the columns {_SCALINGS[trial.way['inputs']]}"
            if "inputs" in changed
            else "when not fed the usual way"
        )
        guess.reasons.append(f"{follows} clearly better {how}.")
    fit = label.fit(trial.answers)
    if "order" in trial.choices and fit and not fit.beats_chance and label.cells.count() >= _ENOUGH_LABELS:
        guess.suspect("order", f"{follows} no better than chance.")


def _scalings(guess: Guess, label: Label | None) -> dict[str, Trial]:
    """The likeliest first."""
    trials = {how: guess.trials.one({**guess.trial.way, "inputs": how}) for how in _SCALINGS}
    losses = {how: fit.loss for how, one in trials.items() if label and (fit := label.fit(one.answers))}
    guess.ranked["inputs"] = sorted(trials, key=lambda how: losses.get(how, np.inf))
    return {how: trials[how] for how in guess.ranked["inputs"]}


def _doubt_the_scaling_given(guess: Guess, label: Label) -> None:
    """What the user said is doubted, never overruled."""
    how, best = next(iter(_scalings(guess, label).items()))
    if clearly_better(guess.trials, label, best.way, guess.trial.way):
        guess.suspect("inputs", f"By the label, it was most likely trained on columns {_SCALINGS[how]}.")


def _judge_scaling(guess: Guess, label: Label | None, is_fixed: bool) -> None:
    """The commonest trap: a model that was trained on scaled columns, and saved without its scaler."""
    if guess.trial.choices["inputs"].value != "raw":
        _scalings(guess, label)
        return
    if guess.trials.facts.signature.scaling == "likely":
        scalings = _scalings(guess, label)
        fit = label.fit(guess.trial.answers) if label else None
        is_borne_out = fit and fit.beats_chance and next(iter(scalings)) == "raw"
        is_plain = is_borne_out or looks_scaled([scalings["standardised"], scalings["min-max"]])
        sign = (
            None
            if is_plain
            else "The model is a network without a scaler, and most are trained on scaled columns."
        )
    else:
        sign = sign_of_scaling(guess.trials, guess.trial)
    if sign:
        guess.suspect("inputs", sign)
        likeliest = next(iter(_scalings(guess, label)))
        guess.change({} if is_fixed else {"inputs": likeliest})


def _matters(trials: Trials, trial: Trial, choice: Choice) -> bool:
    """Whether another way at this choice could change the answers."""
    rarer = () if choice.concerns_cells else (value for group in choice.rarer for value in group())
    others = (value for value in chain(choice.habits, rarer) if value != choice.value)
    # Under one wrong guess at these, a model may be deaf to the difference that another makes.
    is_boundless = choice.word in ("codes", "number", "parts")
    for value in islice(others, _OTHER_WAYS_TRIED):
        rival = trials.one({**trial.way, choice.key: value})
        if not trials.budget:
            return True
        if (
            rival.answers
            and trial.answers
            and len(rival.draft.unseen_gaps) <= len(trial.draft.unseen_gaps)
            and (is_boundless or _differ(trial.answers, rival.answers))
        ):
            return True
    return False


def _differ(answers: Answers, others: Answers) -> bool:
    """In more than a few rows."""
    if answers.are_numbers != others.are_numbers:
        return True
    if answers.are_numbers:
        return bool(
            np.mean(np.abs(answers.values - others.values) > _A_LITTLE * answers.values.std()) > _FEW_ROWS
        )
    changed = answers.predictions.astype(object) != others.predictions.astype(object)
    counts, lost = np.bincount(answers.values), np.bincount(answers.values, changed)
    if answers.probabilities is not None and others.probabilities is not None:
        changed |= np.abs(answers.probabilities - others.probabilities).max(axis=1) > _A_LITTLE
    return bool(changed.mean() > _FEW_ROWS or (lost > _FEW_OF_A_CLASS * counts).any())
