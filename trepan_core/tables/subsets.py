"""Samples of a large table, which no seed moves."""

from typing import Any, TypeVar

import numpy as np

Table = TypeVar("Table", bound=Any)


def sample_positions(n_rows: int, most: int) -> np.ndarray:
    """In order. They are drawn at random, as evenly spaced rows could fall in step with a pattern."""
    return np.sort(np.random.default_rng(0).choice(n_rows, min(n_rows, most), replace=False))


def sample_of(rows: Table, most: int) -> Table:
    return rows if len(rows) <= most else rows.take(sample_positions(len(rows), most), axis=0)
