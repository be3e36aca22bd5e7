"""From files to a study: read the table, load the model, check one against the other."""

from dataclasses import asdict, dataclass, field
from functools import partial
from threading import Lock
from typing import Any, Self
from weakref import WeakValueDictionary

import pandas as pd

from dashboard.state.inputs import Columns, File, Inputs, Live
from dashboard.state.new_table import columns_in, read_new_table
from trepan_core.errors import ModelError, SettingsError, TableError
from trepan_core.models import Finding, Model, ModelCheck, load_model
from trepan_core.models.check import CheckError
from trepan_core.study import Study
from trepan_core.tables import read_table
from trepan_core.tables.notes import table_notes
from trepan_core.tables.reading.recognition import read_test_table, sheets_in
from trepan_core.tables.roles import Role, guess_roles
from trepan_core.tables.schema import named


@dataclass(eq=False)
class Intake:
    """As far as the inputs got. Without a study, something is missing or a finding says what is wrong."""

    inputs: Inputs
    """Those that were given, less what a new table has no use for."""
    rows: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)
    guessed_roles: dict[str, Role] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    test_sheets: list[str] = field(default_factory=list)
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
            except (TableError, SettingsError) as error:
                intake.findings += (Finding("stop", str(error)),)
        return intake

    @property
    def roles(self) -> dict[str, Role]:
        if self.check is None:
            return self.guessed_roles | self.given_roles
        # The model may get a column all the same, but the visitor must see their choice to take it back.
        return self.check.roles | dict.fromkeys(self.check.kept_from_tree, Role.IGNORED)

    @property
    def label(self) -> str | None:
        return next((name for name, role in self.roles.items() if role is Role.LABEL), None)

    @property
    def given_roles(self) -> dict[str, Role]:
        return {name: Role(role) for name, role in self.inputs.roles.items() if name in self.guessed_roles}

    @property
    def hold_out_by(self) -> str | None:
        return self._if_present(self.inputs.hold_out_by)

    @property
    def predictions(self) -> str | None:
        return self._if_present(self.inputs.options.predictions)

    @property
    def columns(self) -> Columns:
        return frozenset() if self.rows is None else columns_in(self.rows)

    @property
    def basis(self) -> dict[str, object]:
        """All that a tree and its figures depend on besides the settings, by the words for it."""
        inputs, study = self.inputs, self.study
        assert study is not None
        return {
            "the table": inputs.table and inputs.table.digest,
            "the model": {file.digest for file in inputs.model},
            "the test table": inputs.test and (inputs.test.digest, inputs.test_sheet),
            "the reading options": inputs.reading,
            "the label": self.label,
            "the model options": self._options,
            "the roles of the columns": self.roles,
            # A slow model is asked about as many as it has time for.
            "the held-out rows": (self.hold_out_by, len(study.growth), len(study.held_out)),
        }

    @property
    def _options(self) -> dict[str, Any]:
        return asdict(self.inputs.options) | {"predictions": self.predictions}

    def _if_present(self, column: str | None) -> str | None:
        return column if column in self.guessed_roles else None

    def _read(self, earlier: "Intake") -> None:
        table, test, before = self.inputs.table, self.inputs.test, earlier.inputs
        if table is None:
            return
        self.sheets = earlier.sheets if table == before.table else _sheets(table)
        if test:
            self.test_sheets = earlier.test_sheets if test == before.test else _sheets(test)
        if self.inputs.former_columns:
            self.rows, self.inputs = read_new_table(table, self.inputs)
        elif earlier.rows is not None and (table, self.inputs.reading) == (before.table, before.reading):
            self.rows, self.notes, self.guessed_roles = earlier.rows, earlier.notes, earlier.guessed_roles
            return
        elif isinstance(table, Live):
            self.rows = named(table.value)
        else:
            self.rows = read_table(table.open(), **self.inputs.reading)
        self.notes, self.guessed_roles = table_notes(self.rows), guess_roles(self.rows)

    def _load(self, earlier: "Intake") -> None:
        files, before = self.inputs.model, earlier.inputs
        if earlier.model and (files, self.inputs.options.trust) == (before.model, before.options.trust):
            self.model = earlier.model.with_options(**self._options)
        elif files and isinstance(files[0], Live):
            self.model = files[0].value.with_options(**self._options)
        elif files:
            self.model = load_model(*(file.open() for file in files), **self._options)

    def _check(self) -> None:
        inputs, roles = self.inputs, self.given_roles
        is_column = not inputs.model and self.predictions is not None
        if self.rows is None or not (self.model or is_column):
            return
        test = self._test_table()
        options = self._options if is_column else {}
        self._study(test, roles, options)
        # The role is for this check alone: a network that is trained later gets the column.
        if self.label and self.label == inputs.not_label and roles.get(self.label) is not Role.LABEL:
            self._study(test, roles | {self.label: Role.IGNORED}, options)
        self.findings = self.check.findings if self.check else ()

    def _test_table(self) -> pd.DataFrame | None:
        if isinstance(test := self.inputs.test, Live):
            return test.value
        return test and read_test_table(test.open(), self.inputs.test_sheet, self.inputs.reading)

    def _study(self, test: pd.DataFrame | None, roles: dict[str, Role], options: dict[str, Any]) -> None:
        # A model that was fitted to an array must go on getting one.
        rows = table.value if isinstance(table := self.inputs.table, Live) else self.rows
        self.study = None
        try:
            self.study = Study(
                rows, self.model, test=test, roles=roles, hold_out_by=self.hold_out_by, **options
            )
            self.check = self.study.check
        except CheckError as error:
            self.check = error.check


def _sheets(file: File) -> list[str]:
    return [] if isinstance(file, Live) else sheets_in(file.content)


_shared: WeakValueDictionary[str, Intake] = WeakValueDictionary()
_sharing = Lock()


def take_in(inputs: Inputs, earlier: Intake | None = None) -> Intake:
    """A class that opens one demo shares one worker process, for as long as anybody has it open."""
    if earlier and earlier.study and earlier.inputs == inputs:
        return earlier
    if inputs.shared_as is None:
        return Intake.of(inputs, earlier)
    with _sharing:
        intake = _shared.get(inputs.shared_as) or Intake.of(inputs)
        if intake.study:
            _shared[inputs.shared_as] = intake
        return intake
