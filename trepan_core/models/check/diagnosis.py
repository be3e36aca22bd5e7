"""When a model fails on the table: finding the cause by seeing what makes the failure go away."""

from collections.abc import Sequence

import pandas as pd

from trepan_core.errors import Fix, FixableError, ModelError
from trepan_core.models.check.findings import Finding
from trepan_core.models.check.gaps import DROP, FILLS
from trepan_core.models.feeding.matching import CODES, ONE_HOT
from trepan_core.models.messages import cannot_take_missing
from trepan_core.models.model import Model
from trepan_core.models.oracle import Oracle
from trepan_core.models.worker.process import WorkerError

_MOST_TRIED = 20


def diagnose(
    oracle: Oracle, error: ModelError, model: Model, table: pd.DataFrame, sample: pd.DataFrame
) -> Finding:
    if isinstance(error, FixableError | WorkerError):
        return Finding.of(error)
    gaps, complete = sample.columns[sample.isna().any()], sample.ffill().bfill()
    if _answers(oracle, model, table, complete):
        if not len(gaps):
            return Finding.of(error)
        at_fault = [
            name
            for name in gaps[:_MOST_TRIED]
            if not _answers(oracle, model, table, complete.assign(**{name: sample[name]}))
        ]
        fills = FILLS if _answers(oracle, model.with_options(gaps="median"), table, sample) else ()
        return Finding("stop", str(cannot_take_missing(at_fault or gaps)), (DROP, *fills))
    encodings = [
        fix
        for fix in (ONE_HOT, CODES)
        if _answers(oracle, model.with_options(**fix.options), table, complete)
    ]
    if encodings:
        return Finding(
            "stop",
            "The model fails on the table's text, but answers if it is turned into numbers.",
            tuple(encodings),
        )
    return Finding.of(error)


def _answers(oracle: Oracle, model: Model, table: pd.DataFrame, rows: pd.DataFrame) -> bool:
    try:
        oracle.try_out(model.adapted_to(table), rows)
    except ModelError as error:
        # A question about the outputs shows that the inputs were taken.
        return isinstance(error, FixableError) and ONE_HOT not in error.fixes and CODES not in error.fixes
    return True


def with_next_fix(stop: Finding, findings_once_encoded: Sequence[Finding]) -> Finding:
    """One-hot inputs are usually scaled too. Offer both at once, so that one click is enough."""
    following = next((finding for finding in findings_once_encoded if finding.level == "stop"), None)
    if not following or not following.fixes:
        return stop
    fixes = [
        Fix(f"One-hot encode, and {fix.label[0].lower()}{fix.label[1:]}", {**ONE_HOT.options, **fix.options})
        for fix in following.fixes
    ]
    return Finding("stop", f"{stop.message} {following.message}", tuple(fixes))
