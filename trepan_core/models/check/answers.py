"""Whether a model's answers are worth a tree: steady, varied, rightly named and better than chance."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from trepan_core.errors import Fix
from trepan_core.models.check.attempts import Attempt
from trepan_core.models.check.findings import Finding
from trepan_core.models.check.truth import Truth
from trepan_core.models.oracle import Oracle
from trepan_core.models.outputs import AS_NUMBER
from trepan_core.phrases import listed, value_words
from trepan_core.tables.subsets import sample_positions

ROWS_TO_FIND_A_RARE_CLASS = 50_000


def judge_steadiness(oracle: Oracle, attempt: Attempt, sample: pd.DataFrame) -> Iterator[Finding]:
    # A different batch also shows up answers that depend on the other rows.
    again = np.argsort(attempt.answers.values, kind="stable")[: len(sample) // 2 + 1]
    first, second = attempt.answers, oracle.ask(sample.iloc[again])
    if first.are_numbers:
        differs = ~np.isclose(first.values[again], second.values, rtol=1e-5, atol=1e-3 * np.ptp(first.values))
    elif first.probabilities is None or second.probabilities is None:
        differs = first.values[again] != second.values
    else:
        differs = np.abs(first.probabilities[again] - second.probabilities).max(axis=1) > 0.02
    if differs.any():
        yield Finding(
            "warning",
            f"Asked twice, the model gave different answers for {differs.sum():,} of {len(again):,} rows, so "
            "no tree can follow it closely. Dropout or batch norm may be in training mode: call eval() "
            "before saving it.",
        )


def judge_variety(oracle: Oracle, attempt: Attempt, table: pd.DataFrame) -> Iterator[Finding]:
    only = attempt.answers.values[0]
    if (attempt.answers.values != only).any():
        return
    more = oracle.real_rows(table, sample_positions(len(table), ROWS_TO_FIND_A_RARE_CLASS))
    if (more.answers.values == only).all():
        yield Finding(
            "warning",
            f'The model answers "{value_words(attempt.answers.predictions[0])}" for every row, so there is '
            f"little to "
            "explain. Check that the columns have the units and order of training.",
            (AS_NUMBER,) * (attempt.decoder.could_be_number and not attempt.model.signature.classes),
        )


def judge_classes(attempt: Attempt, truth: Truth) -> Iterator[Finding]:
    names, own = attempt.decoder.names, attempt.decoder.classes
    accuracy = truth.accuracy(attempt.as_named)
    if unknown := [value for value in truth.values if value not in names]:
        yield Finding(
            "warning",
            f'The model has the classes {listed(names)}, but "{truth.name}" holds {listed(unknown)}, so '
            "accuracy cannot be judged fairly. Check the label column, or give the class names.",
        )
        if len(unknown) == len(truth.values):
            return
    elif truth.clearly_prefers(attempt.at_best, attempt.as_named) and len(names) == len(truth.values):
        order, better = [truth.values[code] for code in attempt.best_codes], truth.accuracy(attempt.at_best)
        yield Finding(
            "warning" if attempt.model.options.class_names else "stop",
            f'With its classes in the order {listed(names)}, the model matches "{truth.name}" on '
            f"{accuracy:.0%} of rows; in the order {listed(order)}, on {better:.0%}.",
            (
                Fix(f"Name the classes {listed(order)}", {"class_names": order}),
                Fix("Keep the first order", {"class_names": list(names)}),
            ),
        )
        return
    elif renamed := [f"{old} is {new}" for old, new in zip(own, names, strict=True) if old != new]:
        shown = ", ".join(renamed[:10]) + ", …" * (len(renamed) > 10)
        yield Finding("ok", f"The model's classes are named: {shown}.")

    agreement = (
        f'The model matches "{truth.name}" on {accuracy:.0%} of {(truth.codes >= 0).sum():,} rows checked'
    )
    if truth.beats_chance(attempt.as_named):
        yield Finding("ok", f"{agreement}.")
    else:
        yield Finding(
            "warning",
            f"{agreement}, which is no better than chance. Check the label column, and that the columns "
            "have the units and order of training.",
        )


def judge_layout(attempts: list[Attempt]) -> Iterator[Finding]:
    """`attempts` differ in how the categories become numbers; the first is the one in use."""
    chosen, *rivals = attempts
    assert chosen.model.feed
    if not (layout := chosen.model.feed.layout):
        return
    has_label, said = bool(chosen.truth or chosen.amounts), f"The categories are {layout}."
    if any(one.codes for one in chosen.model.feed.inputs):
        doubt = "The model does not say that those were its codes. To be sure, give the encoder's file too."
        yield Finding("warning", f"{said} {doubt}")
    elif (has_label and all(map(chosen.clearly_beats, rivals))) or (
        chosen.model.signature.names and not rivals
    ):
        yield Finding("ok", said)
    else:
        reason = (
            "fits the label a little better than the other ways"
            if has_label
            else "is what pandas.get_dummies does"
        )
        yield Finding(
            "warning", f"{said} That is a guess, which {reason}. To be sure, give the encoder's file too."
        )
