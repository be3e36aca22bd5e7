"""Holding a model's outputs against a column of its own predictions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

from trepan_core.errors import FixableError, ModelError
from trepan_core.limits import MAX_CLASSES
from trepan_core.models.answers import Answers
from trepan_core.models.check.label import best_pairing, scores_of
from trepan_core.models.check.trials import Trial
from trepan_core.models.feeding.contents import is_text, levels_of
from trepan_core.models.feeding.recipe import Recipe, Sourced
from trepan_core.models.feeding.spelling import match_values
from trepan_core.models.outputs import Decoder
from trepan_core.models.predictor import Output
from trepan_core.phrases import listed
from trepan_core.tables.schema import Category, as_floats

SURELY_PREDICTIONS = re.compile(r"(?i)predict(ion|ed)|(?<![a-z])(y_?hat|y?preds?|probas?)(?![a-z])")
PERHAPS_PREDICTIONS = re.compile(r"(?i)prob|score|decision|output|model|estimate|forecast|fitted")
_ON_A_BOUNDARY = 0.0025
_ON_AN_ESTIMATED_BOUNDARY = 0.005
"""The shares of rows that may differ: by the last bit of a float, and by figures that we had to estimate."""
_ON_A_BOUNDARY_OR_TIED, _OF_A_CLASS = 0.02, 0.1
_TIE, _FLOAT_ERROR = 2e-3, 1e-5
_NEAR = 0.03
"""With estimated figures, the deviations by which a number may be off."""
_MOST_CLASSES_COMPARED = 20


@dataclass(frozen=True, eq=False)
class Match:
    errors: np.ndarray
    """For each row; 0 where it is reproduced."""
    residuals: np.ndarray
    """Signed and smooth, for fitting figures."""
    differs: np.ndarray
    is_reproduced: bool
    answers: np.ndarray | None = None
    """In the column's own terms."""
    reading: dict[str, Any] | None = None
    """What the column shows of the outputs, as fields of a recipe."""

    @cached_property
    def loss(self) -> float:
        return float(self.errors.mean())


@dataclass(frozen=True, eq=False)
class Predictions:
    name: str
    cells: pd.Series
    """One for each row tried. An empty one proves nothing."""
    values: list[Category] | None
    """The different ones in the whole column, sorted, if they could be classes."""
    spread: float
    rounding: float

    @classmethod
    def of(cls, column: pd.Series, positions: np.ndarray) -> Self:
        known = column.dropna()
        are_numbers = not (is_text(known) or known.dtype.kind == "b")
        numbers = as_floats(known).clip(-1e150, 1e150) if are_numbers else np.empty(0)
        is_noise = (numbers % 1).any() and np.ptp(numbers) <= 10 * _FLOAT_ERROR * np.abs(numbers).max()
        if known.nunique() < 2 or is_noise:
            raise ModelError(
                f"The column {listed([column.name])} does not hold different predictions, so it proves "
                "nothing. Name another, or give rows on which the model's answers differ."
            )
        if not are_numbers:
            return cls(str(column.name), column.iloc[positions], levels_of(known), 1.0, 0.0)
        digits = (at for at in range(-6, 13) if np.allclose(numbers.round(at), numbers, rtol=2e-7, atol=0))
        step = 10.0 ** -next(digits, 300)
        values = levels_of(known) if step >= 1 and known.nunique() <= MAX_CLASSES else None
        return cls(str(column.name), column.iloc[positions], values, float(numbers.std()), step / 2)

    def on(self, some: np.ndarray) -> Self:
        return replace(self, cells=self.cells.iloc[some])

    @cached_property
    def is_known(self) -> np.ndarray:
        return self.cells.notna().to_numpy()

    @cached_property
    def codes(self) -> np.ndarray:
        """Positions in `values`, or -1."""
        return pd.Index(self.values or [], dtype=object).get_indexer(self.cells.astype(object))

    @cached_property
    def _numbers(self) -> np.ndarray | None:
        return None if is_text(self.cells) or self.cells.dtype.kind == "b" else as_floats(self.cells)

    def match(self, trial: Trial) -> Match:
        matches = [*self._as_classes(trial), *self._as_numbers(trial)] if trial.works else []
        failure = Match(np.full(len(self.cells), 1e3), np.zeros(len(self.cells)), self.is_known, False)
        # Classes come first, and a model's own cut-off before any other.
        reproduced = (match for match in matches if match.is_reproduced)
        return next(reproduced, None) or min(matches, key=lambda match: match.loss, default=failure)

    def _allowed(self, trial: Trial) -> float:
        return round(
            (_ON_AN_ESTIMATED_BOUNDARY if trial.draft.estimates else _ON_A_BOUNDARY) * self.is_known.sum()
        )

    def _as_numbers(self, trial: Trial) -> Iterator[Match]:
        """As a regression's answer, a probability, a percentage or a logit."""
        if self._numbers is None or (self.values and len(self.values) <= 2):
            return
        readings = list(_readings(trial.output, trial.draft.facts.signature.classes is not None))
        if not readings:
            return
        wanted = np.nan_to_num(self._numbers)
        kind, numbers = min(readings, key=lambda one: np.abs(one[1] - wanted)[self.is_known].sum())
        residuals = np.where(self.is_known, numbers - wanted, 0).clip(-1e150, 1e150) / self.spread
        tolerance = (self.rounding + _FLOAT_ERROR * np.abs(wanted)) / self.spread + 2e-4
        beyond = (np.abs(residuals) - tolerance).clip(0)
        differs = beyond > _NEAR * bool(trial.draft.estimates)
        reading = {"outputs": Sourced(kind, "proved")} if kind else {}
        # By the root, a way that gets some rows just right beats one that gets all of them roughly right.
        errors = np.sqrt(beyond.clip(max=100))
        # Where nearly all rows have one answer, it is the others that prove something.
        n_telling = np.count_nonzero(self.is_known & (wanted != np.median(wanted[self.is_known])))
        allowed = min(self._allowed(trial), _OF_A_CLASS * n_telling)
        yield Match(errors, residuals, differs, differs.sum() <= allowed, numbers, reading)

    def _as_classes(self, trial: Trial) -> Iterator[Match]:
        if self.values is None or not (decoded := _classes_of(trial)):
            return
        decoder, answers, reading = decoded
        if len(decoder.classes) < len(self.values) and decoder.kind != "labels":
            return
        matches = match_values(decoder.names, self.values)
        place = {value: index for index, value in enumerate(self.values)}
        pairing = np.array([place[matches[name]] if name in matches else -2 for name in decoder.names])
        if len(set(matches.values())) < len(self.values):
            pairing = best_pairing(scores_of(answers), self.codes, len(self.values))
            if not any(isinstance(name, str) for name in decoder.names):
                pairs = zip(decoder.classes, pairing, strict=True)
                named = tuple((own, self.values[code]) for own, code in pairs if code >= 0)
                reading |= {"class_names": Sourced(named, "proved")}
        yield (plain := self._decisions(trial, answers, pairing, reading))
        if answers.probabilities is not None and len(pairing) == 2 and (self.codes == pairing[1]).any():
            threshold = _threshold(
                answers.probabilities[self.is_known, 1], self.codes[self.is_known] == pairing[1]
            )
            flagged = (answers.probabilities[:, 1] >= threshold).astype(np.intp)
            answers = replace(answers, values=flagged, threshold=threshold)
            cut = self._decisions(
                trial, answers, pairing, reading | {"threshold": Sourced(threshold, "proved")}
            )
            if 0 < threshold < 1 and cut.differs.sum() < plain.differs.sum():
                yield cut

    def _decisions(
        self, trial: Trial, answers: Answers, pairing: np.ndarray, reading: dict[str, Any]
    ) -> Match:
        assert self.values
        given = pairing[answers.values]
        differs = self.is_known & (given != self.codes)
        scores = scores_of(answers)
        if answers.threshold:
            scores = scores + (0.5 - answers.threshold) * np.array([-1, 1])
        is_wanted = pairing == self.codes[:, None]
        lead = np.where(is_wanted, scores, 0).sum(axis=1) - np.where(is_wanted, 0, scores).max(axis=1)
        clearly = differs & (np.abs(lead) > _TIE)
        counts, missed = (
            np.bincount(self.codes[one], minlength=len(self.values)) for one in (self.is_known, differs)
        )
        is_reproduced = (
            clearly.sum() <= self._allowed(trial)
            and differs.mean() <= _ON_A_BOUNDARY_OR_TIED
            and bool((missed <= _OF_A_CLASS * counts).all())
        )
        return Match(
            differs * (0.2 + np.abs(lead)),
            self.is_known * (lead - 0.01).clip(max=0),
            differs,
            is_reproduced,
            np.array([*self.values, "another class", None], object)[given],
            reading,
        )


def _classes_of(trial: Trial) -> tuple[Decoder, Answers, dict[str, Any]] | None:
    """A column of classes settles a question about the outputs."""
    recipe: Recipe = trial.recipe
    for kind in None, "logit", "labels":
        reading = {"outputs": Sourced(kind, "proved")} if kind else {}
        try:
            decoder, answers = trial.decoded(recipe.changed(**reading))
        except FixableError:
            continue
        except ModelError:
            return None
        if kind != "logit" or (trial.output.values != trial.output.values.round()).any():
            return None if answers.are_numbers else (decoder, answers, reading)
    return None


def _readings(output: Output, is_classifier: bool) -> Iterator[tuple[str | None, np.ndarray]]:
    """The numbers that someone might have written down, each with the kind of output that it shows."""
    values = output.values if output.probabilities is None else output.probabilities
    if values.dtype.kind not in "fiu":
        return
    values = values.astype(float).clip(-1e300, 1e300)
    are_shares = bool(values.min() >= 0 and values.max() <= 1)
    kind = None
    if values.shape[1] == 1:
        yield None if are_shares or is_classifier else "number", values[:, 0]
        kind, second = (None, values) if are_shares else ("logit", expit(values))
        shares = np.hstack([1 - second, second])
    else:
        yield from ((None, column) for column in values.T[:_MOST_CLASSES_COMPARED])
        shares = values if are_shares else softmax(values, axis=1)
    for column in (*shares.T[:_MOST_CLASSES_COMPARED], shares.max(axis=1)):
        yield from ((kind, column), (kind, 100 * column))
    if shares.shape[1] == 2:
        yield kind, logit(shares[:, 1].clip(1e-16, 1 - 1e-16))


def _threshold(chances: np.ndarray, is_flagged: np.ndarray) -> float:
    """The roundest number that flags as many rows."""
    ordered, n_below = np.concatenate([[0], np.sort(chances), [1]]), np.count_nonzero(~is_flagged)
    low, high = ordered[n_below : n_below + 2].tolist()
    roundest = (round((low + high) / 2, digits) for digits in range(1, 16))
    return next((one for one in roundest if low < one <= high), high)
