"""What the model check hands on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from trepan_core.errors import Fix, FixableError, TableError
from trepan_core.models.check.categories import Vocabulary
from trepan_core.models.check.findings import Finding
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.models.model import Model
from trepan_core.models.oracle import Oracle
from trepan_core.phrases import listed
from trepan_core.tables.roles import Role, apply_roles
from trepan_core.tables.schema import Spellings, named


@dataclass(frozen=True, eq=False)
class ModelCheck:
    findings: tuple[Finding, ...]
    label: str | None
    features: list[str]
    """The table's columns that the model gets."""
    roles: dict[str, Role]
    rows: pd.DataFrame
    """The table after roles and spelling matching, without any rows that were left out."""
    oracle: Oracle
    recipe: Recipe | None = None
    """After a stop, the best guess if there is one."""
    vocabulary: Vocabulary = Vocabulary({}, {})  # noqa: RUF009
    predictions: str | None = None
    """The column of the model's own predictions, if one was named or noticed."""
    differing: pd.DataFrame | None = None
    """Rows on which no way of feeding gave that column's answer."""
    lacking: tuple[str, ...] = ()
    """Names of the model's that the table does not have."""
    kept_from_tree: tuple[str, ...] = ()
    """Columns that the user marked as ignored, but the model takes. No tree may test them."""

    @property
    def model(self) -> Model:
        """Takes `rows[features]` in the table's own units, and answers in class names."""
        return self.oracle.model

    def spellings(self, test: Any = None) -> Mapping[str, Spellings]:
        """For each category column, its other spellings, here or in a test table."""
        vocabulary = self.vocabulary if test is None else self.vocabulary.including(named(test), self.rows)
        categories = (name for name in self.features if self.roles[name] is Role.CATEGORY)
        return {name: vocabulary.spellings.get(name, ()) for name in categories}

    @property
    def other_columns(self) -> list[str]:
        """All of the table's but the label and the model's own predictions."""
        return [name for name in self.rows if name not in (self.label, self.predictions)]

    @property
    def passed(self) -> bool:
        return all(finding.level != "stop" for finding in self.findings)

    def raise_if_stopped(self) -> None:
        for finding in self.findings:
            if finding.level == "stop":
                raise CheckError(finding.message, finding.fixes, self)

    def prepare(self, rows: Any) -> pd.DataFrame:
        """Another table with the same columns, such as a test table, treated as `rows` was."""
        table = named(rows)
        complete = [] if self.oracle.can_ask else [str(self.predictions)]
        if absent := [name for name in (*self.features, *complete) if name not in table]:
            raise TableError(
                f"The other table lacks {listed(absent)}. Give it the same columns as the first."
            )
        table = apply_roles(table, {name: role for name, role in self.roles.items() if name in table})
        return self.respelt(table).dropna(
            subset=complete + self.features * (self.model.options.gaps == "drop")
        )

    def respelt(self, table: pd.DataFrame) -> pd.DataFrame:
        """With each category spelt as in `rows`. One that the model does not know is refused."""
        table = self.vocabulary.including(table, self.rows).merged(table)
        if not (self.model.options.accept_guess or self.predictions):
            self.vocabulary.refuse_unknown(table, self.rows)
        return table


class CheckError(FixableError):
    """The first finding that stops the work. `check` has the others."""

    def __init__(self, problem: str, fixes: Iterable[Fix], check: ModelCheck | None = None) -> None:
        super().__init__(problem, fixes)
        self.check = check
