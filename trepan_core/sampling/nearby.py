"""The refined method's sampler: rows near the real ones, so no node is spent on rows that never occur."""

from typing import NamedTuple

import numpy as np
from numba import njit

from trepan_core.binning.masks import Region
from trepan_core.sampling.evidence import Evidence
from trepan_core.sampling.neighbours import Neighbours

# By the kind of target. A number says more than a class, and varies even among near neighbours.
_POOL = {"classes": 42, "numbers": 30}
"""The root starts with this many times MIN_EXAMPLES_PER_NODE."""
_NEIGHBOURS = {"classes": 50, "numbers": 15}
_REAL_WEIGHT = {"classes": 5, "numbers": 10}
_MOST_POOL_ROWS = 400_000
_MOST_POOL_CELLS = 12_000_000
_SPREAD = 2.4
_NARROWING = 0.2
"""As in a kernel density, steps shorten with the number of rows to this power."""
_SWAP = 0.35
_PAIRS = 3
_POINT_MASS = 0.2
_TOP_UP_TRIES = 6
_SPARE = 2
"""Times the floor, which a top-up draws beyond its need. The nodes below then seldom call the model again."""
_DICE = 2**16
_RARE = 0.25
"""Each class gets at least this much of an equal share of the pool."""


class Domains(NamedTuple):
    """What keeps each column of a synthetic row plausible."""

    leader: np.ndarray
    """The first column of its group, whose dice it shares."""
    is_flag: np.ndarray
    """Whether it is only ever copied from a real row, as categories are."""
    point_mass: np.ndarray
    low: np.ndarray
    high: np.ndarray
    per_unit: np.ndarray
    """Recorded steps in one unit; 0 for full precision."""


class NearbySampler:
    def __init__(self, evidence: Evidence, rng: np.random.Generator) -> None:
        self._evidence = evidence
        self._rng = rng
        self._real_weight = _REAL_WEIGHT[evidence.target.kind]
        self._domains = _domains(evidence)
        self._neighbours: Neighbours | None = None
        self._origins = np.arange(evidence.n_real)
        """For each row of the evidence, the real row that it was drawn near."""

    def top_up(self, region: Region, rows: np.ndarray, floor: int) -> np.ndarray:
        """The region's rows, topped up to `floor` with synthetic ones."""
        evidence, lacking = self._evidence, floor - len(rows)
        if lacking <= 0:
            return rows
        lacking += _SPARE * floor
        found, starts = [], []
        for attempt in range(_TOP_UP_TRIES):
            # Moving a short way from the region's own rows stays inside it often enough, however deep it is.
            start = self._pick(rows, evidence.weights[rows], 2 * lacking + 16)
            values = self._move(start, 0.7 ** (attempt + 1))
            binned, inside = evidence.bins.of(values), np.arange(len(values))
            for test in region:
                inside = inside[test.passes(binned, inside)]
            inside = self._rng.permutation(inside)[:lacking]
            found.append(values[inside])
            starts.append(start[inside])
            lacking -= len(inside)
            if not lacking:
                break
        # New rows share the synthetic rows' weight, so that the real rows keep their say in every node.
        real, synthetic = rows[rows < evidence.n_real], rows[rows >= evidence.n_real]
        values, start = np.concatenate(found), np.concatenate(starts)
        if len(synthetic):
            return np.append(real, self._add(values, start, synthetic))
        return self._add(values, start, real, np.full(len(values), 1 / self._real_weight))

    def draw(self, count: int) -> np.ndarray:
        """Rows from anywhere near the data, which do not join the evidence."""
        real = np.arange(self._evidence.n_real)
        return self._move(self._pick(real, np.ones(len(real)), count), 1.0)

    def draw_pool(self, floor: int) -> None:
        """Fill the root with so many rows that most nodes will need no more."""
        evidence, real = self._evidence, self._evidence.everywhere
        most = min(_MOST_POOL_ROWS, _MOST_POOL_CELLS // evidence.values.shape[1])
        count = max(floor, min(_POOL[evidence.target.kind] * floor, most)) - len(real)
        if count <= 0:
            return
        # Rare answers get more rows than their share, each of less weight.
        labels = evidence.target.labels(evidence.answers)
        shares = np.bincount(labels) / len(real)
        boost = np.maximum(1, _RARE / np.count_nonzero(shares) / shares[labels])
        start = self._pick(real, boost, count)
        self._add(self._move(start, 1.0), start, real, boost.mean() / boost[start] / self._real_weight)

    def _add(
        self, values: np.ndarray, start: np.ndarray, beside: np.ndarray, weights: np.ndarray | None = None
    ) -> np.ndarray:
        self._origins = np.concatenate([self._origins, self._origins[start]])
        return self._evidence.add(values, beside, weights)

    def _pick(self, rows: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
        """Systematic sampling: each row comes as nearly its due number of times as can be."""
        cumulative = weights.cumsum()
        marks = (np.arange(count) + self._rng.random()) / count * cumulative[-1]
        return rows[np.searchsorted(cumulative[:-1], marks)]

    def _move(self, start: np.ndarray, distance: float) -> np.ndarray:
        evidence, rng = self._evidence, self._rng
        if self._neighbours is None:
            real, most = evidence.values[: evidence.n_real], _NEIGHBOURS[evidence.target.kind]
            self._neighbours = Neighbours(real, self._domains.is_flag, most, len(evidence.target.legend), rng)
        origins = self._origins[start]
        nearest = self._neighbours.of(origins)
        pairs = nearest[origins[:, None], rng.integers(nearest.shape[1], size=(len(start), 2 * _PAIRS))]
        dice = rng.integers(_DICE, size=(len(start), evidence.values.shape[1]), dtype=np.uint16)
        scale = distance * _SPREAD * evidence.n_real**-_NARROWING / np.sqrt(_PAIRS)
        values = move_rows(
            evidence.values,
            start,
            origins,
            nearest,
            pairs,
            dice,
            scale,
            int(distance * _SWAP * _DICE),
            self._domains,
        )
        for index, coding in enumerate(evidence.coding.columns):
            if coding.has_gaps and coding.levels is not None and not self._domains.is_flag[index]:
                values[:, index] = np.append(coding.levels, np.nan)[coding.nearest_level(values[:, index])]
        return values


def _domains(evidence: Evidence) -> Domains:
    codings = evidence.coding.columns
    columns = [coding.column for coding in codings]
    leader = np.empty(len(columns), np.intp)
    for group in evidence.groups:
        leader[group] = group[0]
    is_flag = [c.column.kind == "category" or (c.levels is not None and len(c.levels) <= 2) for c in codings]
    return Domains(
        leader,
        np.array(is_flag),
        np.array([_point_mass(values) for values in evidence.values[:5_000].T]),
        np.array([column.low for column in columns]),
        np.array([column.high for column in columns]),
        np.array([0.0 if column.decimals is None else 10.0**column.decimals for column in columns]),
    )


def _point_mass(values: np.ndarray) -> float:
    levels, counts = np.unique(values, return_counts=True)
    return levels[counts.argmax()] if counts.max() > max(2, _POINT_MASS * len(values)) else np.nan


@njit(nogil=True, cache=True)
def move_rows(
    values: np.ndarray,
    start: np.ndarray,
    origins: np.ndarray,
    nearest: np.ndarray,
    pairs: np.ndarray,
    dice: np.ndarray,
    scale: float,
    swap_below: int,
    domains: Domains,
) -> np.ndarray:
    """Shift numbers by differences between neighbours, and swap in some of the neighbours' categories.

    Differences keep the linear relations between columns. A missing value or a point mass acts as a category.
    """
    leader, is_flag, point_mass, low, high, per_unit = domains
    n_columns = values.shape[1]
    moved = np.zeros((len(start), n_columns))
    for row in range(len(start)):
        own, near, step = values[start[row]], nearest[origins[row]], moved[row]
        for pair in range(0, pairs.shape[1], 2):
            first, second = values[pairs[row, pair]], values[pairs[row, pair + 1]]
            for column in range(n_columns):
                difference = first[column] - second[column]
                step[column] += 0.0 if np.isnan(difference) else difference
        for column in range(n_columns):
            die = np.uint32(dice[row, leader[column]])
            offered = values[near[die % np.uint32(len(near))] if die < swap_below else start[row], column]
            value, mass = own[column], point_mass[column]
            if is_flag[column] or np.isnan(offered + value) or offered == mass or value == mass:
                value = offered
            else:
                value += scale * step[column]
                if per_unit[column]:
                    value = np.rint(value * per_unit[column]) / per_unit[column]
                value = min(max(value, low[column]), high[column])
            step[column] = value
    return moved
