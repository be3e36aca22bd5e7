"""When a model fails on the table: finding the cause by seeing what makes the failure go away."""

from collections.abc import Sequence

import pandas as pd

from trepan_core.errors import ModelError
from trepan_core.model_options import Fix, FixableError
from trepan_core.models.check.findings import Finding
from trepan_core.models.matching import ONE_HOT
from trepan_core.models.messages import cannot_take_missing
from trepan_core.models.model import Model
from trepan_core.models.oracle import Oracle
from trepan_core.models.worker.process import WorkerError


def diagnose(error: ModelError, model: Model, table: pd.DataFrame, sample: pd.DataFrame) -> Finding:
    if isinstance(error, FixableError | WorkerError):
        return Finding.of(error)
    gaps, filled = sample.columns[sample.isna().any()], sample.ffill().bfill()
    if _answers(model, table, filled):
        return Finding.of(cannot_take_missing(gaps) if len(gaps) else error)
    if not model.options.one_hot and _answers(model.with_options(one_hot=True), table, filled):
        problem = "The model fails on the table's text, but answers if each category has a column."
        return Finding("stop", problem, (ONE_HOT,))
    return Finding.of(error)


def _answers(model: Model, table: pd.DataFrame, rows: pd.DataFrame) -> bool:
    try:
        Oracle(model.adapted_to(table)).ask(rows)
    except ModelError as error:
        return isinstance(error, FixableError) and error.fixes != (ONE_HOT,)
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
