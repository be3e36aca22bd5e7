"""What the model check reports."""

from dataclasses import dataclass
from typing import Literal, Self

from trepan_core.errors import Fix, FixableError, ModelError


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "stop"]
    message: str
    fixes: tuple[Fix, ...] = ()
    brief: str | None = None
    """The message without the guess itself, for a page that shows the recipe."""

    @classmethod
    def of(cls, error: ModelError) -> Self:
        if isinstance(error, FixableError):
            return cls("stop", error.problem, error.fixes)
        return cls("stop", str(error))
