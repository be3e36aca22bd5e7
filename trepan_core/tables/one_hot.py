"""Finds the columns that together spell one category, so that synthetic rows keep them consistent."""

import numpy as np

from trepan_core.tables.coding import Coding


def column_groups(coding: Coding, values: np.ndarray) -> list[list[int]]:
    """Every column, in the groups that are sampled together: a one-hot group, or else a column alone."""
    flags = [
        index
        for index, column in enumerate(coding.columns)
        if column.levels is not None
        and not column.column.has_missing
        and len(column.levels) == 2
        and all(isinstance(category, int) for category in column.column.categories)
    ]
    hot = (values[:, flags] == values[:, flags].max(axis=0)).astype(np.float32)
    groups = [[flags[place] for place in group] for group in _exclusive_groups(hot.T @ hot, len(values))]
    grouped = {index for group in groups for index in group}
    return sorted(groups + [[index] for index in range(values.shape[1]) if index not in grouped])


def _exclusive_groups(together: np.ndarray, n_rows: int) -> list[list[int]]:
    """`together[a, b]` counts the rows in which both flags are set."""
    free = np.ones(len(together), bool)
    groups = []
    for first in range(len(together)):
        group, fits = [], free & (np.arange(len(free)) >= first)
        while free[first] and fits.any():
            group.append(int(fits.argmax()))
            fits &= together[group[-1]] == 0
        if together[group, group].sum() == n_rows:
            groups.append(group)
            free[group] = False

    # An encoding that drops its first category leaves neighbours of which at most one is set.
    runs: list[list[int]] = []
    for flag in np.flatnonzero(free).tolist():
        if runs and runs[-1][-1] == flag - 1 and not together[flag, runs[-1]].any():
            runs[-1].append(flag)
        else:
            runs.append([flag])
    return groups + runs
