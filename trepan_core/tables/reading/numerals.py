"""Numbers as people write them: 1,234.5 and 1.234,5, (12) and 12-, $5 and 5 kg."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trepan_core.errors import TableError
from trepan_core.phrases import quoted
from trepan_core.tables.reading.options import DECIMAL
from trepan_core.tables.reading.text_column import NUMBER_GAPS, TextColumn, matching

OTHER_MARK = {".": ",", ",": "."}
# Up to this many whole numbers could as well be codes: 2, 3, 4, "5more".
MAX_CODES = 10


def _number_pattern(mark: str) -> str:
    thousands = "|".join(rf"[1-9]\d{{0,2}}(?:[{gap}]\d{{3}})+" for gap in (OTHER_MARK[mark], " ", "'’"))
    lakhs = rf"[1-9]\d?(?:[{OTHER_MARK[mark]}]\d\d)+[{OTHER_MARK[mark]}]\d{{3}}"
    whole = rf"\d+|{thousands}|{lakhs}" if mark == "." else rf"\d+|{thousands}"
    digits = rf"(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    return rf"^[+-]?(?:{digits}|[Ii]nf|INF|[Ii]nfinity)$"


NUMBER = {mark: _number_pattern(mark) for mark in OTHER_MARK}
CURRENCY = "[$€£¥₹]"
# A unit in letters needs a space before it, or "3rd" and "12B" would be numbers.
WITH_UNIT = re.compile(
    rf"[-+−(]?(?P<before>{CURRENCY} ?)?[-+−]?[.,]?\d[\d.,'’ ]*?(?:[eE][+-]?\d+)?"
    rf"(?P<after> ?(?:{CURRENCY}|%|°[CF]?)| [^\W\d][\w/%]{{0,9}})?[-)]?"
)


class Numerals:
    """The words of one column, seen as numbers. Every mask is over the distinct words."""

    def __init__(self, words: TextColumn, missing: Iterable[str] = ()) -> None:
        self.words = words
        self.gaps = words.among([*NUMBER_GAPS, *missing])

    @cached_property
    def _affixes(self) -> tuple[str, str]:
        found = filter(None, map(WITH_UNIT.fullmatch, self.words.distinct[:50].to_pylist()))
        counts = Counter((match["before"] or "", match["after"] or "") for match in found)
        return counts.most_common(1)[0][0] if counts else ("", "")

    @property
    def unit(self) -> str:
        return "".join(self._affixes).strip()

    @cached_property
    def _bare(self) -> pa.Array:
        """Each word without the column's unit, and with its sign in front."""
        bare = self.words.distinct
        if (full_width := matching(bare, "^[０-９．，－]+$")).any():
            bare = pc.if_else(full_width, pc.utf8_normalize(bare, "NFKC"), bare)
        for affix in filter(None, self._affixes):
            # Among "2 M" and "3 M", a plain "500" is not on the same scale.
            fits = pc.or_(pc.match_substring(bare, affix), pc.equal(bare, "0"))
            bare = pc.if_else(fits, pc.replace_substring(bare, affix, "", max_replacements=1), "")
        if matching(bare, r"^[−(]|-$").any():
            bare = pc.replace_substring_regex(bare, r"^(?:−(.+)|\((.+)\)|(.+)-)$", r"-\1\2\3")
        return bare

    @cached_property
    def valid(self) -> dict[str, np.ndarray]:
        """For each decimal mark, the words that are numbers."""
        return {mark: matching(self._bare, pattern) & ~self.gaps for mark, pattern in NUMBER.items()}

    def values(self, mark: str) -> np.ndarray:
        """Each word's number or NaN; integers if every word is written as one."""
        digits = pc.if_else(self.valid[mark], self._bare, None)
        for filler in (OTHER_MARK[mark], " ", "'", "’", "+"):
            digits = pc.replace_substring(digits, filler, "")
        digits = pc.replace_substring(digits, mark, ".")
        whole = not digits.null_count and matching(digits, r"^-?\d+$").all()
        try:
            return digits.cast(pa.int64() if whole else pa.float64()).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:  # More digits than an integer holds.
            return digits.cast(pa.float64()).to_numpy()

    def strays(self, mark: str) -> np.ndarray:
        return ~self.valid[mark] & ~self.gaps

    def are_numbers(self, mark: str) -> bool:
        """Whether the column is meant to hold numbers, even if a few of its cells do not."""
        valid, strays = self.valid[mark], self.strays(mark)
        if not valid.any():
            return False
        if not strays.any() and not self.unit:
            return True
        n_numbers, n_strays = self.words.count(valid), self.words.count(strays)
        if valid.sum() <= MAX_CODES and not matching(self._bare.filter(valid), rf"[{mark}]\d").any():
            return n_strays == 1 and n_numbers > MAX_CODES and not self.unit
        return n_numbers >= 9 * n_strays or strays.sum() <= min(3, valid.sum() - 1)

    def describe(self, chosen: np.ndarray) -> str:
        row, word = self.words.first(chosen)
        return f"{quoted(word)} in row {row:,} of the column {quoted(self.words.name)}"

    @property
    def could_be_numbers(self) -> bool:
        return 2 * np.sum(self.valid["."] | self.valid[","]) > np.sum(~self.gaps)

    @property
    def two_faced(self) -> np.ndarray:
        """Words such as 1,234 that are different numbers under the two marks."""
        both = self.valid["."] & self.valid[","]
        return both & matching(self._bare, "[.,]") if both.any() else both


def decimal_clues(columns: Iterable[Numerals]) -> dict[str, str]:
    """For each decimal mark, a cell that makes sense only with it, if there is one."""
    clues: dict[str, str] = {}
    for column in columns:
        for mark, other in OTHER_MARK.items():
            telling = column.valid[mark] & ~column.valid[other]
            if mark not in clues and telling.any() and column.could_be_numbers:
                clues[mark] = column.describe(telling)
    return clues


def decimal_mark(columns: list[Numerals], known: Mapping[str, str], usual: str | None) -> str:
    """One mark for the whole file: the one that its cells prove, or else the usual one for its format."""
    clues = decimal_clues(columns) | dict(known)
    if len(clues) == 2:
        raise TableError(
            f"It mixes two ways to write numbers: {clues['.']}, and {clues[',']}. "
            f"Correct the odd cells, or set {DECIMAL} to point or comma."
        )
    if mark := next(iter(clues), usual):
        return mark
    for column in columns:
        if column.could_be_numbers and column.two_faced.any():
            raise TableError(
                f"The mark in {column.describe(column.two_faced)} could stand for decimals or for thousands. "
                f"Set {DECIMAL} to point or comma."
            )
    return "."
