"""Which column is the label, and which ones the model gets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

import pandas as pd

from trepan_core.errors import TableError
from trepan_core.models.check.categories import judge_categories, known_categories, merge_spellings
from trepan_core.models.check.findings import Finding
from trepan_core.models.feeding.encodings import is_text, layouts, levels_of, named_inputs, with_codes_marked
from trepan_core.models.feeding.matching import goes_by_name
from trepan_core.models.feeding.spelling import match_values
from trepan_core.models.model import Model
from trepan_core.models.predictor import Signature
from trepan_core.phrases import listed
from trepan_core.tables.roles import Role, apply_roles, guess_roles

MOST_CLASSES_TO_GUESS = 50


@dataclass(frozen=True)
class Columns:
    rows: pd.DataFrame
    roles: dict[str, Role]
    label: str | None
    label_is_inferred: bool
    features: list[str]
    findings: tuple[Finding, ...]


def settle_columns(
    table: pd.DataFrame, model: Model, label: str | None, given: Mapping[str, Role], infer_label: bool
) -> Columns:
    label = _chosen_label(table, label, given)
    signature, by_name = model.signature, goes_by_name(table, model.signature)
    roles = guess_roles(table)
    if signature.width is None and not by_name and not model.files:
        # A function may count its columns, so none is taken from it on a guess.
        roles |= {name: _feature_role(table[name]) for name, role in roles.items() if role == Role.IGNORED}
    roles |= {name: Role(role) for name, role in given.items() if role != Role.LABEL}
    if by_name:
        settled, features = _by_name(table, signature, label, roles, infer_label)
    else:
        settled, features = _by_width(with_codes_marked(table, roles), signature, label, roles, infer_label)

    findings = []
    if by_name and label in features:
        problem = (
            f'The model takes "{label}" as an input, so it cannot be the label. Choose another label column.'
        )
        findings.append(Finding("stop", problem))
    if revived := [name for name in features if given.get(name) == Role.IGNORED]:
        problem = f"The model takes {listed(revived)}, which therefore cannot be ignored."
        findings.append(Finding("warning", f"{problem} To keep a column out of the tree, exclude it."))
    if unused := [name for name in table if name not in (*features, settled)]:
        findings.append(Finding("ok", f"The model is not given {listed(unused)}."))

    known = known_categories(table, signature)
    inputs = named_inputs(table, signature.names or (), one_hot=True).values() if by_name else ()
    spread = {one.column for one in inputs if one.is_indicator}
    for name in table:
        if name == settled:
            roles[name] = Role.LABEL
        elif name not in features:
            roles[name] = Role.IGNORED
        elif name in known or name in spread:
            roles[name] = Role.CATEGORY
        elif roles[name] == Role.IGNORED:
            roles[name] = _feature_role(table[name])
    rows = apply_roles(table, roles)
    rows = merge_spellings(rows, signature, like=rows)
    findings += judge_categories(rows, known)
    return Columns(rows, roles, settled, settled != label, features, tuple(findings))


def _chosen_label(table: pd.DataFrame, label: str | None, given: Mapping[str, Role]) -> str | None:
    if absent := [name for name in (label, *given) if name is not None and name not in table]:
        raise TableError(f"The table has no column {listed(absent)}. Its columns are {listed(table, 30)}.")
    marked = [name for name, role in given.items() if role == Role.LABEL]
    if label is None and len(marked) > 1:
        raise TableError(f"{listed(marked)} are all marked as the label. Choose one.")
    return next(iter(marked), None) if label is None else label


def _feature_role(cells: pd.Series) -> Role:
    return Role.CATEGORY if is_text(cells) else Role.NUMBER


def _by_name(
    table: pd.DataFrame, signature: Signature, label: str | None, roles: Mapping[str, Role], infer_label: bool
) -> tuple[str | None, list[str]]:
    inputs = named_inputs(table, signature.names or (), one_hot=True)
    taken = {one.column for one in inputs.values()}
    spare = [name for name in table if name not in taken]
    if label is None and infer_label:
        label = _evident_label(table, [name for name in spare if roles[name] != Role.IGNORED], signature)
    if len(inputs) == len(signature.names or ()):
        # In the model's order, so that the order of the file's columns cannot change the tree.
        return label, list(dict.fromkeys(inputs[key].column for key in signature.names or ()))
    # Some names are unmatched. The error is to list the spare columns too: one may be merely misspelt.
    return label, [name for name in table if name in taken or name != label]


def _by_width(
    table: pd.DataFrame, signature: Signature, label: str | None, roles: Mapping[str, Role], infer_label: bool
) -> tuple[str | None, list[str]]:
    active = [name for name in table if roles[name] != Role.IGNORED]
    labels = [label]
    if label is None and infer_label and active and signature.width is not None:
        guess = _evident_label(table, active, signature) or _evident_label(table, active[-1:], signature)
        labels.insert(0, guess)

    def choices() -> Iterator[tuple[str | None, list[str]]]:
        return (
            (one, [name for name in names if name != one])
            for names in (active, list(table))
            for one in labels
        )

    def fits_as_it_is(features: list[str]) -> bool:
        numeric = signature.text_inputs is not None and not signature.text_inputs
        return signature.width in (None, len(features)) and not (
            numeric and any(is_text(table[name]) for name in features)
        )

    fitting = (
        choice
        for choice in choices()
        if fits_as_it_is(choice[1]) or layouts(table[choice[1]], signature.width)
    )
    as_wide = (choice for choice in choices() if len(choice[1]) == signature.width)
    return next(chain(fitting, as_wide, choices()))


def _evident_label(table: pd.DataFrame, candidates: list[str], signature: Signature) -> str | None:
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
    return few[0] if len(few) == 1 and (len(candidates) == 1 or signature.names is not None) else None
