"""The whole job: check the model, set rows aside, grow, evaluate. Every interface goes through here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from threading import Event
from typing import Any, Self

import pandas as pd

from trepan_core import export
from trepan_core.errors import TableError
from trepan_core.evaluation import Scorecard, Trial, score
from trepan_core.growth.steps import Step
from trepan_core.models import ModelCheck, check_model
from trepan_core.models.options import OPTIONS
from trepan_core.phrases import percent
from trepan_core.settings import Settings
from trepan_core.tables.reading.frames import ORIGIN
from trepan_core.tables.roles import Role, by_identifier
from trepan_core.tables.schema import columns_of
from trepan_core.tables.subsets import sample_of, set_aside
from trepan_core.tree import Tree

FEWEST_ROWS = 4
MOST_HELD_OUT = 25_000
"""These pin fidelity to within about half a point, so more would only cost time."""


@dataclass(frozen=True)
class Provenance:
    """What it takes to grow the same tree again, besides the settings."""

    files: tuple[tuple[str, str], ...]
    """The name and SHA-256 of each file that the table and the model came from."""
    options: tuple[tuple[str, str], ...]
    """The options with which those files were read, where they are not the defaults."""
    label: str | None
    n_growth_rows: int
    has_test_table: bool
    """Whether the held-out rows are the user's own test table, and not a quarter set aside."""
    warnings: tuple[str, ...]
    """From the model check."""
    version: str


@dataclass(frozen=True, repr=False)
class Explanation:
    """A tree with what a reader needs to judge it. It holds neither the model nor any rows."""

    steps: tuple[Step, ...]
    settings: Settings
    held_out: Scorecard
    provenance: Provenance

    @property
    def tree(self) -> Tree:
        return self.steps[-1].tree

    @property
    def fidelity(self) -> float:
        """The share of held-out rows on which the tree gives the model's answer."""
        return self.held_out.fidelity.value

    @property
    def headline(self) -> str:
        share, n_rules = self.held_out.fidelity, self.tree.n_leaves
        rules = "One rule gives" if n_rules == 1 else f"These {n_rules} rules give"
        most = percent(share.value).replace(">", "over ").replace("<", "under ")
        if self.held_out.is_low:
            return f"{rules} the model's answer on only {most} of new rows: take the tree as a rough guide."
        return f"{rules} the model's answer on {most} of new rows."

    def __repr__(self) -> str:
        return f"Explanation({self.tree!r}, fidelity={self.held_out.fidelity})"

    def to_text(self) -> str:
        return f"{self.headline}\nHeld-out fidelity: {self.held_out.fidelity}\n\n{self.tree.to_text()}"

    def to_rules(self) -> pd.DataFrame:
        """One row a leaf: its rule, class and reach, and its held-out fidelity with a 95% interval."""
        return export.to_rules(self.tree, self.held_out)

    def to_csv(self) -> str:
        return export.to_csv(self.to_rules())

    def to_html(self, *, rows: Any = None) -> str:
        """A report that works offline. It holds no rows, unless `rows` gives some to show as examples."""
        return export.to_html(self, rows)

    def to_json(self) -> str:
        return export.explanation_to_json(self)

    @staticmethod
    def from_json(text: str | bytes) -> "Explanation":
        return export.explanation_from_json(text)

    def save(self, path: str | Path, **options: Any) -> None:
        """Write the format that the extension names; `load` opens .json. See `export.Options`."""
        export.save(self, path, **options)

    @staticmethod
    def load(path: str | Path) -> "Explanation":
        return export.explanation_from_json(export.read_saved(path))

    def _repr_html_(self) -> str:
        return export.to_notebook_html(self)


@dataclass(frozen=True, eq=False)
class Study:
    """A table and a model that passed the check, ready to be explained with any settings."""

    check: ModelCheck
    trial: Trial
    provenance: Provenance

    @classmethod
    def of(cls, check: ModelCheck, test: Any = None) -> Self:
        check.raise_if_stopped()
        if test is None:
            growing, held_out = _divide(check.rows)
        else:
            growing, held_out = check.rows, check.prepare(test)
        if held_out.empty:
            raise TableError(
                "The test table has no rows. Give one with rows, or none to set a quarter aside."
            )
        growing, held_out = (by_identifier(part, check.roles) for part in (growing, held_out))
        truth = held_out.get(check.label)
        trial = Trial.of(
            check.model, columns_of(growing, check.features), columns_of(held_out, check.features), truth
        )
        origins = [
            table.attrs[ORIGIN] for table in (check.rows, test) if ORIGIN in getattr(table, "attrs", ())
        ]
        model_options = asdict(replace(check.model.options, trust=False))
        provenance = Provenance(
            files=(*((name, digest) for name, digest, _ in origins), *check.model.files.items()),
            options=(
                *dict.fromkeys(option for _, _, options in origins for option in options),
                *((name, str(value)) for name, value in model_options.items() if value),
            ),
            label=check.label,
            n_growth_rows=len(growing),
            has_test_table=test is not None,
            warnings=tuple(finding.message for finding in check.findings if finding.level == "warning"),
            version=version("trepan-dashboard"),
        )
        return cls(check, trial, provenance)

    def settled(self, settings: Settings) -> Settings:
        """The settings, with the number columns whose role is category added to `categorical`."""
        codes = [
            name
            for name in self.check.features
            if self.check.roles[name] is Role.CATEGORY and self.check.rows[name].dtype.kind in "iuf"
        ]
        return replace(settings, categorical=tuple(dict.fromkeys([*settings.categorical, *codes])))

    def grow(self, settings: Settings, cancel: Event | None = None) -> Iterator[Step]:
        return self.trial.grow(self.settled(settings), cancel)

    def explanation(self, steps: Sequence[Step], settings: Settings) -> Explanation:
        """Judge the steps of `grow`, whether it ran to its end or was stopped."""
        settings = self.settled(settings)
        return Explanation(tuple(steps), settings, score(self.trial, steps, settings), self.provenance)

    def explain(self, settings: Settings) -> Explanation:
        return self.explanation(list(self.grow(settings)), settings)


def explain(
    rows: Any,
    model: Any,
    label: str | None = None,
    test: Any = None,
    roles: Mapping[str, Role] | None = None,
    **settings: Any,
) -> Explanation:
    """Grow a tree that imitates the model, and judge it on rows that it has not seen.

    Args:
        rows: A DataFrame or an array. A quarter is held out, unless `test` is given.
        model: A loaded model, or anything else that `TrepanClassifier` takes.
        label: The column with the true class, if the table has one.
        test: Rows to judge the tree on, with the same columns.
        roles: Corrections to the columns' roles: "number", "category", "label" or "ignored".
        settings: Any of `Settings`, and the options of `load_model` that say how to feed and read the model.
    """
    options = {name: settings.pop(name) for name in OPTIONS if name in settings}
    chosen = Settings.of(**settings)
    return Study.of(check_model(rows, model, label, roles, **options), test).explain(chosen)


def _divide(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    if len(rows) < FEWEST_ROWS:
        raise TableError(
            f"The table has too few rows ({len(rows)}) to set a quarter aside. "
            f"Give at least {FEWEST_ROWS}, or a separate test table."
        )
    growing, held_out = set_aside(len(rows))
    return rows.iloc[growing], rows.iloc[sample_of(held_out, MOST_HELD_OUT)]
