"""Each real row's nearest neighbours, in whole numbers so that no thread count or BLAS can change them."""

import numpy as np
import pandas as pd
from numba import njit

_MOST_CANDIDATES = 2048
_STEPS_PER_DEVIATION = 8
_MISMATCH = 2 * _STEPS_PER_DEVIATION**2
_BATCH = 256
_FEWEST_NEIGHBOURS = 15


class Neighbours:
    """Found on demand, among a sample of the rows: they only give a direction, so need not be exact."""

    def __init__(
        self, values: np.ndarray, is_flag: np.ndarray, most: int, n_classes: int, rng: np.random.Generator
    ) -> None:
        self._is_flag = is_flag
        self._points = _as_points(values, is_flag)
        # Copies of a row give no direction.
        distinct = np.unique(
            pd.util.hash_pandas_object(pd.DataFrame(values), index=False), return_index=True
        )[1]
        self._candidates = rng.permutation(distinct)[:_MOST_CANDIDATES]
        self._candidate_points = np.ascontiguousarray(self._points[self._candidates].T)
        # Among fewer candidates, fewer neighbours cover the same ground.
        count = max(_FEWEST_NEIGHBOURS, most * len(self._candidates) // len(distinct))
        # A neighbourhood wider than half a class would blur the classes into each other.
        count = min(count, max(len(distinct) // (2 * max(n_classes, 2)), 8), len(distinct))
        self._nearest = np.full((len(values), count), -1, np.int32)

    def of(self, rows: np.ndarray) -> np.ndarray:
        """A table with one line of neighbours for each real row, filled in for `rows` at least."""
        wanted = np.unique(rows[self._nearest[rows, 0] < 0])
        count = self._nearest.shape[1]
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            keys = distance_keys(self._points[batch], self._candidate_points, self._is_flag)
            keys.partition(count - 1)
            self._nearest[batch] = self._candidates[np.sort(keys[:, :count]) % _MOST_CANDIDATES]
        return self._nearest


def _as_points(values: np.ndarray, is_flag: np.ndarray) -> np.ndarray:
    points = np.empty(values.shape, np.int16)
    for index, column in enumerate(values.T):
        if is_flag[index]:
            points[:, index] = np.unique(column, return_inverse=True)[1]
        else:
            unit = column / (np.nanmax(np.abs(column)) or 1.0)  # squares of huge numbers overflow
            deviations = np.nan_to_num((unit - np.nanmean(unit)) / (np.nanstd(unit) or 1.0))
            points[:, index] = (deviations.clip(-4, 4) * _STEPS_PER_DEVIATION).round()
    return points


@njit(nogil=True, cache=True)
def distance_keys(points: np.ndarray, candidates: np.ndarray, is_flag: np.ndarray) -> np.ndarray:
    """Squared distances with the candidate's number in their low bits, so that ties sort one way."""
    n_columns, n_candidates = candidates.shape
    keys = np.zeros((len(points), n_candidates), np.int32)
    for row in range(len(points)):
        line = keys[row]
        for column in range(n_columns):
            own, theirs = points[row, column], candidates[column]
            if is_flag[column]:
                for other in range(n_candidates):
                    line[other] += np.int32(_MISMATCH if theirs[other] != own else 0)
            else:
                for other in range(n_candidates):
                    gap = np.int16(theirs[other] - own)
                    line[other] += np.int16(gap * gap)
        for other in range(n_candidates):
            line[other] = min(line[other], 2**20 - 1) * _MOST_CANDIDATES + other
    return keys
