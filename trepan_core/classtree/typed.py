"""Split points and a class order, as a person types them."""

import csv
import re
from collections.abc import Sequence
from io import StringIO
from typing import Any

from trepan_core.errors import TrepanError


def read_points(text: str) -> list[Any]:
    """Whatever is not a number stays text, for the tree to name in its refusal."""
    entries = re.findall(r"[^\s,;\[\]()]+", text)
    return [int(entry) if re.fullmatch(r"[-+]?\d{1,18}", entry) else entry for entry in entries]


def read_order(text: str, names: Sequence[str]) -> list[str] | None:
    """Names between commas, in double quotes if they hold one. Blank text leaves the order alone."""
    try:
        lines = list(csv.reader(StringIO(text.strip(), newline=""), skipinitialspace=True))
    except csv.Error as error:
        raise TrepanError(f"The class order cannot be read ({error}). Give names between commas.") from None
    entries = [entry if entry in names else entry.strip() for line in lines for entry in line]
    return [entry for entry in entries if entry or entry in names] or None


def write_list(entries: Sequence[Any]) -> str:
    """The text that these read back."""
    return ", ".join(_quoted(str(entry)) for entry in entries)


def _quoted(name: str) -> str:
    is_plain = name and name == name.strip() and not re.search(r'[,"\r\n]', name)
    return name if is_plain else '"{}"'.format(name.replace('"', '""'))
