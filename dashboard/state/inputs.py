"""The files that a visitor gave, and what they said about them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import Any, Self

from trepan_core.errors import TrepanError
from trepan_core.files import read_file
from trepan_core.models.options import ModelOptions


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

    def open(self) -> BytesIO:
        stream = BytesIO(self.content)
        stream.name = self.name
        return stream


@dataclass(frozen=True)
class Inputs:
    table: File | None = None
    model: tuple[File, ...] = ()
    test: File | None = None
    reading: Mapping[str, str] = field(default_factory=dict)
    """Keywords of `read_table`."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """Only those that the visitor set."""
    options: ModelOptions = field(default_factory=ModelOptions)
    is_ours: bool = False
    """Whether we trained the model on this table, and so know that it never saw the held-out rows."""
    about_model: str = ""
    shared_as: str | None = None
    """The title of files that every visitor may have: a demo, or those from the command line."""

    def changed(self, **changes: Any) -> Self:
        return replace(self, shared_as=None, **changes)

    def with_table(self, table: File) -> "Inputs":
        """What was said about the last table goes with it, and so does a network that we trained on it."""
        options = replace(self.options, predictions=None)
        return Inputs(table) if self.is_ours else Inputs(table, self.model, options=options)

    def with_model(self, *files: File) -> Self:
        """Trust starts afresh, so that it never passes from one file to another. So do accepted guesses."""
        kept = {
            name: self.options.stated(name)
            for name in ("codes", "gaps", "formulas")
            if self.options.stated(name)
        }
        options = ModelOptions(predictions=self.options.predictions, order=self.options.order, **kept)  # type: ignore[arg-type]
        is_same = not self.is_ours and bool(set(files) & set(self.model))
        fresh = ModelOptions(predictions=None if self.model else self.options.predictions)
        return self.changed(model=files, options=options if is_same else fresh, is_ours=False, about_model="")

    def with_parts(self, *files: File) -> Self:
        """They join the model's other files, unless one of them is plainly another model."""
        from trepan_core.models.formats import is_whole_model  # numpy is slow to import

        def has_model(some: Iterable[File]) -> bool:
            return any(is_whole_model(file.name, file.content) for file in some)

        kept = (
            ()
            if self.is_ours or self.shared_as or (has_model(files) and has_model(self.model))
            else self.model
        )
        return self.with_model(*{file.name: file for file in (*kept, *files)}.values())

    def with_options(self, **options: Any) -> Self:
        # Leaving rows out moves the held-out ones, which a network of ours may then have seen.
        is_ours = self.is_ours and options.get("gaps") != "drop"
        return self.changed(options=replace(self.options, **options), is_ours=is_ours)

    def with_role(self, column: str, role: str) -> Self:
        """A new label takes the place of the old one."""
        others = {name: old for name, old in self.roles.items() if not old == role == "label"}
        return self.changed(roles=others | {column: role})

    @property
    def title(self) -> str:
        return self.shared_as or " and ".join(file.name for file in (self.table, *self.model[:1]) if file)
