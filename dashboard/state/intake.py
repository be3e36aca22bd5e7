"""From files to a study: read the table, load the model, check one against the other."""

from dataclasses import asdict, dataclass, field
from functools import partial
from threading import Lock
from typing import Self
from weakref import WeakValueDictionary

import pandas as pd

from dashboard.state.inputs import Inputs
from trepan_core.errors import ModelError, TableError
from trepan_core.models import Finding, Model, ModelCheck, load_model
from trepan_core.models.check import CheckError
from trepan_core.study import Study
from trepan_core.tables import read_table
from trepan_core.tables.notes import table_notes
from trepan_core.tables.roles import Role, guess_roles


@dataclass(eq=False)
class Intake:
    """As far as the inputs got. Without a study, something is missing or a finding says what is wrong."""

    inputs: Inputs
    rows: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)
    guessed_roles: dict[str, Role] = field(default_factory=dict)
    model: Model | None = None
    check: ModelCheck | None = None
    findings: tuple[Finding, ...] = ()
    study: Study | None = None

    @classmethod
    def of(cls, inputs: Inputs, earlier: "Intake | None" = None) -> Self:
        """A table or model that has not changed is taken over from `earlier`."""
        intake, earlier = cls(inputs), earlier or cls(Inputs())
        for stage in partial(intake._read, earlier), partial(intake._load, earlier), intake._check:
            try:
                stage()
            except ModelError as error:
                intake.findings += (Finding.of(error),)
            except TableError as error:
                intake.findings += (Finding("stop", str(error)),)
        return intake

    @property
    def roles(self) -> dict[str, Role]:
        return self.check.roles if self.check else self.guessed_roles | self.given_roles

    @property
    def label(self) -> str | None:
        return next((name for name, role in self.roles.items() if role is Role.LABEL), None)

    @property
    def given_roles(self) -> dict[str, Role]:
        return {name: Role(role) for name, role in self.inputs.roles.items() if name in self.guessed_roles}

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
        is_column = not self.inputs.model and self.inputs.options.predictions is not None
        if self.rows is None or not (self.model or is_column):
            return
        options = asdict(self.inputs.options) if is_column else {}
        test = self.inputs.test and read_table(self.inputs.test.open(), **self.inputs.reading)
        try:
            self.study = Study(self.rows, self.model, test=test, roles=self.given_roles, **options)
            self.check = self.study.check
        except CheckError as error:
            self.check = error.check
        self.findings = self.check.findings if self.check else ()


_shared: WeakValueDictionary[str, Intake] = WeakValueDictionary()
_sharing = Lock()


def take_in(inputs: Inputs, earlier: Intake | None = None) -> Intake:
    """A class that opens one demo shares one worker process, for as long as anybody has it open."""
    if inputs.shared_as is None:
        return Intake.of(inputs, earlier)
    with _sharing:
        intake = _shared.get(inputs.shared_as) or Intake.of(inputs)
        if intake.study:
            _shared[inputs.shared_as] = intake
        return intake
