"""The commonest trap: a model trained on scaled columns, saved without its scaler."""

from collections.abc import Iterator, Sequence

import numpy as np

from trepan_core.model_options import Fix
from trepan_core.models.check.findings import Finding
from trepan_core.models.check.reading import Reading
from trepan_core.models.check.truth import Truth

BUTTONS = {
    "raw": "Use the columns as they are",
    "standardised": "Standardise the columns",
    "min-max": "Scale the columns from 0 to 1",
}
WORDS = {"raw": "as they are", "standardised": "standardised", "min-max": "scaled from 0 to 1"}


def judge_scaling(current: Reading, others: Sequence[Reading]) -> Iterator[Finding]:
    """`others` are the readings under each other scaling. What the user has said is questioned, never overruled."""
    differing = [other for other in others if (other.answers.labels != current.answers.labels).any()]
    if differing and current.truth:
        yield from _by_label(current, differing, current.truth)
    elif differing and current.model.options.inputs is None and not _looks_scaled(others):
        yield from _without_label(current, others)
    if current.inputs != "raw":
        yield Finding(
            "warning",
            f"The columns are {WORDS[current.inputs]} by figures from this table, which only approximate those of "
            "training. To be exact, save the scaler inside the model. The tree speaks in the table's own units.",
        )


def _by_label(current: Reading, others: Sequence[Reading], truth: Truth) -> Iterator[Finding]:
    best = min(others, key=lambda other: other.loss)
    was_said, is_network = (
        current.model.options.inputs is not None,
        current.model.signature.scaling == "likely",
    )
    comparison = (
        f'The model matches "{truth.name}" on {truth.accuracy(best.at_best):.0%} of rows with the columns '
        f"{WORDS[best.inputs]}, and on {truth.accuracy(current.at_best):.0%} with the columns {WORDS[current.inputs]}."
    )
    if truth.clearly_prefers(best.at_best, current.at_best) and truth.beats_chance(best.at_best):
        yield Finding(
            "warning" if was_said else "stop",
            f"{comparison} It was most likely trained on columns {WORDS[best.inputs]}.",
            (_fix(best),),
        )
    elif was_said:
        return
    elif is_network and not truth.beats_chance(current.at_best) and not _looks_scaled(others):
        yield Finding(
            "stop",
            f"{comparison} That does not show how it was trained, so say which.",
            _fixes(best, current, *others),
        )
    elif truth.merit(best.at_best) > truth.merit(current.at_best) or (
        is_network and best.loss < current.loss
    ):
        if not _looks_scaled(others):
            yield Finding(
                "stop" if is_network else "warning",
                f"{comparison} That is too close to show how it was trained, so say which.",
                _fixes(best, current, *others),
            )


def _without_label(current: Reading, others: Sequence[Reading]) -> Iterator[Finding]:
    fixes = _fixes(*others, current)
    question = (
        "Say how the columns were scaled in training, or choose a label column so that it can be tested."
    )
    most_even = min(other.commonest_share for other in others)
    if current.model.signature.scaling == "likely":
        yield Finding(
            "stop",
            f"The model is a network without a scaler, and most are trained on scaled columns. {question}",
            fixes,
        )
    elif current.commonest_share > most_even:
        yield Finding(
            "stop" if current.commonest_share == 1 and most_even < 0.9 else "warning",
            f"The model gives one class to {current.commonest_share:.0%} of rows, but to {most_even:.0%} if the "
            f"columns are scaled. {question}",
            fixes,
        )


def _looks_scaled(others: Sequence[Reading]) -> bool:
    """Whether one of the scalings would hardly change the table, which has then been through it already."""
    for other in others:
        assert other.model.feed
        shifts, scales = np.array(list(other.model.feed.scaling.values()) or [(0, 1)]).T
        if np.abs(shifts).max() < 0.35 and np.abs(np.log(scales)).max() < 0.35:
            return True
    return False


def _fix(reading: Reading) -> Fix:
    return Fix(BUTTONS[reading.inputs], {"inputs": reading.inputs})


def _fixes(*readings: Reading) -> tuple[Fix, ...]:
    return tuple({reading.inputs: _fix(reading) for reading in readings}.values())
