"""With no model, a column of its predictions is what the tree imitates."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import ModelError, TableError
from trepan_core.models.check.classes import judge_classes, names_by_label
from trepan_core.models.check.columns import chosen_roles
from trepan_core.models.check.findings import Finding
from trepan_core.models.check.gaps import without_gaps
from trepan_core.models.check.label import Label
from trepan_core.models.check.numbers import is_in_units, judge_amounts
from trepan_core.models.check.predictions import SURELY_PREDICTIONS
from trepan_core.models.check.result import ModelCheck
from trepan_core.models.feeding.recipe import Recipe, Sourced
from trepan_core.models.model import Model, as_model
from trepan_core.models.oracle import Oracle
from trepan_core.models.outputs import label_kind
from trepan_core.phrases import listed
from trepan_core.tables.roles import Role, apply_roles


def check_column(
    table: pd.DataFrame, label: str | None, given: Mapping[str, Role], **options: Any
) -> ModelCheck:
    if (name := options.get("predictions")) is None:
        raise ModelError("There is no model. Give one, or name the column of its answers under predictions.")
    roles, label = chosen_roles(table, label, given, name)
    # A tree that tested the score behind a decision would explain nothing.
    others = [one for one in table if SURELY_PREDICTIONS.search(one) and one not in (name, label, *given)]
    roles |= dict.fromkeys(others, Role.IGNORED) | ({label: Role.LABEL} if label else {})
    features = [one for one in table if roles[one] not in (Role.IGNORED, Role.LABEL)]
    if not features or table[name].isna().all():
        raise TableError(
            f'The table needs answers in "{name}", and a column to explain them by. Check the roles.'
        )
    rows, findings = without_gaps(apply_roles(table, roles), [name])
    said = f"The tree imitates the column {listed([name])}. With no model to ask, it grows from the real rows only."
    findings.append(Finding("warning", said))
    if ignored := [one for one in table if one not in (*features, name, label)]:
        findings.append(Finding("ok", f"The tree is not given {listed(ignored)}."))

    model = as_model(_only_column, **options)
    model = replace(
        model, recipe=_recipe(rows[name], None if label is None else rows[label]), columns=(name,)
    )
    oracle, everywhere = Oracle(model, can_ask=False), np.arange(len(rows))
    check = ModelCheck((), label, features, roles, rows, oracle, predictions=name)
    try:
        model, answers = model.answer(rows)
    except ModelError as error:
        return replace(check, findings=(*findings, Finding.of(error)))
    assert model.decoder and model.recipe
    truth = None if label is None else Label.of(rows[label], everywhere)
    if answers.are_numbers:
        quantity = label if truth and is_in_units(answers, truth) else name
        model, answers = _again(model, rows, decoder=replace(model.decoder, quantity=quantity))
        findings += judge_amounts(answers, truth) if truth else ()
    elif truth:
        if not model.options.class_names and (names := names_by_label(model.decoder, False, truth)):
            model, answers = _again(model, rows, recipe=model.recipe.changed(class_names=names), decoder=None)
        findings += judge_classes(model.decoder, answers, truth, not model.options.class_names)  # type: ignore[arg-type]
    oracle.adopt(model, everywhere, answers)
    return replace(check, findings=tuple(findings))


def _again(model: Model, rows: pd.DataFrame, **changes: Any) -> Any:
    return replace(model, **changes).answer(rows)


def _only_column(rows: pd.DataFrame) -> np.ndarray:
    return rows.iloc[:, 0].infer_objects().to_numpy()


def _recipe(cells: pd.Series, label: pd.Series | None) -> Recipe:
    """Fractions are numbers, unless they could be the probability of a class."""
    has_fractions = cells.dtype.kind == "f" and (cells != cells.round()).any()
    could_be_chances = (
        has_fractions and cells.between(0, 1).all() and (label is None or label_kind(label) == "labels")
    )
    kind = "probabilities" if could_be_chances else "number" if has_fractions else None
    return Recipe(inputs=Sourced((str(cells.name),), "read"), outputs=Sourced(kind, "read") if kind else None)
