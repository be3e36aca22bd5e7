"""Problems with the user's input. Each message names the thing, the cause and the way out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any


class TrepanError(ValueError):
    """A problem that the user can put right."""


class TableError(TrepanError):
    """A table cannot be read or used."""


class ModelError(TrepanError):
    """A model cannot be loaded, does not fit the table, or fails to answer."""


class SettingsError(TrepanError):
    """A setting is out of range."""


class SavedFileError(TrepanError):
    """A saved tree is damaged, or comes from a newer version."""


class TrepanWarning(UserWarning):
    """Something that qualifies a result."""


@dataclass(frozen=True)
class Fix:
    """A way out: the text of a button, and the options that it sets."""

    label: str
    options: Mapping[str, Any]

    @property
    def keywords(self) -> str:
        """As typed in Python: `one_hot=True, inputs='standardised'`."""
        return ", ".join(f"{name}={value!r}" for name, value in self.options.items())


class FixableError(ModelError):
    """A problem that an option solves. `problem` names no flag or keyword, so any interface can show it."""

    def __init__(self, problem: str, fixes: Iterable[Fix]) -> None:
        self.problem, self.fixes = problem, tuple(fixes)
        super().__init__(problem, self.fixes)

    def __str__(self) -> str:
        return (
            f"{self.problem} Pass {' or '.join(fix.keywords for fix in self.fixes)}."
            if self.fixes
            else self.problem
        )
