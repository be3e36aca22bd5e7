"""One way of feeding the model and naming its classes, and what it answers that way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from trepan_core.models.answers import Answers
from trepan_core.models.check.amounts import Amounts, Fit
from trepan_core.models.check.truth import Truth
from trepan_core.models.feeding.matching import possible_feeds
from trepan_core.models.feeding.spelling import match_values
from trepan_core.models.model import Model
from trepan_core.models.oracle import Oracle
from trepan_core.models.outputs import Decoder
from trepan_core.tables.schema import Category


@dataclass(frozen=True)
class Attempt:
    model: Model
    answers: Answers
    truth: Truth | None = None
    amounts: Amounts | None = None
    """The label column: as `truth` if the model gives classes, and as `amounts` if it gives numbers."""

    @cached_property
    def fit(self) -> Fit | None:
        return self.amounts.fit(self.answers.values) if self.amounts else None

    def clearly_beats(self, other: "Attempt") -> bool:
        if self.fit and other.fit:
            return self.fit.clearly_beats(other.fit)
        return self.truth is not None and self.truth.clearly_prefers(self.at_best, other.at_best)

    @property
    def decoder(self) -> Decoder:
        assert self.model.decoder
        return self.model.decoder

    @property
    def inputs(self) -> str:
        return self.model.options.inputs or "raw"

    @property
    def commonest_share(self) -> float:
        return float(np.bincount(self.answers.values).max() / len(self.answers.values))

    @property
    def as_named(self) -> np.ndarray:
        """Each answer as a position among the label's values."""
        assert self.truth
        return self.truth.codes_of(self.decoder.names)[self.answers.values]

    @cached_property
    def best_codes(self) -> np.ndarray:
        """The label's value for each class, in the order that fits best if the order is open to doubt."""
        assert self.truth
        own = self.model.signature.classes or self.decoder.classes
        are_codes = list(own) == list(range(len(own))) or not match_values(own, self.truth.values)
        if are_codes or self.model.class_names:
            return self.truth.best_codes(self.answers.values, len(self.decoder.classes))
        return self.truth.codes_of(self.decoder.names)

    @property
    def at_best(self) -> np.ndarray:
        return self.best_codes[self.answers.values]

    @cached_property
    def loss(self) -> float:
        """Tells close attempts apart better than a count of errors does.

        For classes it is the Brier score, plus how far the mean probabilities are from their shares. Training
        brings those two together, and a wrong scaling parts them even where it sharpens the answers.
        """
        if not self.truth:
            return self.fit.loss if self.fit else 0.0
        if self.answers.probabilities is None:
            return 1 - self.truth.merit(self.at_best)
        errors = self.answers.probabilities - (self.best_codes == self.truth.codes[:, None])
        errors = errors[self.truth.codes >= 0]
        return float((errors**2).sum(axis=1).mean() + np.abs(errors.mean(axis=0)).sum())

    @property
    def beats_the_base_rates(self) -> bool:
        """Whether its probabilities do better than giving every row the classes' shares."""
        assert self.truth
        codes = self.truth.codes[self.truth.codes >= 0]
        return (
            self.answers.probabilities is not None
            and self.loss < 1 - ((np.bincount(codes) / len(codes)) ** 2).sum()
        )


def attempts_for(
    oracle: Oracle,
    model: Model,
    table: pd.DataFrame,
    sample: pd.DataFrame,
    truth: Truth | None,
    amounts: Amounts | None,
) -> list[Attempt]:
    """An attempt for each layout that the options leave open: the best first, or else the commonest."""
    attempts = []
    for feed in possible_feeds(table, model.signature, model.options):
        fed, answers = oracle.try_out(replace(model, feed=feed), sample)
        if answers.are_numbers:
            attempts.append(_quantified(Attempt(fed, answers, amounts=amounts)))
        else:
            attempts.append(
                _named(Attempt(fed, answers, truth), truth.values) if truth else Attempt(fed, answers)
            )
    return sorted(attempts, key=lambda attempt: attempt.loss) if len(attempts) > 1 else attempts


def _quantified(attempt: Attempt) -> Attempt:
    """Name the number after the label column, if it is in that column's units."""
    if not (attempt.amounts and attempt.fit and attempt.fit.is_in_units):
        return attempt
    name = attempt.amounts.name
    model = replace(attempt.model, decoder=replace(attempt.decoder, quantity=name))
    return replace(attempt, model=model, answers=replace(attempt.answers, quantity=name))


def _named(attempt: Attempt, values: Sequence[Category]) -> Attempt:
    """Name the classes as the label column does, where that can be known."""
    decoder, answers, model = attempt.decoder, attempt.answers, attempt.model
    is_open_ended = decoder.kind == "labels" and not model.signature.classes and not model.class_names
    if is_open_ended and (classes := _all_classes(decoder.classes, values)):
        # The rows checked need not draw every class from a model that gives only labels.
        moved = np.array([classes.index(one) for one in decoder.classes])
        decoder = replace(decoder, classes=classes, names=classes)
        answers = replace(answers, values=moved[answers.values])

    matches = match_values(decoder.names, values)
    names = tuple(matches.get(name, name) for name in decoder.names)
    if len(set(names)) < len(names):
        names = decoder.names
    are_words = any(isinstance(name, str) for name in names)
    if len(matches) < len(names) == len(values) and not model.class_names and not (are_words and matches):
        assert attempt.truth
        # Codes follow LabelEncoder's sorted order; words that differ from the label's follow no order.
        codes = attempt.truth.best_codes(answers.values, len(names)) if are_words else range(len(names))
        names = tuple(values[code] for code in codes)
    model = replace(model, decoder=replace(decoder, names=names))
    return Attempt(model, replace(answers, classes=names), attempt.truth)


def _all_classes(seen: Sequence[Category], values: Sequence[Category]) -> tuple[Category, ...] | None:
    spelt = {value: one for one, value in match_values(seen, values).items()}
    if len(spelt) == len(seen):
        return tuple(spelt.get(value, value) for value in values)
    codes = (tuple(range(start, start + len(values))) for start in (0, 1))
    # Without the highest code, it could as well be a model of fewer classes.
    return next((known for known in codes if known[-1] in seen and set(seen) <= set(known)), None)
