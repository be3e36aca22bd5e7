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
from trepan_core.models.model import as_model
from trepan_core.models.oracle import Oracle
from trepan_core.models.outputs import label_kind
from trepan_core.options import mention
from trepan_core.phrases import listed
from trepan_core.tables.roles import Role, apply_roles


def check_column(
    table: pd.DataFrame, label: str | None, given: Mapping[str, Role], **options: Any
) -> ModelCheck:
    if (name := options.get("predictions")) is None:
        raise ModelError(
            f"There is no model. Give one, or name the column of its answers under {mention('predictions')}."
        )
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
    said = f"The tree imitates the column {listed([name])}."
    findings.append(Finding("warning", f"{said} With no model to ask, it grows from the real rows only."))
    if ignored := [one for one in table if one not in (*features, name, label)]:
        findings.append(Finding("ok", f"The tree is not given {listed(ignored)}."))

    recipe = _recipe(rows[name], rows.get(label))
    model = replace(as_model(_only_column, **options), recipe=recipe, columns=(name,))
    check = ModelCheck((), label, features, roles, rows, Oracle(model, can_ask=False), predictions=name)
    try:
        findings += _read_column(check, recipe)
    except ModelError as error:
        findings.append(Finding.of(error))
    return replace(check, findings=tuple(findings))


def _read_column(check: ModelCheck, recipe: Recipe) -> list[Finding]:
    """The oracle is left with the answer for every row, named after the label."""
    rows, everywhere = check.rows, np.arange(len(check.rows))
    label = None if check.label is None else Label.of(rows[check.label], everywhere)
    model, answers = check.model.answer(rows)
    decoder, is_open = model.decoder, not model.options.class_names
    assert decoder
    if answers.are_numbers:
        quantity = label.name if label and is_in_units(answers, label) else check.predictions
        model = replace(model, decoder=replace(decoder, quantity=quantity))
    elif label and is_open:
        model = replace(
            model, recipe=recipe.changed(class_names=names_by_label(decoder, False, label)), decoder=None
        )
    model, answers = model.answer(rows)
    check.oracle.adopt(model, everywhere, answers)
    if label is None or model.decoder is None:
        return []
    return [
        *(
            judge_amounts(answers, label)
            if answers.are_numbers
            else judge_classes(model.decoder, answers, label, is_open)
        )
    ]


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
