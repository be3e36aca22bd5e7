"""Choices of rows that no seed moves: those set aside to judge a tree, and samples of a large table."""

from typing import Any, TypeVar

import numpy as np

Table = TypeVar("Table", bound=Any)


def set_aside(n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions of the three quarters to grow from, and of the quarter held out.

    No setting moves them, so runs can be compared, and a network trained here never sees the held-out rows.
    """
    # The legacy generator is the one whose stream numpy promises never to change.
    order = np.random.RandomState(0).permutation(n_rows)
    return np.sort(order[n_rows // 4 :]), np.sort(order[: n_rows // 4])


def sample_positions(n_rows: int, most: int) -> np.ndarray:
    """In order. They are drawn at random, as evenly spaced rows could fall in step with a pattern."""
    return np.sort(np.random.default_rng(0).choice(n_rows, min(n_rows, most), replace=False))


def sample_of(rows: Table, most: int) -> Table:
    return rows if len(rows) <= most else rows.take(sample_positions(len(rows), most), axis=0)
