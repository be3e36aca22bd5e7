"""A table and a model, checked against each other. Every interface asks its questions through here."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import asdict, replace
from importlib.metadata import version
from threading import Event
from typing import Any, Self

import pandas as pd

from trepan_core import evaluation
from trepan_core.binning.bins import MOST_CUTS
from trepan_core.errors import TrepanWarning
from trepan_core.evaluation.cart import Cart
from trepan_core.growth.loop import grow
from trepan_core.growth.steps import Step
from trepan_core.models import ModelCheck, check_model
from trepan_core.models.answers import RealRows
from trepan_core.models.check import speed
from trepan_core.models.options import MODEL_OPTIONS
from trepan_core.models.oracle import Oracle
from trepan_core.phrases import listed
from trepan_core.questions import audit, one_row
from trepan_core.questions.inquiry import INQUIRY_SETTINGS, Inquiry
from trepan_core.result import Explanation, Provenance
from trepan_core.sampling.evidence import enough_rows
from trepan_core.settings import DEFAULTS, Settings
from trepan_core.tables.division import Division, column_to_hold_out_by, divide, divide_by_test
from trepan_core.tables.extremes import extremes_of
from trepan_core.tables.reading.frames import ORIGIN
from trepan_core.tables.roles import Role, by_identifier
from trepan_core.tables.schema import as_frame, columns_of, named, with_unique_index
from trepan_core.tables.subsets import sample_of

MOST_HELD_OUT = 25_000
"""These pin fidelity to within about half a point, so more would only cost time."""
_INQUIRIES_KEPT = 3


class Study:
    """Checks the model, sets rows aside, and asks the model about the real rows, once.

    Args:
        rows: A DataFrame or an array. A quarter is held out, unless `test` is given.
        model: A loaded model, or anything else that `TrepanClassifier` takes. Without one, the tree imitates
            the column that `predictions` names.
        label: The column with the true answer, if the table has one.
        test: Rows to judge trees on, with the same columns.
        roles: Corrections to the columns' roles: "number", "category", "label" or "ignored".
        hold_out_by: A column whose equal values mark rows that belong together, such as one patient's visits.
            They stay on one side of the split.
        options: Those of `load_model` that say how to feed and read the model, and any of `Settings`, which
            then hold for each tree unless it is given others.
    """

    def __init__(
        self,
        rows: Any,
        model: Any = None,
        label: str | None = None,
        test: Any = None,
        roles: Mapping[str, Role] | None = None,
        hold_out_by: str | None = None,
        **options: Any,
    ) -> None:
        model_options = {name: options.pop(name) for name in MODEL_OPTIONS if name in options}
        self._defaults = DEFAULTS.changed(**options)
        rows, test = with_unique_index(rows), with_unique_index(test)
        self._given = rows, test, roles or {}, hold_out_by
        self.check = _checked(rows, model, label, roles or {}, hold_out_by, **model_options)
        self.check.raise_if_stopped()
        self.oracle = self.check.oracle
        self.provenance = self._provenance(self._divide(test, hold_out_by), test, hold_out_by)
        self._cart = Cart(self.growth, self.held_out)
        self._inquiries: dict[Settings, Inquiry] = {}
        for message in self.provenance.warnings:
            warnings.warn(message, TrepanWarning, stacklevel=2)

    def explain(self, **settings: Any) -> Explanation:
        """Grow a tree and judge it."""
        chosen = self.settings(**settings)
        return self.judge(list(self.grow(chosen)), chosen)

    stability = evaluation.stability
    sweep = evaluation.sweep
    importance = evaluation.model_importance
    why = one_row.why
    what_would_change = one_row.what_would_change
    reasons = one_row.reasons
    curve = one_row.curve
    changes = audit.changes
    errors = audit.errors
    groups = audit.groups

    def inquiry(self, **settings: Any) -> Inquiry:
        """What the questions about one row share. It is kept, so only the first question takes long."""
        chosen = vars(self.settings(**settings))
        key = Settings(**{name: chosen[name] for name in INQUIRY_SETTINGS})
        inquiry = self._inquiries.get(key) or Inquiry(self, key)
        self._inquiries = dict([*self._inquiries.items()][-_INQUIRIES_KEPT:]) | {key: inquiry}
        return inquiry

    def settings(self, **changes: Any) -> Settings:
        """The study's own with these changes. Number columns whose role is category count as codes."""
        settings, check = self._defaults.changed(**changes), self.check
        categories = (name for name in check.features if check.roles[name] is Role.CATEGORY)
        codes = [name for name in categories if check.rows[name].dtype.kind in "iuf"]
        n_examples = settings.min_examples_per_node * self.oracle.can_ask
        return replace(
            settings,
            categorical=tuple(dict.fromkeys([*settings.categorical, *codes])),
            exclude=tuple(dict.fromkeys([*settings.exclude, *check.kept_from_tree])),
            min_examples_per_node=min(n_examples, speed.examples_per_node(check.oracle.affordable)),
        )

    def grow(self, settings: Settings, cancel: Event | None = None) -> Iterator[Step]:
        """The first half of `explain`, step by step. The settings come from `settings`."""
        return grow(self.growth, self.oracle, settings, cancel)

    def judge(self, steps: Sequence[Step], settings: Settings) -> Explanation:
        """The second half, whether growth ran to its end or was stopped."""
        scorecard = evaluation.score(steps, settings, self.held_out, self._cart)
        return Explanation(tuple(steps), settings, scorecard, self.provenance)

    def check_another(self, model: Any, **options: Any) -> tuple[ModelCheck, list[pd.DataFrame]]:
        """A second model against the tables as they were given, and those tables as it takes them."""
        rows, test, roles, hold_out_by = self._given
        if own := self.check.predictions:  # It would pass for the second model's.
            rows, roles = named(rows).drop(columns=own), {name: roles[name] for name in roles if name != own}
        # What the first model was spared, the second may be said to take.
        roles = {
            name: role
            for name, role in roles.items()
            if name not in (options.get("order") or ()) or role != Role.IGNORED
        }
        check = _checked(rows, model, self.check.label, roles, hold_out_by, **options)
        check.raise_if_stopped()
        return check, _prepared(check, test)

    def narrowed(self, oracle: Oracle, growth: RealRows, held_out: RealRows) -> Self:
        """A study of another question, on some of the same rows."""
        study = copy(self)
        study.oracle, study.growth, study.held_out = oracle, growth, held_out
        study.tables = [as_frame(growth.rows), as_frame(held_out.rows)]
        study.provenance = replace(self.provenance, label=None, n_growth_rows=len(growth))
        study._defaults = replace(self._defaults, threshold=None, positive=None, probability_of=None)
        study._cart, study._inquiries = Cart(growth, held_out), {}
        return study

    def _divide(self, test: Any, hold_out_by: str | None) -> Division:
        """Asks the model about the held-out rows, and about enough of the others to grow from."""
        check, oracle = self.check, self.oracle
        self.whole_tables = _prepared(check, test)
        tables = [by_identifier(table, check.roles) for table in self.whole_tables]
        self.tables = features = [columns_of(table, check.features) for table in tables]
        together = column_to_hold_out_by(hold_out_by, *tables)
        division = (
            divide(features[0], together)
            if test is None
            else divide_by_test(features[0], features[1], together)
        )

        most = speed.real_rows(oracle.affordable)
        aside = sample_of(division.held_out, most if division.uses_test else min(most, MOST_HELD_OUT))
        labelled = tables[division.uses_test].iloc[aside]
        held_out = (
            oracle.other_rows(labelled, features[1].iloc[aside])
            if division.uses_test
            else oracle.real_rows(features[0], aside)
        )
        self.held_out = replace(held_out, truth=labelled.get(check.label), groups=labelled.get(hold_out_by))
        growing = sample_of(division.growing, min(most, enough_rows(len(check.features))))
        self.growth = replace(
            oracle.real_rows(features[0], growing),
            spellings=check.spellings(test),
            extremes=extremes_of(features),
        )
        self.division = division._replace(growing=growing, held_out=aside)
        return division

    def _warnings(self, division: Division, test: Any) -> Iterator[str]:
        yield from (finding.message for finding in self.check.findings if finding.level == "warning")
        if test is not None and division.note:
            yield division.note
        check, codes = self.check, self._defaults.categorical
        categories = [name for name in check.features if check.roles[name] is Role.CATEGORY or name in codes]
        if many := [name for name in categories if as_frame(self.growth.rows)[name].nunique() > MOST_CUTS]:
            yield (
                f"There are over {MOST_CUTS} categories in {listed(many)}. The tree can name only the "
                f"{MOST_CUTS} that say most about the answer, and treats the rest as one."
            )

    def _provenance(self, division: Division, test: Any, hold_out_by: str | None) -> Provenance:
        check, model = self.check, self.oracle.model
        origins = [one.attrs[ORIGIN] for one in (check.rows, test) if ORIGIN in getattr(one, "attrs", ())]
        model_options = {
            name: value
            for name, value in asdict(model.options).items()
            if value != MODEL_OPTIONS[name].default
        }
        return Provenance(
            files=(*((name, digest) for name, digest, _ in origins), *model.files.items()),
            options=(
                *dict.fromkeys(option for _, _, options in origins for option in options),
                *((name, str(value)) for name, value in model_options.items() if name != "trust"),
                *([("hold_out_by", hold_out_by)] if hold_out_by else []),
            ),
            label=check.label,
            n_growth_rows=len(division.growing),
            has_test_table=division.uses_test,
            warnings=tuple(self._warnings(division, test)),
            version=version("trepan-dashboard"),
            recipe=check.recipe,
            about_held_out=division.note if test is None else None,
            model=model.name if self.oracle.can_ask else f"the column {listed([check.predictions])}",
        )


def _prepared(check: ModelCheck, test: Any) -> list[pd.DataFrame]:
    return [check.rows] if test is None else [check.rows, check.prepare(test)]


def _checked(
    rows: Any,
    model: Any,
    label: str | None,
    roles: Mapping[str, Role],
    hold_out_by: str | None,
    **options: Any,
) -> ModelCheck:
    """The column to hold out by is an input only if the model has a place for it."""
    if hold_out_by is None or hold_out_by in roles:
        return check_model(rows, model, label, roles, **options)
    column_to_hold_out_by(hold_out_by, named(rows))
    check = check_model(rows, model, label, roles, **options)
    if check.passed and check.oracle.can_ask and hold_out_by in check.features:
        return check
    return check_model(rows, model, label, {**roles, hold_out_by: Role.IGNORED}, **options)
