"""How pandas would have seen a column where we read it otherwise. A model may have been trained on that."""

from collections.abc import Collection
from typing import Any

import numpy as np

from trepan_core.tables.reading.text_column import GAP_MARKS, GAPS, TextColumn, matching
from trepan_core.tables.schema import Spellings

MOST_VALUES = 2_000
ZERO_LED = r"^0\d+$"


def written_forms(words: TextColumn, values: Any, missing: Collection[str]) -> Spellings:
    """Pairs of a value, or None for missing, and the cell as it is written."""
    if values.dtype == "str":
        return _gap_form(words, missing) + _untidy_forms(words, missing)
    return _zero_led_forms(words, values) if values.dtype.kind in "if" else ()


def _gap_form(words: TextColumn, missing: Collection[str]) -> Spellings:
    gaps = np.flatnonzero(words.among([*GAPS, *missing]))
    if len(gaps) != 1 or words.distinct[gaps[0]].as_py() not in set(GAP_MARKS) - set(missing):
        return ()
    return ((None, words.written[gaps[0]].as_py()),)


def _untidy_forms(words: TextColumn, missing: Collection[str]) -> Spellings:
    if words.distinct.equals(words.written):
        return ()
    if (known := ~words.among([*GAPS, *missing])).sum() > MOST_VALUES:
        return ()
    pairs = _one_each(words.distinct.filter(known).to_pylist(), words.written.filter(known).to_pylist())
    return tuple((value, cell) for value, cell in pairs if value != cell)


def _zero_led_forms(words: TextColumn, values: np.ndarray) -> Spellings:
    """Every value has a pair, as even 80331 is "80331" to one who read the column as text."""
    if len(words.distinct) > 2 * MOST_VALUES or not matching(words.distinct, ZERO_LED).any():
        return ()
    numbers = np.zeros(len(words.distinct), values.dtype)
    numbers[words.codes] = values
    known = ~np.isnan(numbers)
    if known.sum() > MOST_VALUES or not matching(words.distinct, r"^\d+$")[known].all():
        return ()
    return _one_each([*map(int, numbers[known])], words.written.filter(known).to_pylist())


def _one_each(values: list[Any], cells: list[str]) -> Spellings:
    """Nothing if some value has two forms: its rows could not be told apart again."""
    return tuple(zip(values, cells, strict=True)) if len(set(values)) == len(values) else ()
