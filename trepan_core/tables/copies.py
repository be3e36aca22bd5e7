"""Which rows are copies of others, and which are equal by chance, as in a table of a few categories."""

import numpy as np
import pandas as pd

from trepan_core.tables.subsets import sample_of

_COMMON_SHARE, _COMMON_TIMES = 0.01, 10
_FEW_VALUES = 12
_BEYOND_CHANCE = 1.5
_MOST_CELLS_COMPARED, _FEWEST_ROWS_COMPARED = 2_000_000, 5_000


def originals(table: pd.DataFrame) -> np.ndarray:
    """For each row, the position of the first row that it is a copy of, or else its own."""
    own, firsts = np.arange(len(table)), _first_equal(table)
    if (firsts == own).all():
        return own
    may_be_copy = ~_are_common(table, firsts)
    if not _repeats_beyond_chance(table[may_be_copy]):
        return own
    return np.where(may_be_copy, firsts, own)


def _first_equal(table: pd.DataFrame) -> np.ndarray:
    """Only rows that are still tied are looked at, so most tables are settled by a few columns."""
    firsts = np.arange(len(table))
    tied, kinds = firsts.copy(), np.zeros(len(table), np.intp)
    for _, cells in table.items():
        kinds = pd.factorize(kinds * len(tied) + _codes(cells.iloc[tied]))[0]
        is_tied = np.bincount(kinds)[kinds] > 1
        if not is_tied.any():
            return firsts
        tied, kinds = tied[is_tied], kinds[is_tied]
    _, first_places, kinds = np.unique(kinds, return_index=True, return_inverse=True)
    firsts[tied] = tied[first_places][kinds]
    return firsts


def _are_common(table: pd.DataFrame, firsts: np.ndarray) -> np.ndarray:
    """New rows would bring these again: the all-zero row of idle customers, or a large cell of categories."""
    counts = np.bincount(firsts)
    numbers = sample_of(table, _FEWEST_ROWS_COMPARED).select_dtypes("number")
    is_coarse = all(cells.nunique() <= _FEW_VALUES for _, cells in numbers.items())
    least = _COMMON_TIMES * (1 if is_coarse else np.median(counts[counts > 0]))
    return counts[firsts] >= max(least, _COMMON_SHARE * len(table))


def _repeats_beyond_chance(table: pd.DataFrame) -> bool:
    """Where chance makes rows equal, it also makes many that differ in just one column. Copying does not."""
    table = sample_of(table, max(_FEWEST_ROWS_COMPARED, _MOST_CELLS_COMPARED // table.shape[1]))
    codes = np.column_stack([_codes(cells) for _, cells in table.items()])
    # A row's key is a sum over its columns, so that any one column can be taken out of it.
    terms = codes * np.random.default_rng(0).integers(2**62, size=table.shape[1])
    keys = terms.sum(axis=1)
    n_equal, by_chance = _n_pairs(keys), 0.0
    for column, term in zip(codes.T, terms.T, strict=True):
        n_near = _n_pairs(keys - term) - n_equal
        if n_near:
            n_alike, n_pairs = _n_pairs(column), len(table) * (len(table) - 1) / 2
            by_chance = max(by_chance, (n_near - np.sqrt(n_near)) * n_alike / (n_pairs - n_alike))
    return bool(n_equal > _BEYOND_CHANCE * by_chance + 3 * np.sqrt(by_chance) or not by_chance)


def _codes(cells: pd.Series) -> np.ndarray:
    return pd.factorize(cells, use_na_sentinel=False)[0]


def _n_pairs(keys: np.ndarray) -> int:
    counts = np.bincount(pd.factorize(keys)[0])
    return int((counts * (counts - 1) // 2).sum())
