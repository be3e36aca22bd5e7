"""Counts and lists as they stand in a sentence."""

from collections.abc import Iterable, Sequence
from typing import Any


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def joined(items: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def listed(names: Iterable[Any], most: int = 6) -> str:
    """Quoted names: "a", "b" and 7 more."""
    quoted = [f'"{name}"' for name in names]
    if len(quoted) > most:
        quoted = [*quoted[: most - 1], f"{len(quoted) - most + 1:,} more"]
    return joined(quoted, "and")
