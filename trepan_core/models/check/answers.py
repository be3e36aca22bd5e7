"""Whether a model's answers are worth a tree: steady, and varied."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from trepan_core.models.answers import Answers
from trepan_core.models.check.findings import Finding
from trepan_core.models.oracle import Oracle
from trepan_core.models.outputs import AS_NUMBER
from trepan_core.phrases import value_words
from trepan_core.tables.subsets import sample_positions

ROWS_TO_FIND_A_RARE_CLASS = 50_000


def judge_steadiness(oracle: Oracle, first: Answers, sample: pd.DataFrame) -> Iterator[Finding]:
    # A different batch also shows up answers that depend on the other rows.
    again = np.argsort(first.values, kind="stable")[: len(sample) // 2 + 1]
    second = oracle.ask(sample.iloc[again])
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


def judge_variety(oracle: Oracle, answers: Answers, table: pd.DataFrame, most_rows: int) -> Iterator[Finding]:
    if ((only := answers.values[0]) != answers.values).any():
        return
    more = oracle.real_rows(table, sample_positions(len(table), min(most_rows, ROWS_TO_FIND_A_RARE_CLASS)))
    if (more.answers.values == only).all():
        model = oracle.model
        yield Finding(
            "warning",
            f'The model answers "{value_words(answers.predictions[0])}" for every row, so there is little to '
            "explain. Check that the columns have the units and order of training.",
            (AS_NUMBER,)
            * bool(model.decoder and model.decoder.could_be_number and not model.signature.classes),
        )
