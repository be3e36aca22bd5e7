"""Which column is the label, and which ones the model may be given."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from trepan_core.errors import TableError
from trepan_core.models.check.predictions import SURELY_PREDICTIONS
from trepan_core.models.feeding.contents import is_text, levels_of
from trepan_core.models.feeding.draft import Draft
from trepan_core.models.feeding.drafting import drafted, way_of_options
from trepan_core.models.feeding.facts import Facts
from trepan_core.models.feeding.spelling import match_values
from trepan_core.models.model import Model
from trepan_core.models.predictor import Signature
from trepan_core.phrases import listed
from trepan_core.tables.dates import holds_dates
from trepan_core.tables.roles import Role, apply_roles, guess_roles

MOST_CLASSES_TO_GUESS = 50


@dataclass(frozen=True)
class Columns:
    rows: pd.DataFrame
    """With numbers in each column that is marked as a number."""
    roles: dict[str, Role]
    label: str | None
    label_is_inferred: bool
    facts: Facts
    fits_without_label: bool = True

    def with_rows(self, rows: pd.DataFrame) -> Self:
        old = self.facts
        facts = Facts.of(rows, old.predictor, old.options, old.given)
        return replace(self, rows=rows, facts=facts.with_roles(old.usable, old.marked_as_codes, old.label))

    def final_roles(self, features: list[str], categories: Mapping[str, object]) -> dict[str, Role]:
        def role(name: str) -> Role:
            if name == self.label or name not in features:
                return Role.LABEL if name == self.label else Role.IGNORED
            if name in categories:
                return Role.CATEGORY
            return feature_role(self.rows[name]) if self.roles[name] == Role.IGNORED else self.roles[name]

        return {name: role(name) for name in self.rows}


def chosen_roles(
    table: pd.DataFrame, label: str | None, given: Mapping[str, Role], predictions: str | None
) -> tuple[dict[str, Role], str | None]:
    """Our guesses with the user's corrections, and the label if they named one."""
    if absent := [name for name in (label, predictions, *given) if name is not None and name not in table]:
        raise TableError(f"The table has no column {listed(absent)}. Its columns are {listed(table, 30)}.")
    marked = [name for name, role in given.items() if role == Role.LABEL]
    if label is None and len(marked) > 1:
        raise TableError(f"{listed(marked)} are all marked as the label. Choose one.")
    label = next(iter(marked), None) if label is None else label
    if label is not None and label == predictions:
        raise TableError(
            f'"{label}" cannot be both the label and the predictions. Leave it out as the label.'
        )
    roles = guess_roles(table) | {name: Role(role) for name, role in given.items() if role != Role.LABEL}
    return roles | ({predictions: Role.IGNORED} if predictions else {}), label


def settle_columns(
    table: pd.DataFrame, model: Model, label: str | None, given: Mapping[str, Role], infer_label: bool
) -> Columns:
    signature, options = model.signature, model.options
    roles, label = chosen_roles(table, label, given, options.predictions)
    stated = [
        *(options.order or ()),
        *options.stated("codes"),
        *(options.one_hot if isinstance(options.one_hot, tuple) else ()),
    ]
    for name in (name for name in table if name not in given and name != options.predictions):
        if name in stated or (signature.is_function and not model.files):
            # A function may count its columns, so none is taken from it on a guess.
            roles[name] = feature_role(table[name]) if roles[name] == Role.IGNORED else roles[name]
        elif roles[name] == Role.DATE or SURELY_PREDICTIONS.search(name):
            roles[name] = Role.IGNORED

    rows = apply_roles(table, {name: role for name, role in roles.items() if name != label})
    whole = Facts.of(rows, model.predictor, options, model.given)
    codes = [name for name in table if roles[name] == Role.CATEGORY and rows[name].dtype.kind != "b"]

    def facts_for(label: str | None) -> Facts:
        return whole.with_roles(
            [name for name in table if roles[name] != Role.IGNORED and name != label], codes, label
        )

    if label is not None or not infer_label or (signature.is_function and not model.given):
        return Columns(rows, roles, label, False, facts_for(label))
    facts = facts_for(None)
    first = drafted(facts, way_of_options(facts))
    for guess in filter(None, _label_guesses(rows, first, stated)):
        if not first.goes_by_position or _fits(facts_for(guess)) or not _fits(facts):
            return Columns(
                rows, roles, guess, True, facts_for(guess), not first.goes_by_position or _fits(facts)
            )
    return Columns(rows, roles, None, False, facts)


def feature_role(cells: pd.Series) -> Role:
    return Role.DATE if holds_dates(cells) else Role.CATEGORY if is_text(cells) else Role.NUMBER


def _fits(facts: Facts) -> bool:
    return any(
        drafted(facts, {**way_of_options(facts), "reading": how}).recipe
        for how in ("ours", "pandas", "merged")
    )


def _label_guesses(rows: pd.DataFrame, draft: Draft, stated: list[str]) -> list[str | None]:
    facts = draft.facts
    taken = {*draft.taken_by_name, *stated, *(name for formula in facts.formulas for name in formula.takes)}
    spare = [name for name in facts.usable if name not in taken]
    evident = _evident_label(rows, spare, facts.signature, is_named=not draft.goes_by_position)
    is_in_doubt = draft.goes_by_position or len(spare) > len(draft.lacking) > 0
    if draft.lacking and not is_in_doubt:
        return []
    return [evident or (_evident_label(rows, spare[-1:], facts.signature, False) if is_in_doubt else None)]


def _evident_label(
    table: pd.DataFrame, candidates: list[str], signature: Signature, is_named: bool
) -> str | None:
    """The one candidate that has the model's class names, or as few values; or the only one, for a number."""
    is_only_amount = len(candidates) == 1 and table[candidates[0]].dtype.kind in "iuf"
    if signature.outputs == "number" or (is_only_amount and not signature.classes):
        return candidates[0] if is_only_amount else None
    classes = signature.class_names or signature.classes or ()
    few = [
        name for name in candidates if 2 <= table[name].nunique() <= (len(classes) or MOST_CLASSES_TO_GUESS)
    ]
    words = [name for name in classes if isinstance(name, str)]
    named = [name for name in few if len(match_values(found := levels_of(table[name]), words)) == len(found)]
    if len(named) == 1:
        return named[0]
    return few[0] if len(few) == 1 and (len(candidates) == 1 or is_named) else None
