"""A table and a model, checked against each other. Every interface asks its questions through here."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import asdict, replace
from importlib.metadata import version
from threading import Event
from typing import Any, Self

import numpy as np

from trepan_core import evaluation
from trepan_core.errors import TableError, TrepanWarning
from trepan_core.evaluation.cart import Cart
from trepan_core.growth.loop import grow
from trepan_core.growth.steps import Step
from trepan_core.models import check_model
from trepan_core.models.answers import RealRows
from trepan_core.models.check import speed
from trepan_core.models.options import MODEL_OPTIONS
from trepan_core.models.oracle import Oracle
from trepan_core.result import Explanation, Provenance
from trepan_core.sampling.evidence import enough_rows
from trepan_core.settings import DEFAULTS, Settings
from trepan_core.tables.reading.frames import ORIGIN
from trepan_core.tables.roles import Role, by_identifier
from trepan_core.tables.schema import columns_of
from trepan_core.tables.subsets import sample_of, set_aside

FEWEST_ROWS = 4
MOST_HELD_OUT = 25_000
"""These pin fidelity to within about half a point, so more would only cost time."""


class Study:
    """Checks the model, sets rows aside, and asks the model about the real rows, once.

    Args:
        rows: A DataFrame or an array. A quarter is held out, unless `test` is given.
        model: A loaded model, or anything else that `TrepanClassifier` takes. Without one, the tree imitates
            the column that `predictions` names.
        label: The column with the true answer, if the table has one.
        test: Rows to judge trees on, with the same columns.
        roles: Corrections to the columns' roles: "number", "category", "label" or "ignored".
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
        **options: Any,
    ) -> None:
        model_options = {name: options.pop(name) for name in MODEL_OPTIONS if name in options}
        self._defaults = DEFAULTS.changed(**options)
        self.check = check_model(rows, model, label, roles, **model_options)
        self.check.raise_if_stopped()
        self.oracle = self.check.oracle
        self.held_out, self.growth, n_growth_rows = self._divided(test)
        self.provenance = self._provenance(test, n_growth_rows)
        self._cart = Cart(self.growth, self.held_out)
        for message in self.provenance.warnings:
            warnings.warn(message, TrepanWarning, stacklevel=2)

    def explain(self, **settings: Any) -> Explanation:
        """Grow a tree and judge it."""
        chosen = self.settings(**settings)
        return self.judge(list(self.grow(chosen)), chosen)

    stability = evaluation.stability
    sweep = evaluation.sweep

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

    def narrowed(self, oracle: Oracle, growth: RealRows, held_out: RealRows) -> Self:
        """A study of another question, on some of the same rows."""
        study = copy(self)
        study.oracle, study.growth, study.held_out = oracle, growth, held_out
        study.provenance = replace(self.provenance, label=None, n_growth_rows=len(growth))
        study._defaults = replace(self._defaults, threshold=None, positive=None, probability_of=None)
        study._cart = Cart(growth, held_out)
        return study

    def _divided(self, test: Any) -> tuple[RealRows, RealRows, int]:
        """The held-out rows, enough of the others to grow from, and how many others there are."""
        check, oracle = self.check, self.oracle
        table = by_identifier(check.rows, check.roles)
        features = columns_of(table, check.features)
        if test is not None:
            growing, labelled = np.arange(len(table)), by_identifier(check.prepare(test), check.roles)
            labelled = sample_of(labelled, speed.real_rows(check.oracle.affordable))
            if labelled.empty:
                raise TableError(
                    "The test table has no rows. Give one with rows, or none to set a quarter aside."
                )
            held_out = oracle.other_rows(labelled, columns_of(labelled, check.features))
        elif len(table) >= FEWEST_ROWS:
            growing, aside = set_aside(len(table))
            aside = sample_of(aside, min(MOST_HELD_OUT, speed.real_rows(check.oracle.affordable)))
            labelled, held_out = table.iloc[aside], oracle.real_rows(features, aside)
        else:
            raise TableError(
                f"The table has too few rows ({len(table)}) to set a quarter aside. "
                f"Give at least {FEWEST_ROWS}, or a separate test table."
            )
        most = min(enough_rows(len(check.features)), speed.real_rows(check.oracle.affordable))
        growth = replace(
            oracle.real_rows(features, sample_of(growing, most)), spellings=check.spellings(test)
        )
        return replace(held_out, truth=labelled.get(check.label)), growth, len(growing)

    def _provenance(self, test: Any, n_growth_rows: int) -> Provenance:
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
            ),
            label=check.label,
            n_growth_rows=n_growth_rows,
            has_test_table=test is not None,
            warnings=tuple(finding.message for finding in check.findings if finding.level == "warning"),
            version=version("trepan-dashboard"),
            recipe=check.recipe,
        )
