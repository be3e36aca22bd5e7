"""The files that a visitor gave, and what they said about them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from secrets import token_bytes
from typing import Any, Self

from trepan_core.errors import TrepanError
from trepan_core.files import read_file
from trepan_core.models.options import ModelOptions

Columns = frozenset[tuple[str, bool]]
"""The name of each, and whether it holds numbers."""


@dataclass(frozen=True)
class File:
    name: str
    content: bytes = field(repr=False)

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(path.name, read_file(path, TrepanError, "Give a smaller file."))

    @classmethod
    def all_at(cls, path: Path) -> list[Self]:
        """One file, or those of a model's folder."""
        if not path.is_dir():
            return [cls.read(path)]
        from trepan_core.models.loading import files_of  # pandas is slow to import

        return [cls(*file) for file in files_of(path)]

    @cached_property
    def digest(self) -> str:
        return sha256(self.content).hexdigest()

    def open(self) -> BytesIO:
        stream = BytesIO(self.content)
        stream.name = self.name
        return stream


@dataclass(frozen=True)
class Live(File):
    """A table or a model that a notebook holds. Its content is only a token that tells it from any other."""

    value: Any = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, name: str, value: Any) -> Self:
        return cls(name, token_bytes(), value)


@dataclass(frozen=True)
class Training:
    """How a network of ours was trained."""

    split: tuple[object, ...]
    """`Inputs.split` at the time."""
    outcome: str = ""
    """A demo's has none."""


@dataclass(frozen=True)
class Inputs:
    table: File | None = None
    model: tuple[File, ...] = ()
    test: File | None = None
    test_sheet: str | None = None
    hold_out_by: str | None = None
    reading: Mapping[str, str] = field(default_factory=dict)
    """Keywords of `read_table`."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """Only those that the visitor set. Any for a column that the table lacks wait until it has it again."""
    not_label: str | None = None
    """A column that the visitor cleared as the label, so that the check must not take it for one again."""
    options: ModelOptions = field(default_factory=ModelOptions)
    training: Training | None = None
    """None for an uploaded model."""
    former_columns: Columns = frozenset()
    """Until a new table has been read: the columns of the last one, for which all this was said."""
    shared_as: str | None = None
    """The title of files that every visitor may have: a demo, or those from the command line."""

    def changed(self, **changes: Any) -> Self:
        new = replace(self, **changes)
        return self if new == self else replace(new, shared_as=None)

    def with_table(self, table: File, former_columns: Columns = frozenset()) -> "Inputs":
        """A demo makes way. All else stays until the table has been read, and shows what no longer fits."""
        if table == self.table:
            return self
        if self.training and not self.training.outcome:
            return Inputs(table)
        return self.changed(table=table, former_columns=self.former_columns or former_columns)

    def with_table_of(self, other: "Inputs") -> Self:
        """With all that was said about that table."""
        names = "table", "test", "test_sheet", "hold_out_by", "reading", "roles", "not_label"
        return self.changed(**{name: getattr(other, name) for name in names}, former_columns=frozenset())

    def with_model(self, *files: File) -> Self:
        """Trust starts afresh, so that it never passes from one file to another. So do accepted guesses."""
        if set(files) == set(self.model):
            return self
        kept = {
            name: self.options.stated(name)
            for name in ("codes", "gaps", "formulas")
            if self.options.stated(name)
        }
        options = ModelOptions(predictions=self.options.predictions, order=self.options.order, **kept)  # type: ignore[arg-type]
        is_same = bool(set(files) & set(self.model))
        fresh = ModelOptions(predictions=None if self.model else self.options.predictions)
        return self.changed(model=files, options=options if is_same else fresh, training=None)

    def with_parts(self, *files: File) -> Self:
        """They join the model's other files, unless one of them is plainly another model."""
        from trepan_core.models.formats import is_whole_model  # numpy is slow to import

        def has_model(some: Iterable[File]) -> bool:
            return any(is_whole_model(file.name, file.content) for file in some)

        if set(files) <= set(self.model):
            return self
        is_live = any(isinstance(file, Live) for file in self.model)
        is_other = is_live or self.training or self.shared_as or (has_model(files) and has_model(self.model))
        kept = () if is_other else self.model
        return self.with_model(*{file.name: file for file in (*kept, *files)}.values())

    def with_network(self, file: File, outcome: str) -> Self:
        """One that we have just trained on this table."""
        inputs = self.changed(model=(file,), options=ModelOptions())
        return inputs.changed(training=Training(inputs.split, outcome))

    def with_options(self, **options: Any) -> Self:
        return self.changed(options=replace(self.options, **options))

    def with_reading(self, name: str, value: str | None) -> Self:
        return self.changed(reading={key: one for key, one in {**self.reading, name: value}.items() if one})

    def with_role(self, column: str, role: str) -> Self:
        """A new label takes the place of the old one."""
        others = {name: old for name, old in self.roles.items() if not old == role == "label"}
        return self.changed(roles=others | {column: role})

    def without_label(self, column: str) -> Self:
        """The column is an ordinary one again."""
        roles = {name: role for name, role in self.roles.items() if role != "label"}
        return self.changed(roles=roles, not_label=column)

    @property
    def split(self) -> tuple[object, ...]:
        """All that decides which rows are held out."""
        return self.table and self.table.digest, self.reading, self.hold_out_by, self.options.gaps == "drop"

    @property
    def is_held_out_unseen(self) -> bool:
        """Whether we trained the model, and the held-out rows are still those that it was kept from."""
        return self.training is not None and self.training.split == self.split and self.test is None

    @property
    def files(self) -> set[File]:
        return {file for file in (self.table, self.test, *self.model) if file}

    @property
    def title(self) -> str:
        return self.shared_as or " and ".join(file.name for file in (self.table, *self.model[:1]) if file)
