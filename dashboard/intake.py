"""From files to a study: read the table, load the model, check one against the other."""

from dataclasses import asdict, dataclass, field
from typing import Self

import pandas as pd

from dashboard.inputs import Inputs
from trepan_core.errors import ModelError, TableError
from trepan_core.explanation import Study
from trepan_core.models import Finding, Model, ModelCheck, check_model, load_model
from trepan_core.tables import read_table
from trepan_core.tables.roles import Role, guess_roles, table_notes


@dataclass(eq=False)
class Intake:
    """As far as the inputs got. Without a study, something is missing or a finding says what is wrong."""

    inputs: Inputs
    rows: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)
    guessed_roles: dict[str, Role] = field(default_factory=dict)
    table_problem: str | None = None
    model: Model | None = None
    check: ModelCheck | None = None
    findings: tuple[Finding, ...] = ()
    study: Study | None = None

    @classmethod
    def of(cls, inputs: Inputs, earlier: "Intake | None" = None) -> Self:
        """A table or model that has not changed is taken over from `earlier`."""
        intake, earlier = cls(inputs), earlier or cls(Inputs())
        try:
            intake._read(earlier)
        except TableError as error:
            intake.table_problem = str(error)
        try:
            intake._load(earlier)
            intake._check()
        except ModelError as error:
            intake.findings += (Finding.of(error),)
        except TableError as error:
            intake.findings += (Finding("stop", str(error)),)
        return intake

    @property
    def roles(self) -> dict[str, Role]:
        return self.check.roles if self.check else self.guessed_roles | dict(self.inputs.roles)

    def _read(self, earlier: "Intake") -> None:
        table, reading = self.inputs.table, self.inputs.reading
        if earlier.rows is not None and (table, reading) == (earlier.inputs.table, earlier.inputs.reading):
            self.rows, self.notes, self.guessed_roles = earlier.rows, earlier.notes, earlier.guessed_roles
        elif table:
            self.rows = read_table(table.open(), **reading)
            self.notes, self.guessed_roles = table_notes(self.rows), guess_roles(self.rows)

    def _load(self, earlier: "Intake") -> None:
        files, options = self.inputs.model, asdict(self.inputs.options)
        if earlier.model and files == earlier.inputs.model:
            self.model = earlier.model.with_options(**options)
        elif files:
            self.model = load_model(*(file.open() for file in files), **options)

    def _check(self) -> None:
        if self.rows is None or self.model is None:
            return
        self.check = check_model(self.rows, self.model, roles=self.inputs.roles)
        self.findings = self.check.findings
        if self.check.passed:
            test = self.inputs.test
            self.study = Study.of(
                self.check, read_table(test.open(), **self.inputs.reading) if test else None
            )
