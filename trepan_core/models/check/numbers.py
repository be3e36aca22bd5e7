"""Whether a model gives a number, and whether that number follows the label."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from trepan_core.models.check.attempts import Attempt
from trepan_core.models.check.findings import Finding
from trepan_core.models.check.scaling import WORDS, looks_scaled, scaling_fixes
from trepan_core.models.outputs import AS_LABELS, AS_LOGIT, AS_NUMBER, AS_PROBABILITY, label_kind


def looks_like_amounts(label: pd.Series | None) -> bool:
    return label is not None and label_kind(label) != "labels"


def judge_kind(attempt: Attempt, label: pd.Series | None) -> Iterator[Finding]:
    """Numbers from 0 to 1, and a few whole ones, pass for classes until the label says otherwise."""
    model = attempt.model
    is_guessed = not (
        model.options.outputs or model.signature.outputs or model.signature.classes or model.class_names
    )
    if is_guessed and attempt.decoder.could_be_number and label is not None and looks_like_amounts(label):
        yield Finding(
            "stop",
            f'The label "{label.name}" holds amounts, but the model\'s answers look like '
            f"{attempt.decoder.kind}. Say which they are.",
            (AS_NUMBER, AS_LABELS if attempt.decoder.kind == "labels" else AS_PROBABILITY),
        )


def with_label_in_mind(stop: Finding, label: pd.Series | None) -> Finding:
    """A label of two classes speaks for a logit, whatever its size, and one of amounts against it."""
    if stop.fixes in ((AS_NUMBER,), (AS_NUMBER, AS_LOGIT)) and label is not None:
        if label.nunique() == 2:
            return Finding("stop", stop.message, (AS_LOGIT, AS_NUMBER))
        if looks_like_amounts(label):
            return Finding("stop", stop.message, (AS_NUMBER,))
    return stop


def judge_number_scaling(current: Attempt, others: Sequence[Attempt]) -> Iterator[Finding]:
    """As for classes, what the user said is doubted, never overruled."""
    others = [
        other for other in others if not np.allclose(other.answers.values, current.answers.values, atol=0)
    ]
    is_network, is_said = current.model.signature.scaling == "likely", bool(current.model.options.inputs)
    rivals = sorted((other for other in others if not current.clearly_beats(other)), key=lambda one: one.loss)
    if rivals and rivals[0].clearly_beats(current):
        assert current.amounts
        close = [rival for rival in rivals if not rivals[0].clearly_beats(rival)]
        yield Finding(
            "warning" if is_said else "stop",
            f'The model follows "{current.amounts.name}" clearly better with the columns '
            f"{WORDS[close[0].inputs]} "
            f"than with them {WORDS[current.inputs]}, so it was most likely trained that way.",
            scaling_fixes(*close, current),
        )
    elif rivals and is_network and not is_said and not looks_scaled(others):
        yield Finding(
            "stop",
            "The model is a network without a scaler, and most are trained on scaled columns. No label "
            "settles it, so say how they were scaled in training.",
            scaling_fixes(*rivals, current),
        )


def judge_amounts(attempt: Attempt, label: str) -> Iterator[Finding]:
    if (fit := attempt.fit) is None:
        yield Finding(
            "warning",
            f'The model gives a number, but "{label}" does not hold numbers that vary, so accuracy cannot be '
            f"judged. Check the label column.",
        )
    elif fit.is_in_units:
        yield Finding(
            "ok",
            f'The model explains {fit.explained:.0%} of the variation in "{label}" on {len(fit.errors):,} '
            f"rows checked.",
        )
    elif fit.beats_chance:
        low, high = attempt.answers.values.min(), attempt.answers.values.max()
        yield Finding(
            "warning",
            f'The model\'s answers, from {low:.3g} to {high:.3g}, rise with "{label}" but are not in its '
            f"units, "
            "so neither are the tree's. If the label was scaled or logged for training, undo that inside the "
            "model, as a TransformedTargetRegressor does. If not, check the units and order of the columns.",
        )
    else:
        yield Finding(
            "warning",
            f'The model follows "{label}" no better than chance. Check the label column, and that the '
            f"columns "
            "have the units and order of training.",
        )
