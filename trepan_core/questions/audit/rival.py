"""The other side of a comparison: a second model, a second column of predictions, or another cut-off."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, Self

import numpy as np
import pandas as pd

from trepan_core.errors import ModelError, SettingsError
from trepan_core.models import ModelCheck
from trepan_core.models.answers import Answers
from trepan_core.models.feeding.spelling import match_values
from trepan_core.options import mention
from trepan_core.phrases import counted, listed, number_words
from trepan_core.questions.audit.rows import AuditRows, gathered
from trepan_core.tables.conforming import conformed
from trepan_core.tables.schema import Spellings, columns_of
from trepan_core.targets import Classes, Numbers
from trepan_core.targets.choice import target_for


@dataclass(frozen=True)
class Rival:
    name: str
    """As the subject of a sentence."""
    description: str
    answers: np.ndarray
    """For each of the audit's rows, in its target's terms. A class that the model lacks is -1."""
    is_known: np.ndarray
    ask: Callable[[pd.DataFrame, Answers], np.ndarray] | None
    """Its answers for made-up rows, given the model's."""
    columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Those that only it takes."""
    spellings: Mapping[str, Spellings] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @classmethod
    def at_cut_off(cls, rows: AuditRows, threshold: float) -> Self:
        read, name = _reader(rows, rows.answered, threshold), f"a cut-off of {number_words(threshold)}"
        return cls(name, name, read(rows.answered), np.ones(len(rows), bool), lambda _, own: read(own))

    @classmethod
    def of(cls, rows: AuditRows, model: Any, threshold: float | None, options: Mapping[str, Any]) -> Self:
        study, own = rows.study, rows.study.check
        if own.predictions and options.get("predictions") == own.predictions:
            raise SettingsError(
                f"{listed([own.predictions])} holds this model's own predictions. Name another column."
            )
        check, tables = study.check_another(model, **options)
        # Each model may leave out other rows.
        places = [
            (at, tables[at].index.get_indexer(study.whole_tables[at].index[some])) for at, some in rows.parts
        ]
        is_known = np.concatenate([some for _, some in places]) >= 0
        parts = [(at, some[some >= 0]) for at, some in places if (some >= 0).any()]
        if not is_known[rows.is_held_out].any():
            raise ModelError("The other model has an answer for no held-out row. Fill in its empty cells.")
        answered = reduce(
            Answers.followed_by, (_answers(check, tables[at], some, at > 0) for at, some in parts)
        )
        read, answers = _reader(rows, answered, threshold), rows.answers.copy()
        answers[is_known] = read(answered)
        features = columns_of(gathered(tables, parts), check.features).set_axis(np.flatnonzero(is_known))

        def ask(made_up: pd.DataFrame, _: Answers) -> np.ndarray:
            return read(check.oracle.ask_made_up(conformed(check.respelt(made_up), features)))

        can_ask = check.oracle.can_ask
        name = "the other model" if can_ask else f"the column {listed([check.predictions])}"
        described = f"{name}, {check.model.name}" if can_ask and check.model.name else name
        extra = [one for one in check.features if one not in own.features] * can_ask
        return cls(
            name,
            described + ("" if threshold is None else f" at a cut-off of {number_words(threshold)}"),
            answers,
            is_known,
            ask if can_ask else None,
            features[extra].reindex(range(len(rows))),
            {one: spellings for one, spellings in check.spellings().items() if one in extra},
            _notes(check, int((~is_known).sum())),
        )


def _answers(check: ModelCheck, table: pd.DataFrame, positions: np.ndarray, is_test: bool) -> Answers:
    features = columns_of(table, check.features)
    if is_test:
        return check.oracle.other_rows(table.iloc[positions], features.iloc[positions]).answers
    return check.oracle.real_rows(features, positions).answers


def _reader(rows: AuditRows, real: Answers, threshold: float | None) -> Callable[[Answers], np.ndarray]:
    """The other side gets the model's own cut-off, unless it is given one or has only decisions."""
    own, settings = rows.target, rows.settings
    if real.are_numbers != rows.answered.are_numbers:
        gives = ("classes", "a number")[:: 1 if real.are_numbers else -1]
        raise ModelError(
            f"This model gives {gives[0]} and the other gives {gives[1]}, so they cannot be compared. If "
            f"that is misread, set the other's {mention('outputs')}."
        )
    theirs = match_values(rows.answered.classes, real.classes)
    if real.classes and not theirs:
        raise ModelError(
            f"This model answers {listed(rows.answered.classes)}, and the other {listed(real.classes)}. Give "
            f"the other's {mention('class_names')}, so that they can be compared."
        )
    if isinstance(own, Numbers):
        name = theirs.get(own.probability_of, own.probability_of)
        return target_for(
            real, replace(settings, probability_of=name, threshold=threshold, positive=None)
        ).read
    assert isinstance(own, Classes)
    positive = theirs.get(own.cut_off.positive, own.cut_off.positive) if own.cut_off else None
    if threshold is None and real.probabilities is not None:
        threshold = settings.threshold
    target = target_for(
        real, replace(settings, threshold=threshold, positive=positive if threshold else None)
    )

    def read(answered: Answers) -> np.ndarray:
        wider = target.including(answered)
        assert isinstance(wider, Classes)
        ours = match_values(wider.names, own.names)
        places = [own.names.index(ours[name]) if name in ours else -1 for name in wider.names]
        return np.array(places)[wider.read(answered)]

    return read


def _notes(check: ModelCheck, n_unanswered: int) -> tuple[str, ...]:
    notes = [f"It has no answer for {counted(n_unanswered, 'row')}, left out here."] * bool(n_unanswered)
    if check.oracle.can_ask:
        notes += [finding.message for finding in check.findings if finding.level == "warning"]
    return tuple(f"Of the other model: {note}" for note in notes)
