"""The files that a visitor gave, and what they said about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from trepan_core.errors import TrepanError
from trepan_core.limits import MAX_FILE_BYTES
from trepan_core.model_options import ModelOptions

if TYPE_CHECKING:
    from trepan_core.tables.roles import Role


@dataclass(frozen=True)
class File:
    name: str
    content: bytes = field(repr=False)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                # One byte past the limit is enough for the engine to refuse it.
                return cls(path.name, file.read(MAX_FILE_BYTES + 1))
        except OSError as error:
            raise TrepanError(f"Cannot read {path}: {error.strerror}. Check the path.") from None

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
    roles: Mapping[str, "Role"] = field(default_factory=dict)
    """Only those that the visitor set."""
    options: ModelOptions = field(default_factory=ModelOptions)
    is_ours: bool = False
    """Whether we trained the model on this table, and so know that it never saw the held-out rows."""
    demo: str | None = None
    """The title of the demo that these files are."""

    def with_table(self, table: File) -> "Inputs":
        """What was said about the last table goes with it, and so does a network that we trained on it."""
        return Inputs(table) if self.is_ours else Inputs(table, self.model, options=self.options)

    def with_model(self, *files: File, is_ours: bool = False) -> Self:
        """The options start afresh, so that trust in one file never passes to another."""
        return replace(self, model=files, options=ModelOptions(), is_ours=is_ours, demo=None)

    def with_options(self, **options: Any) -> Self:
        return replace(self, options=replace(self.options, **options))

    @property
    def title(self) -> str:
        return self.demo or " and ".join(file.name for file in (self.table, *self.model[:1]) if file)
