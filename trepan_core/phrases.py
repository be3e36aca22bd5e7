"""Counts, lists, numbers and names as they stand in a sentence."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

# These would end a line, reverse the text around them, or make an XML or UTF-8 file invalid.
_BREAKS = re.compile(r"\r\n|[\t-\r\x85\u2028\u2029]")
_NUMBER = re.compile(r"((?:^-)?\d+(?:\.\d+)?)")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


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


def reading_order(names: Sequence[str]) -> list[int]:
    """The positions in which to list names. Sorted as text they would run 1, 10, 2; any other order stays."""

    def by_number(at: int) -> list[str | float]:
        parts = _NUMBER.split(names[at])
        return [float(part) if place % 2 else part for place, part in enumerate(parts)]

    positions = list(range(len(names)))
    return sorted(positions, key=by_number) if list(names) == sorted(names) else positions


def in_reading_order(values: Sequence[Any]) -> list[Any]:
    return [values[at] for at in reading_order([value_words(value) for value in values])]


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", _BREAKS.sub(" ", text))


def number_words(number: float, separated_from: int = 10_000) -> str:
    """The shortest text that reads back as exactly this number."""
    if number == 0:
        return "0"
    if not 1e-6 <= abs(number) < 1e15:
        return repr(float(number))
    # Separators start at five digits, so that a year stays a year.
    return format(Decimal(repr(float(number))).normalize(), ",f" if abs(number) >= separated_from else "f")


def amount_words(amount: float) -> str:
    """A tree's answer, which unlike a threshold is seldom a year."""
    return number_words(amount, separated_from=1_000)


def with_unit(number: str, unit: str | None) -> str:
    """As in "$30,000", "12%" and "54 years"."""
    if not unit:
        return number
    if unicodedata.category(unit[-1]) == "Sc":
        return f"{'-' * number.startswith('-')}{one_line(unit)}{number.removeprefix('-')}"
    return f"{number}{' ' * (unit[0] not in '%‰°')}{one_line(unit)}"


def percent(share: float) -> str:
    """A whole percentage that never passes off "nearly" as "all" or "none"."""
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def value_words(value: object) -> str:
    """A class or a category, as the table spells it."""
    return one_line(str(value).removesuffix(".0") if isinstance(value, float) else str(value))
