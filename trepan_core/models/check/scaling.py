"""The commonest trap: a model trained on scaled columns, saved without its scaler."""

from collections.abc import Iterator, Sequence

import numpy as np

from trepan_core.errors import Fix
from trepan_core.models.check.attempts import Attempt
from trepan_core.models.check.findings import Finding

BUTTONS = {
    "raw": "Use the columns as they are",
    "standardised": "Standardise the columns",
    "min-max": "Scale the columns from 0 to 1",
}
WORDS = {"raw": "as they are", "standardised": "standardised", "min-max": "scaled from 0 to 1"}


def judge_scaling(current: Attempt, others: Sequence[Attempt]) -> Iterator[Finding]:
    """`others` are the attempts at each other scaling. What the user said is doubted, never overruled."""
    if differing := [other for other in others if (other.answers.values != current.answers.values).any()]:
        is_open = current.model.options.inputs is None and not looks_scaled(others)
        if current.truth:
            yield from _by_label(current, sorted(differing, key=lambda other: other.loss), is_open)
        elif is_open:
            yield from _without_label(current, others)


def judge_estimated_scaling(current: Attempt) -> Iterator[Finding]:
    if current.inputs != "raw":
        yield Finding(
            "warning",
            f"The columns are {WORDS[current.inputs]} by figures from this table, which only approximate "
            "those of training. To be exact, give the scaler's file with the model.",
        )


def _by_label(current: Attempt, others: Sequence[Attempt], is_open: bool) -> Iterator[Finding]:
    truth, is_network = current.truth, current.model.signature.scaling == "likely"
    assert truth
    rivals = [other for other in others if not truth.clearly_prefers(current.at_best, other.at_best)]
    best = next(iter(rivals), others[0])
    comparison = (
        f'The model matches "{truth.name}" on {truth.accuracy(best.at_best):.0%} of rows with the columns '
        f"{WORDS[best.inputs]}, and on {truth.accuracy(current.at_best):.0%} with them "
        f"{WORDS[current.inputs]}."
    )
    fits_better = bool(rivals) and best.loss < current.loss
    if fits_better and any(truth.clearly_prefers(rival.at_best, current.at_best) for rival in rivals):
        close = [rival for rival in rivals if not truth.clearly_prefers(best.at_best, rival.at_best)]
        hedge = "".join(f", or perhaps {WORDS[rival.inputs]}" for rival in close[1:])
        yield Finding(
            "warning" if current.model.options.inputs else "stop",
            f"{comparison} It was most likely trained on columns {WORDS[best.inputs]}{hedge}.",
            scaling_fixes(*close, current),
        )
    elif is_open and (fits_better or _is_doubtful(current, rivals, is_network)):
        yield Finding(
            "stop" if is_network or truth.clearly_prefers(best.at_best, current.at_best) else "warning",
            f"{comparison} That does not settle how it was trained, so say which.",
            scaling_fixes(
                current if current.beats_the_base_rates and not fits_better else best, current, *others
            ),
        )


def _is_doubtful(current: Attempt, rivals: Sequence[Attempt], is_network: bool) -> bool:
    truth = current.truth
    assert truth
    is_outdone = any(truth.merit(rival.at_best) > truth.merit(current.at_best) for rival in rivals)
    if is_network:
        return is_outdone or not truth.beats_chance(current.at_best)
    # A timid model of a rare class gains from any shift towards it, though its probabilities are right.
    return is_outdone and not current.beats_the_base_rates


def _without_label(current: Attempt, others: Sequence[Attempt]) -> Iterator[Finding]:
    question = "Say how they were scaled in training, or choose a label column so that it can be tested."
    most_even = min(other.commonest_share for other in others)
    if current.model.signature.scaling == "likely":
        problem = "The model is a network without a scaler, and most are trained on scaled columns."
        yield Finding("stop", f"{problem} {question}", scaling_fixes(*others, current))
    elif current.commonest_share > most_even:
        yield Finding(
            "stop" if current.commonest_share == 1 and most_even < 0.9 else "warning",
            f"The model gives one class to {current.commonest_share:.0%} of rows, but to {most_even:.0%} if "
            f"the columns are scaled. {question}",
            scaling_fixes(*others, current),
        )


def looks_scaled(others: Sequence[Attempt]) -> bool:
    """Whether one of the scalings would hardly change the table, which has then been through it already."""
    for other in others:
        assert other.model.feed
        shifts, scales = np.array(list(other.model.feed.scaling.values()) or [(0, 1)]).T
        if np.abs(shifts).max() < 0.35 and np.abs(np.log(scales)).max() < 0.35:
            return True
    return False


def scaling_fixes(*attempts: Attempt) -> tuple[Fix, ...]:
    scalings = dict.fromkeys(attempt.inputs for attempt in attempts)
    return tuple(Fix(BUTTONS[inputs], {"inputs": inputs}) for inputs in scalings)
