"""Telling labels, probabilities, logits and numbers apart, and turning each into answers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from trepan_core.errors import Fix, FixableError, ModelError
from trepan_core.limits import MAX_CLASSES
from trepan_core.models.answers import Answers
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.models.messages import several_targets
from trepan_core.models.options import ModelOptions
from trepan_core.models.predictor import Output, Signature
from trepan_core.options import mention
from trepan_core.phrases import counted, listed
from trepan_core.tables.schema import Category, as_category, in_order

# Wide enough for half-precision networks and for probabilities rounded to two places.
TOLERANCE = 0.02
_FEW_CLASSES, _HIGHEST_CODE = 20, 50
_LARGEST_LOGIT = 50

AS_NUMBER = Fix("It is a number, such as a price or a score", {"outputs": "number"})
AS_LOGIT = Fix("It is a logit: above 0 means the second class", {"outputs": "logit"})
AS_LABELS = Fix("They are class labels", {"outputs": "labels"})
AS_PROBABILITY = Fix("They are probabilities", {"outputs": "probabilities"})


@dataclass(frozen=True)
class Decoder:
    kind: str
    """One of the choices of the `outputs` option."""
    classes: tuple[Category, ...]
    """As the model calls them, or their positions if it only gives scores."""
    names: tuple[Category, ...]
    """As the user sees them."""
    has_probabilities: bool
    could_be_number: bool = False
    """Whether the model returns just one number a row."""
    quantity: str | None = None
    threshold: float | None = None

    @classmethod
    def of(cls, output: Output, signature: Signature, options: ModelOptions, recipe: Recipe) -> Self:
        """As the options say, or else the recipe, or else the model."""
        outputs = options.outputs or (recipe.outputs.value if recipe.outputs else None)
        pairs = dict(recipe.class_names.value) if recipe.class_names and not options.class_names else {}
        names = options.class_names or (None if pairs else tuple(signature.class_names or ()) or None)
        if pairs and not signature.classes:
            signature = replace(signature, classes=list(pairs))
        decoder = cls.probe(output, signature, outputs, names)
        if pairs:
            decoder = replace(decoder, names=tuple(pairs.get(own, own) for own in decoder.classes))
        if len(set(decoder.names)) < len(decoder.names):
            raise ModelError(f"The classes are named {listed(decoder.names)}. Give each a name of its own.")
        if recipe.threshold and not (decoder.has_probabilities and len(decoder.classes) == 2):
            raise ModelError(
                f"A cut-off of {recipe.threshold.value:g} came with the model, which gives no probabilities "
                "for two classes. Leave it out, or pass a function that applies it."
            )
        return replace(decoder, threshold=recipe.threshold.value if recipe.threshold else None)

    @classmethod
    def probe(
        cls, output: Output, signature: Signature, outputs: str | None, names: tuple[Category, ...] | None
    ) -> Self:
        """Settle what a model returns, from its first answers and what was said of its outputs and names."""
        values = checked(output.values)
        gives_both = output.probabilities is not None
        could_be_number = values.shape[1] == 1 and values.dtype.kind in "fiub" and not gives_both
        if outputs == "number" and signature.classes and not could_be_number:
            raise ModelError(
                f"The model is a classifier, so it gives no single number. Leave {mention('outputs')} unset; "
                f"for a tree of one class's probability, set {mention('probability_of')}."
            )
        kind = "labels" if gives_both else outputs or signature.outputs or _kind_of(values, signature, names)
        if kind == "number":
            return cls(kind, (), (), has_probabilities=False)
        if kind == "labels":
            classes = tuple(signature.classes or _classes_among(values, names))
        else:
            classes = tuple(signature.classes or range(max(values.shape[1], 2)))
        refuse_too_many(len(classes))
        names = names or classes
        if len(names) != len(classes):
            raise ModelError(
                f"The model has {counted(len(classes), 'class')}, but {len(names)} names were given "
                f"({listed(names)}). Give one name for each class, in the model's order."
            )
        if output.probabilities is not None:
            extra = checked(output.probabilities)
            return cls(kind, classes, names, extra.shape[1] == len(classes) and _add_up_to_one(extra))
        return cls(kind, classes, names, kind not in ("labels", "scores"), could_be_number)

    def decode(self, output: Output) -> tuple[Self, Answers]:
        """A model that gives only labels may show new classes, which the decoder that is returned knows."""
        decoder, answers = self._decoded(output)
        if self.threshold and answers.probabilities is not None:
            flagged = (answers.probabilities[:, 1] >= self.threshold).astype(np.intp)
            answers = replace(answers, values=flagged, are_decisions=True, threshold=self.threshold)
        return decoder, answers

    def _decoded(self, output: Output) -> tuple[Self, Answers]:
        values = checked(output.values)
        if self.kind == "number":
            return self, Answers(_numbers(values), None, (), quantity=self.quantity)
        if self.kind != "labels":
            scores = self._scores(values)
            return self, Answers(
                scores.argmax(axis=1), scores if self.has_probabilities else None, self.names
            )
        codes, found = distinct_labels(values)
        new = in_order(set(found) - set(self.classes))
        if any(isinstance(label, float) and not label.is_integer() for label in new):
            raise FixableError(
                "The model's outputs were taken for labels, but some are fractions.",
                [AS_PROBABILITY, AS_NUMBER],
            )
        refuse_too_many(len(self.classes) + len(new))
        decoder = replace(self, classes=(*self.classes, *new), names=(*self.names, *new))
        position = {label: index for index, label in enumerate(decoder.classes)}
        probabilities = None
        if output.probabilities is not None and self.has_probabilities:
            padding = len(decoder.classes) - output.probabilities.shape[1]
            probabilities = np.pad(_floats(checked(output.probabilities)), [(0, 0), (0, padding)])
        labels = np.array([position[label] for label in found], np.intp)[codes]
        return decoder, Answers(labels, probabilities, decoder.names, are_decisions=True)

    def _scores(self, values: np.ndarray) -> np.ndarray:
        """One column a class: probabilities, unless the kind is "scores"."""
        if values.dtype.kind not in "fiub" or max(values.shape[1], 2) != len(self.classes):
            raise ModelError(
                f"The model returned {counted(values.shape[1], 'column')} of {values.dtype}, which cannot be "
                f"{self.kind} for {counted(len(self.classes), 'class')}. Make it return one number a class."
            )
        scores = _floats(values) if self.kind == "probabilities" else values.astype(float)
        if self.kind == "log-probabilities":
            scores = np.exp(np.minimum(scores, 1))
        if self.kind in ("probabilities", "log-probabilities"):
            return _as_probabilities(scores)
        if scores.shape[1] == 1:
            scores = np.hstack([np.zeros_like(scores), scores])
        return scores if self.kind == "scores" else _softmax(scores)


def label_kind(label: pd.Series) -> str | None:
    """Whether a label column holds "labels" or a "number"; None for a long run of codes, or counts."""
    if label.dtype.kind not in "iuf" or _are_classes(levels := np.asarray(label.dropna().unique())):
        return "labels"
    is_run = levels.min() in (0, 1) and np.array_equal(np.sort(levels), levels.min() + np.arange(len(levels)))
    return None if is_run else "number"


def _are_classes(levels: np.ndarray) -> bool:
    """Whether some distinct numbers are few, or else codes from 0 or 1 up, as for an alphabet."""
    return len(levels) <= _FEW_CLASSES or bool(
        levels.min() <= 1 and np.isin(levels, range(_HIGHEST_CODE + 1)).all()
    )


def checked(values: np.ndarray) -> np.ndarray:
    if pd.isna(values).any():
        raise ModelError(
            "The model returned NaN. It may be unable to take missing values, or its training may have "
            "diverged. Fill the table's empty cells, or save an imputer inside the model."
        )
    return values


def distinct_labels(values: np.ndarray) -> tuple[np.ndarray, list[Category]]:
    """A code for each row, and the label that each code stands for."""
    if values.shape[1] != 1:
        raise several_targets(f"it returned {values.shape[1]}")
    codes, found = pd.factorize(values[:, 0])
    return codes, [as_category(label) for label in found]


def _numbers(values: np.ndarray) -> np.ndarray:
    if values.shape[1] != 1:
        raise several_targets(f"it returned {values.shape[1]} numbers")
    if values.dtype.kind not in "fiub":
        raise FixableError("The model's outputs were taken for numbers, but are text.", [AS_LABELS])
    numbers = values[:, 0].astype(float)
    if not (np.abs(numbers) < 1e300).all():
        raise ModelError(
            "The model returned an infinite number, which has no mean. It may divide by zero or take the "
            "logarithm of it, also on a made-up row. Wrap it in a function that caps its answer."
        )
    return numbers


def _floats(probabilities: np.ndarray) -> np.ndarray:
    """Single precision stays, so that a cut-off falls just where it does in the user's own code."""
    return probabilities if probabilities.dtype == np.float32 else probabilities.astype(float)


def refuse_too_many(n_classes: int) -> None:
    if n_classes > MAX_CLASSES:
        raise ModelError(
            f"The model has {n_classes:,} classes, and the limit is {MAX_CLASSES:,}. Wrap it in a function "
            f"that merges some; or, if they are amounts, set {mention('outputs')} to 'number'."
        )


def _kind_of(values: np.ndarray, signature: Signature, names: tuple[Category, ...] | None) -> str:
    if values.dtype.kind not in "fiub":
        return "labels"
    if values.shape[1] == 1:
        return _kind_of_one_column(values[:, 0], signature, are_named=bool(names or signature.classes))
    if _add_up_to_one(values):
        return "probabilities"
    # Votes, or one sigmoid a class: a softmax of these would invent probabilities.
    if values.dtype.kind != "f" or _within_zero_and_one(values):
        return "scores"
    return "log-probabilities" if _add_up_to_one(np.exp(np.minimum(values, 1))) else "logits"


def _kind_of_one_column(values: np.ndarray, signature: Signature, are_named: bool) -> str:
    is_float = values.dtype.kind == "f"
    whole = not is_float or bool((values == np.round(values)).all())
    # A saturated network gives exact zeros and ones, which only look like labels.
    if is_float and _within_zero_and_one(values) and (not whole or signature.scaling == "likely"):
        return "probabilities"
    low, high = values.min(), values.max()
    if not whole:
        could_be_logit = -_LARGEST_LOGIT < low < 0 < high < _LARGEST_LOGIT
        raise FixableError(
            f"The model returns one number a row, from {low:,.6g} to {high:,.6g}, and does not say what it "
            f"is.",
            [AS_LOGIT] if are_named else [AS_NUMBER, *[AS_LOGIT] * int(could_be_logit)],
        )
    if not are_named and not _are_classes(levels := pd.unique(values)):
        n_distinct = len(levels)
        raise FixableError(
            f"The model gave {n_distinct:,} different whole numbers, from {low:,.0f} to {high:,.0f}, and "
            f"does not "
            "say whether they are amounts or the codes of classes.",
            [AS_NUMBER, *[AS_LABELS] * (n_distinct <= MAX_CLASSES)],
        )
    return "labels"


def _classes_among(values: np.ndarray, names: tuple[Category, ...] | None) -> list[Category]:
    found = in_order(distinct_labels(values)[1])
    if names is None:
        return found
    return next((list(known) for known in (names, range(len(names))) if set(found) <= set(known)), found)


def _as_probabilities(scores: np.ndarray) -> np.ndarray:
    if scores.shape[1] == 1:
        scores = np.hstack([1 - scores, scores])
    if not _within_zero_and_one(scores):
        raise FixableError(
            "The model's outputs were taken for probabilities, but some lie outside 0 to 1.",
            [Fix("They are logits", {"outputs": "logits"}), AS_NUMBER],
        )
    # One sigmoid a class can add up to 1 on the real rows, and to anything elsewhere.
    scores = np.where(scores.max(axis=1, keepdims=True) > 0, scores.clip(0, 1), 1)
    totals = scores.sum(axis=1, keepdims=True)
    # Dividing by a total that is 1 but for rounding would push a row that lies on a cut-off to either side.
    return scores / np.where(np.abs(totals - 1) < 1e-6, 1, totals)


def _softmax(logits: np.ndarray) -> np.ndarray:
    logits = logits.clip(-1e300, 1e300)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _within_zero_and_one(values: np.ndarray) -> bool:
    return bool(values.min() >= -1e-5 and values.max() <= 1 + 1e-5)


def _add_up_to_one(values: np.ndarray) -> bool:
    return _within_zero_and_one(values) and bool(np.abs(values.sum(axis=1) - 1).max() <= TOLERANCE)
