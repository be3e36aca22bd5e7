"""The check from start to end: settle the columns, try the model, and judge its answers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import Fix, FixableError, ModelError, TableError
from trepan_core.limits import MAX_CLASSES
from trepan_core.models.check.amounts import Amounts
from trepan_core.models.check.answers import judge_classes, judge_layout, judge_steadiness, judge_variety
from trepan_core.models.check.attempts import Attempt, attempts_for
from trepan_core.models.check.categories import judge_saved_class_names, merge_spellings
from trepan_core.models.check.columns import Columns, settle_columns
from trepan_core.models.check.diagnosis import diagnose, with_next_fix
from trepan_core.models.check.findings import Finding
from trepan_core.models.check.gaps import judge_gaps, rows_to_use
from trepan_core.models.check.numbers import (
    judge_amounts,
    judge_kind,
    judge_number_scaling,
    with_label_in_mind,
)
from trepan_core.models.check.scaling import judge_estimated_scaling, judge_scaling
from trepan_core.models.check.truth import Truth
from trepan_core.models.feeding.encodings import with_codes_marked
from trepan_core.models.feeding.matching import ONE_HOT
from trepan_core.models.model import Model, as_model
from trepan_core.models.options import MODEL_OPTIONS
from trepan_core.models.oracle import Oracle
from trepan_core.phrases import counted, listed
from trepan_core.tables.roles import Role, apply_roles
from trepan_core.tables.schema import columns_of, named
from trepan_core.tables.subsets import sample_positions

ROWS_CHECKED = 2_000
CATEGORIES_CHECKED = 200


@dataclass(frozen=True, eq=False)
class ModelCheck:
    findings: tuple[Finding, ...]
    label: str | None
    features: list[str]
    """The table's columns that the model gets."""
    roles: dict[str, Role]
    rows: pd.DataFrame
    """The table after roles and spelling matching, without any rows that were left out."""
    oracle: Oracle

    @property
    def model(self) -> Model:
        """Takes `rows[features]` in the table's own units, and answers in class names."""
        return self.oracle.model

    @property
    def passed(self) -> bool:
        return all(finding.level != "stop" for finding in self.findings)

    def raise_if_stopped(self) -> None:
        for finding in self.findings:
            if finding.level == "stop":
                raise CheckError(finding.message, finding.fixes, self)

    def prepare(self, rows: Any) -> pd.DataFrame:
        """Another table with the same columns, such as a test table, treated as `rows` was."""
        table = named(rows)
        if absent := [name for name in self.features if name not in table]:
            raise TableError(
                f"The other table lacks {listed(absent)}. Give it the same columns as the first."
            )
        roles = {name: role for name, role in self.roles.items() if name in table}
        merged = merge_spellings(apply_roles(table, roles), self.model.signature, like=self.rows)
        return rows_to_use(merged, self.features, self.model.options.gaps)


class CheckError(FixableError):
    """The first finding that stops the work. `check` has the others."""

    def __init__(self, problem: str, fixes: Iterable[Fix], check: ModelCheck | None = None) -> None:
        super().__init__(problem, fixes)
        self.check = check


def check_model(
    rows: Any, model: Any, label: str | None = None, roles: Mapping[str, Role] | None = None, **options: Any
) -> ModelCheck:
    """Try a loaded or Python model on some of the rows. `options` are those of `load_model`."""
    table = named(rows)
    if table.empty:
        raise TableError("The table is empty. Give one with at least one row and one column.")
    model = as_model(model, **options).with_options()
    model = model.taking_arrays() if isinstance(rows, np.ndarray) else model
    return _check(Oracle(model), table, model, label, roles or {})


def _check(
    oracle: Oracle,
    table: pd.DataFrame,
    model: Model,
    label: str | None,
    roles: Mapping[str, Role],
    infer_label: bool = True,
) -> ModelCheck:
    columns = settle_columns(table, model, label, roles, infer_label)
    taken = columns_of(columns.rows, columns.features)
    findings = [
        *(Finding("warning", note) for note in model.signature.notes),
        *columns.findings,
        *judge_gaps(taken, model.options.gaps),
        *judge_saved_class_names(taken, model),
    ]
    rows = rows_to_use(columns.rows, columns.features, model.options.gaps)
    result = ModelCheck(tuple(findings), columns.label, columns.features, columns.roles, rows, oracle)
    if not result.passed:
        return result

    features = rows_to_use(taken, columns.features, model.options.gaps)
    positions = _positions_to_check(features)
    sample, marked = features.iloc[positions], with_codes_marked(features, columns.roles)
    cells = None if columns.label is None else rows[columns.label]
    n_values = 0 if cells is None else cells.nunique()
    truth = Truth.of(cells, positions) if 0 < n_values <= MAX_CLASSES else None
    truth = truth if truth and (truth.codes >= 0).any() else None
    amounts = None if cells is None else Amounts.of(cells, positions)
    try_model = partial(attempts_for, oracle, table=marked, sample=sample, truth=truth, amounts=amounts)
    try:
        attempts = try_model(model)
        current, others = attempts[0], _other_scalings(attempts[0], try_model)
        if columns.label_is_inferred and not _bears_out([current, *others]):
            return _check(oracle, table, model, None, roles, infer_label=False)
        oracle.adopt(current.model, positions, current.answers)
        findings += [_columns_fit(columns, model), *_judge_reading(current, others, cells, n_values)]
        if all(finding.level != "stop" for finding in findings):
            findings += [
                *judge_layout(attempts),
                *judge_steadiness(oracle, current, sample),
                *judge_variety(oracle, current, features),
            ]
            if current.truth:
                findings += judge_classes(current, current.truth)
            elif current.answers.are_numbers and columns.label:
                findings += judge_amounts(current, columns.label)
    except ModelError as error:
        stop = with_label_in_mind(diagnose(oracle, error, model, marked, sample), cells)
        if stop.fixes == (ONE_HOT,):
            encoded = _check(oracle, table, model.with_options(one_hot=True), label, roles, infer_label)
            stop = with_next_fix(stop, encoded.findings)
        return replace(result, findings=(*findings, stop))
    return replace(result, findings=tuple(findings))


def _judge_reading(
    current: Attempt, others: list[Attempt], label: pd.Series | None, n_values: int
) -> Iterator[Finding]:
    """Whether the outputs are of the kind that they were taken for, and the inputs on the right scale."""
    if current.answers.are_numbers:
        yield from judge_number_scaling(current, others)
    elif doubts := list(judge_kind(current, label)):
        yield from doubts
    elif label is not None and n_values > MAX_CLASSES:
        problem = (
            f'The label "{label.name}" has {n_values:,} different values, and the limit is {MAX_CLASSES:,}.'
        )
        yield Finding("stop", f"{problem} Choose a column of classes.")
    else:
        yield from judge_scaling(current, others)
    yield from judge_estimated_scaling(current)


def _positions_to_check(features: pd.DataFrame) -> np.ndarray:
    """Random rows, and the first with each category or a missing value, as a model may fail on any."""
    drawn = sample_positions(len(features), ROWS_CHECKED)
    gaps = [int(cells.isna().to_numpy().argmax()) for _, cells in features.items()]
    texts = (cells for _, cells in features.items() if cells.dtype.kind not in "iuf")
    firsts = [np.flatnonzero(~cells.duplicated())[:CATEGORIES_CHECKED] for cells in texts]
    return np.unique(np.concatenate([drawn, gaps, *firsts]))


def _other_scalings(current: Attempt, try_model: Callable[[Model], list[Attempt]]) -> list[Attempt]:
    model, signature, attempts = current.model, current.model.signature, []
    # With no label to go by, only a network's numbers are suspect; and a function scales for itself.
    is_testable = signature.scaling == "likely" or (
        current.amounts is not None and signature.width is not None
    )
    if signature.scaling != "inside" and (is_testable or not current.answers.are_numbers):
        for inputs in MODEL_OPTIONS["inputs"].choices:
            if inputs != current.inputs:
                with suppress(ModelError):  # A scaling that the model rejects is not that of its training.
                    attempts.append(try_model(model.with_options(inputs=inputs))[0])
    return attempts


def _bears_out(attempts: list[Attempt]) -> bool:
    """Whether a column taken for the label is one: it has the model's words, or follows its answers."""
    truth, decoder = attempts[0].truth, attempts[0].decoder
    if truth is None:
        return any(attempt.fit and attempt.fit.beats_chance for attempt in attempts)
    if not set(truth.values) <= set(decoder.names):
        return False
    has_its_words = any(isinstance(name, str) and name in truth.values for name in decoder.classes)
    return has_its_words or any(truth.beats_chance(attempt.at_best) for attempt in attempts)


def _columns_fit(columns: Columns, model: Model) -> Finding:
    how = "matched by name" if model.signature.names else "in the table's order, as it has no names for them"
    inferred = f' The label is taken to be "{columns.label}".' if columns.label_is_inferred else ""
    return Finding(
        "ok", f"The model gets {counted(len(columns.features), 'column')} of the table, {how}.{inferred}"
    )
