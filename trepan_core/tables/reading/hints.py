"""The reading options as the user gave them, checked and in one form."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass

from trepan_core.errors import TableError
from trepan_core.options import Option
from trepan_core.tables.reading.options import HEADER

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}
NO_HEADER = 0

Listing = str | float | Iterable[str | float] | None


@dataclass(frozen=True)
class Hints:
    """None leaves the matter to the file."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = ()
    text: tuple[str, ...] = ()


def character(option: Option, given: str | None, characters: dict[str, str]) -> str | None:
    """The character that the user named, or typed as it is."""
    if not given:
        return None
    if given not in (*characters, *characters.values()):
        raise TableError(f'"{given}" is no choice for {option}. Choose from {", ".join(option.choices)}.')
    return characters.get(given, given)


def header_row(given: int | str | None) -> int | None:
    typed = "" if given is None else str(given).strip().lower()
    if not typed:
        return None
    if typed == "none":
        return NO_HEADER
    # To pandas, header=0 is the first row, so 0 must not quietly mean anything else.
    if not typed.isdecimal() or int(typed) < 1:
        raise TableError(f'"{given}" is no choice for {HEADER}. Give a row, counting from 1, or "none".')
    return int(typed)


def items_of(given: Listing) -> tuple[str, ...]:
    """The items of a list, or of text with commas between them and quotes around any that hold one."""
    if given is None:
        return ()
    if isinstance(given, str):
        given = [item for row in csv.reader(given.splitlines(), skipinitialspace=True) for item in row]
    items = given if isinstance(given, Iterable) else [given]
    return tuple(filter(None, (str(item).strip() for item in items)))
