"""Counts and lists as they stand in a sentence."""

from collections.abc import Iterable, Sequence
from typing import Any


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def joined(items: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def quoted(value: Any, length: int = 60) -> str:
    """A name or a cell, short enough for a message and with no control codes for the terminal."""
    text = str(value)
    cut = text if len(text) <= length else f"{text[:length]}…"
    return '"' + "".join(char if char.isprintable() else repr(char)[1:-1] for char in cut) + '"'


def listed(names: Iterable[Any], most: int = 6) -> str:
    """Quoted names: "a", "b" and 7 more."""
    names = list(names)
    n_shown = len(names) if len(names) <= most else most - 1
    rest = [f"{len(names) - n_shown:,} more"] if n_shown < len(names) else []
    return joined([*map(quoted, names[:n_shown]), *rest], "and")
