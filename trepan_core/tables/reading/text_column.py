"""A column of text, held as its distinct words so that each is tidied and examined only once."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# To pandas these are text, and so they are to us in a column of text that has other gaps too.
GAP_MARKS = ("?", "\\N")
GAPS = ("", "NaN", "nan", "<NA>", "#N/A", *GAP_MARKS)
# These mean missing only among numbers: "NA" is also Namibia, and "None" a kind of garage.
GAP_WORDS = ("NA", "N/A", "n/a", "None", "NULL", "null")
NUMBER_GAPS = (*GAPS, *GAP_WORDS, "na", "n.a.", "NAN", "none", "Null", ".")

PADDING = " \t\r\n\0\u200b\ufeff"


@dataclass(frozen=True)
class TextColumn:
    name: str
    distinct: pa.Array
    written: pa.Array
    """The same words before they were tidied."""
    codes: np.ndarray
    """For each cell, the position of its word in `distinct`."""
    row_numbers: np.ndarray
    """For each cell, its row as the user would look it up."""

    @classmethod
    def of(cls, name: str, cells: pa.Array | pa.ChunkedArray, row_numbers: np.ndarray) -> "TextColumn":
        encoded = pc.dictionary_encode(cells.fill_null("") if cells.null_count else cells)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        return cls(
            name, tidy(encoded.dictionary), encoded.dictionary, encoded.indices.to_numpy(), row_numbers
        )

    def among(self, words: Iterable[str]) -> np.ndarray:
        return as_mask(pc.is_in(self.distinct, pa.array(words, self.distinct.type)))

    def count(self, chosen: np.ndarray) -> int:
        """How many cells hold one of the chosen words."""
        return int(np.count_nonzero(chosen[self.codes]))

    def first(self, chosen: np.ndarray) -> tuple[int, str]:
        """The row and the word of the first cell that holds one of the chosen words."""
        position = chosen[self.codes].argmax()
        return int(self.row_numbers[position]), self.distinct[self.codes[position]].as_py()


def tidy(cells: pa.Array) -> pa.Array:
    """Without the differences that a reader cannot see: padding, kinds of space, and ways to store "é"."""
    if not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        cells = pc.replace_substring_regex(cells, r"\p{Zs}", " ")
        # In pyarrow 18, utf8_normalize takes accents apart but does not put them together.
        cells = pa.array([unicodedata.normalize("NFC", cell) for cell in cells.to_pylist()], cells.type)
    return pc.utf8_trim(cells, PADDING)


def matching(cells: pa.Array, pattern: str) -> np.ndarray:
    return as_mask(pc.match_substring_regex(cells, pattern))


def as_mask(flags: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)
