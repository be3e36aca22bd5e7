"""Measures and wraps text without a font file, so that a tree has the same shape on every machine."""

import re
import unicodedata
from functools import cache

# These three share their letter widths, and nearly every system has one of them.
FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"
FONT_SIZE = 12

_EMS = {
    0.23: "'ijl",
    0.28: " !,./:;I[\\]ft|",
    0.34: '"()-`r{}',
    0.50: "*^Jcksvxyz",
    0.56: "#$0123456789?L_abdeghnopqu≤",
    0.61: "+<=>~FTZ",
    0.67: "&ABEKPSVXY",
    0.73: "CDHNRUw",
    0.84: "GMOQm",
    0.89: "%",
    1.02: "@W…",
}
_EMS_OF = {letter: ems for ems, letters in _EMS.items() for letter in letters}
_BOLD = 1.1
# A comparison stays with its number; a name such as blood_pressure may break after its underscore.
_PIECE = re.compile(r"[≤>] \S+ ?|[^ _]+[ _]?|[ _]")


@cache
def _ems(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.25 if unicodedata.category(letter) == "So" else 1
    return _EMS_OF.get(unicodedata.normalize("NFD", letter)[0], 0.8 if letter.isupper() else 0.65)


def text_width(text: str, bold: bool = False) -> float:
    return sum(map(_ems, text)) * FONT_SIZE * (_BOLD if bold else 1)


def wrap(text: str, width: float, max_lines: int = 4, bold: bool = False) -> list[str]:
    """Text that is too long loses its middle, since a condition ends with the number that matters."""
    width /= _BOLD if bold else 1
    lines, room = [""], width
    for piece in _PIECE.findall(text):
        for part in [piece] if text_width(piece) <= width else piece:
            if text_width(part.rstrip()) > room:
                lines.append("")
                room = width
            lines[-1] += part
            room -= text_width(part)
    if len(lines) > max_lines:
        lines[max_lines - 2 : -1] = [lines[max_lines - 2][:-2] + "…"]
    return [line.strip() for line in lines]
