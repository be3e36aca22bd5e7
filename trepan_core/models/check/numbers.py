"""Whether a model gives a number, and whether that number follows the label."""

from collections.abc import Iterator

import pandas as pd

from trepan_core.errors import FixableError
from trepan_core.limits import MAX_CLASSES
from trepan_core.models.answers import Answers
from trepan_core.models.check.findings import Finding
from trepan_core.models.check.label import Label
from trepan_core.models.outputs import AS_LABELS, AS_LOGIT, AS_NUMBER, AS_PROBABILITY, Decoder, label_kind


def require_same_kind(decoder: Decoder, is_said: bool, label: pd.Series) -> None:
    """Numbers from 0 to 1, and a few whole ones, pass for classes until the label says otherwise."""
    if decoder.kind == "number":
        return
    if not is_said and decoder.could_be_number and label_kind(label) != "labels":
        raise FixableError(
            f'The label "{label.name}" holds amounts, but the model\'s answers look like {decoder.kind}. '
            "Say which they are.",
            (AS_NUMBER, AS_LABELS if decoder.kind == "labels" else AS_PROBABILITY),
        )
    if (n_values := label.nunique()) > MAX_CLASSES:
        raise FixableError(
            f'The label "{label.name}" has {n_values:,} different values, and the limit is {MAX_CLASSES:,}. '
            "Choose a column of classes.",
            (),
        )


def with_label_in_mind(stop: Finding, label: pd.Series | None) -> Finding:
    """A label of two classes speaks for a logit, whatever its size, and one of amounts against it."""
    if stop.fixes in ((AS_NUMBER,), (AS_NUMBER, AS_LOGIT)) and label is not None:
        if label.nunique() == 2:
            return Finding("stop", stop.message, (AS_LOGIT, AS_NUMBER))
        if label_kind(label) != "labels":
            return Finding("stop", stop.message, (AS_NUMBER,))
    return stop


def is_in_units(answers: Answers, label: Label) -> bool:
    return answers.are_numbers and (fit := label.fit(answers)) is not None and not fit.penalty


def judge_amounts(answers: Answers, label: Label) -> Iterator[Finding]:
    if (fit := label.fit(answers)) is None:
        yield Finding(
            "warning",
            f'The model gives a number, but "{label.name}" does not hold numbers that vary, so accuracy '
            "cannot be judged. Check the label column.",
        )
    elif not fit.penalty:
        yield Finding(
            "ok",
            f'The model explains {fit.merit:.0%} of the variation in "{label.name}" on {len(fit.gains):,} '
            "rows checked.",
        )
    elif fit.beats_chance:
        yield Finding(
            "warning",
            f"The model's answers, from {answers.values.min():.3g} to {answers.values.max():.3g}, rise with "
            f'"{label.name}" but are not in its units, so neither are the tree\'s. If the label was scaled '
            "or logged for training, undo that inside the model, as a TransformedTargetRegressor does. If "
            "not, check the units and order of the columns.",
        )
    else:
        yield Finding(
            "warning",
            f'The model follows "{label.name}" no better than chance. Check the label column, and that the '
            "columns have the units and order of training.",
        )
