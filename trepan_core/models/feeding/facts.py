"""What is known before any recipe is drafted: the table, the model's signature, and the options."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from trepan_core.errors import SettingsError
from trepan_core.limits import MAX_CLASSES
from trepan_core.models.feeding.contents import Contents
from trepan_core.models.feeding.formulas import columns_in
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.models.feeding.spelling import folded, match_columns, match_values
from trepan_core.models.feeding.steps import Cell, Formula
from trepan_core.models.options import ModelOptions
from trepan_core.models.predictor import Runs, Signature
from trepan_core.options import mention
from trepan_core.phrases import listed, quoted
from trepan_core.tables.reading.frames import AS_WRITTEN, ORIGIN
from trepan_core.tables.schema import Category, columns_of


@dataclass(frozen=True)
class Facts:
    table: pd.DataFrame
    contents: Mapping[str, Contents]
    usable: Sequence[str]
    """The columns that a model without names may be given."""
    predictor: Runs
    options: ModelOptions
    as_written: Mapping[str, Mapping[Cell, Category]] | None
    """Cells that the reader changed, as they stood in the file. None if the table came from no file."""
    given: Recipe | None
    """One that came with the model, and leaves nothing to draft."""
    marked_as_codes: Collection[str] = ()
    label: str | None = None
    kept: dict[Any, Any] = field(default_factory=dict)
    """What one draft worked out and the next can use."""

    @classmethod
    def of(cls, rows: pd.DataFrame, predictor: Runs, options: ModelOptions, given: Recipe | None) -> Self:
        table = columns_of(rows, list(rows))
        written = {name: dict(pairs) for name, pairs in rows.attrs.get(AS_WRITTEN, ())}
        contents = {name: Contents(cells) for name, cells in table.items()}
        facts = cls(
            table, contents, list(table), predictor, options, written if ORIGIN in rows.attrs else None, given
        )
        facts._require_columns()
        return facts

    def with_roles(self, usable: Sequence[str], marked_as_codes: Collection[str], label: str | None) -> Self:
        return replace(self, usable=usable, marked_as_codes=marked_as_codes, label=label, kept={})

    @property
    def signature(self) -> Signature:
        return self.predictor.signature

    @property
    def has_proof(self) -> bool:
        """With a column of predictions to go by, far more ways are worth a try."""
        return self.options.predictions is not None

    @cached_property
    def formulas(self) -> list[Formula]:
        return [Formula(name, str(text)) for name, text in self.options.stated("formulas").items()]

    @cached_property
    def _owners(self) -> dict[str, str | None]:
        return {key: _column_named_in(key, list(self.table)) for key in self.signature.code_lists}

    @property
    def keys_of_inputs(self) -> list[str]:
        """Of the saved lists of codes, those that are named after a column other than the label."""
        return [key for key, column in self._owners.items() if column not in (None, self.label)]

    @property
    def label_values(self) -> list[Category]:
        label = self.contents.get(self.label or "")
        return label.levels if label and label.n_levels <= MAX_CLASSES else []

    def has_label_values(self, key: str) -> bool:
        """Whether a saved list of codes has all the label's values."""
        names = [name for name, _ in self.signature.code_lists[key]]
        return 0 < len(self.label_values) == len(match_values(self.label_values, names))

    @cached_property
    def fitting_lists(self) -> dict[str, str]:
        """For each column, the key of the saved list of codes that has its name or its categories."""
        lists, found = self.signature.code_lists, {}
        for name, contents in self.contents.items() if lists else ():
            own = [key for key in lists if self._owners[key] == name]
            unowned = [key for key in lists if self._owners[key] is None and contents.is_text]
            fits = {key: overlap(contents, [one for one, _ in lists[key]]) for key in own or unowned}
            best = max(fits, key=fits.__getitem__, default=None)
            if best is not None and name != self.label and fits[best] > (0 if own else 0.5):
                found[name] = best
        return found

    @cached_property
    def saved_codes(self) -> dict[str, dict[Any, float]]:
        """By column. A list of "no" and "yes" could as well be the label's, and then says nothing of it."""
        signature = self.signature

        def is_sure(key: str) -> bool:
            if self._owners[key] or self.label_values:
                return bool(self._owners[key]) or not self.has_label_values(key)
            return signature.outputs == "number" or len(signature.code_lists[key]) != len(
                signature.classes or (0, 1)
            )

        return {
            name: dict(signature.code_lists[key]) for name, key in self.fitting_lists.items() if is_sure(key)
        }

    def _require_columns(self) -> None:
        options, present = self.options, list(self.table)
        for formula in self.formulas:
            if absent := [name for name in columns_in(formula.text) if name not in present]:
                raise SettingsError(
                    f"The formula {quoted(formula.text)} names {listed(absent)}, but the table has "
                    f"{listed(present, 30)}. Put text in quotes, and a name with spaces in `backticks`."
                )
            present.append(formula.column)
        for option in "one_hot", "codes", "gaps", "order":
            given = getattr(options, option)
            named = given if isinstance(given, Mapping | tuple) else ()
            if absent := [name for name in named if name not in present]:
                raise SettingsError(
                    f"{mention(option).capitalize()} names {listed(absent)}, which the table lacks. "
                    f"Choose among {listed(present, 30)}."
                )


def overlap(contents: Contents, known: Sequence[Any]) -> float:
    """The share of the column's and the list's categories that both have."""
    if contents.n_levels > 10 * len(known) + 10:
        return 0.0
    matches = match_values(contents.levels, known)
    return (len(matches) / max(contents.n_levels, 1) + len(set(matches.values())) / max(len(known), 1)) / 2


def _column_named_in(key: str, columns: list[str]) -> str | None:
    """Such as "sex" in "encoders[sex]" or "le_sex.pkl"."""
    own = key.removesuffix("]").rpartition("[")[2]
    if found := match_columns([own], columns):
        return found[own]
    words = (
        name for name in columns if re.search(rf"(?<![^\W_]){re.escape(folded(name))}(?![^\W_])", folded(own))
    )
    return max(words, key=len, default=None)
