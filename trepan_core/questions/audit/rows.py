"""The real rows of an audit, with every column of the table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from trepan_core.evaluation.parallel import StudyLike
from trepan_core.models import ModelCheck
from trepan_core.models.answers import Answers
from trepan_core.questions.voice import FED_BY_A_GUESS
from trepan_core.settings import Settings
from trepan_core.tables.division import Division
from trepan_core.tables.schema import Schema, columns_of
from trepan_core.targets import Classes, Target
from trepan_core.targets.choice import target_for
from trepan_core.targets.scores import Share, design_effect
from trepan_core.tree.wording import Wording

Words = Mapping[str, Any] | None
Part = tuple[int, np.ndarray]
"""Which of the tables, and positions in it."""


class Audited(StudyLike, Protocol):
    check: ModelCheck
    whole_tables: list[pd.DataFrame]
    """The table and any test table, with all their columns."""
    division: Division
    """The positions of `growth` and `held_out`."""

    def check_another(self, model: Any, **options: Any) -> tuple[ModelCheck, list[pd.DataFrame]]: ...


@dataclass(frozen=True)
class AuditRows:
    """Those of growth, then the held-out ones, then any copies of these that were left out."""

    study: Audited
    settings: Settings
    wording: Wording
    parts: list[Part]
    table: pd.DataFrame
    answered: Answers
    target: Target
    """In the audience's words."""

    @classmethod
    def of(cls, study: Audited, words: Words, given: Mapping[str, Any]) -> Self:
        """What a tree may not test, an audit still may, unless it is itself told otherwise."""
        settings = study.settings(**{**given, "method": "refined", "class_weight": None})
        settings = replace(settings, exclude=given.get("exclude", ()))
        growing, held_out, _, uses_test = study.division
        parts, answered = [(0, growing), (int(uses_test), held_out)], study.growth.answers
        answered = answered.followed_by(study.held_out.answers)
        left_out = np.setdiff1d(np.arange(len(study.tables[0])), np.concatenate([growing, held_out]))
        # Any more than this were left out to save time.
        if not uses_test and 0 < len(left_out) <= len(growing):
            parts.append((0, left_out))
            answered = answered.followed_by(study.oracle.real_rows(study.tables[0], left_out).answers)
        wording = Wording.from_keywords(words or {})
        target = target_for(study.growth.answers, settings).including(answered)
        table = gathered(study.whole_tables, parts)
        return cls(study, settings, wording, parts, table, answered, _worded(wording, Schema(()), target)[1])

    def __len__(self) -> int:
        return len(self.table)

    @property
    def features(self) -> pd.DataFrame:
        return columns_of(self.table, self.study.check.features)

    @cached_property
    def answers(self) -> np.ndarray:
        return self.target.read(self.answered)

    @property
    def is_growth(self) -> np.ndarray:
        return np.arange(len(self)) < len(self.study.growth)

    @property
    def is_held_out(self) -> np.ndarray:
        return ~self.is_growth & (np.arange(len(self)) < len(self.study.growth) + len(self.study.held_out))

    @property
    def alarm(self) -> int:
        """Of two classes, the one that the user's cut-off is for, or else the rarer answer."""
        target, is_stated = self.target, (self.settings.positive, self.settings.threshold) != (None, None)
        if is_stated and isinstance(target, Classes) and target.cut_off:
            return target.names.index(target.cut_off.positive)
        return int(self.answers.mean() <= 0.5)

    def words(self, answer: Any) -> str:
        """Also for a class that the model gives no real row."""
        is_known = self.target.kind == "numbers" or 0 <= answer < len(self.target.legend)
        return self.target.words(answer) if is_known else "another class"

    def held_out_words(self, answers: np.ndarray, is_known: np.ndarray) -> pd.Series:
        """Numbers stay numbers, so that a table can be sorted by them."""
        cells = pd.Series(answers[self.is_held_out]).where(is_known[self.is_held_out])
        levels = [] if self.target.kind == "numbers" else np.unique(answers).tolist()
        return cells.map({at: self.words(at) for at in levels}) if levels else cells

    def share(self, is_case: np.ndarray, among: np.ndarray) -> Share:
        return Share.of(is_case[among], self.design_effect(is_case, among))

    def truth(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The label in the target's terms, and whether each row has one. None if they cannot be compared."""
        if (cells := self.table.get(self.study.check.label)) is None:
            return None
        is_known, truth = cells.notna().to_numpy(), self.answers.copy()
        if (known := self.target.read_label(cells[is_known])) is None:
            return None
        truth[is_known] = known
        return truth, is_known

    def design_effect(self, values: np.ndarray, among: np.ndarray) -> float | None:
        """For a figure on some of the rows, if rows that belong together were named."""
        if (groups := self.study.held_out.groups) is None or not among.any():
            return None
        codes = pd.factorize(self.table[groups.name][among], use_na_sentinel=False)[0]
        return design_effect(values[among].astype(float), codes)

    def worded(self, schema: Schema) -> Schema:
        return _worded(self.wording, schema, self.target)[0]

    @property
    def notes(self) -> list[str]:
        """What holds for every audit of these rows."""
        recipe, n_all = self.study.check.recipe, sum(map(len, self.study.tables))
        notes = {
            FED_BY_A_GUESS: recipe and not recipe.is_confirmed,
            f"The audit takes {len(self):,} of the {n_all:,} rows.": len(self) < n_all,
            self.target.note: self.target.kind == "classes",
        }
        return [note for note, holds in notes.items() if note and holds]


def gathered(tables: Sequence[pd.DataFrame], parts: Sequence[Part]) -> pd.DataFrame:
    return pd.concat(
        [pd.DataFrame(tables[which]).iloc[positions] for which, positions in parts], ignore_index=True
    )


def _worded(wording: Wording, schema: Schema, target: Target) -> tuple[Schema, Target]:
    return wording.fitted_to(SimpleNamespace(schema=schema, target=target)).applied(schema, target)
