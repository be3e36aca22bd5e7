"""The fewest and smallest edits that bring one row's answer to a goal.

The search is a generator. It yields trials, each a list of edits, and is sent the model's replies. So the
searches for many rows can share each batch of queries.
"""

from collections.abc import Generator, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from trepan_core.questions.edits import NONE, Edits
from trepan_core.questions.goals import Goal
from trepan_core.questions.likeness import Likeness

_MOST_EDITS, _MOST_UNGUIDED = 6, 3
_BEAM, _PER_FIELD, _NEIGHBOURS = 40, 3, 20
_THRIFT = 0.02
"""The progress that the beam gives up for a trial that is one standard deviation nearer."""
_SHORTENING = 10
"""It may take this many times the queries of one batch."""


class Replies(NamedTuple):
    is_met: np.ndarray
    progress: np.ndarray
    answers: np.ndarray


class Found(NamedTuple):
    """The order is that in which they are offered."""

    n_edits: int
    distance: float
    edits: tuple[int, ...]
    answer: float
    is_unusual: bool = False


Search = Generator[np.ndarray, Replies, list[Found]]


@dataclass(frozen=True)
class Recourse:
    edits: Edits
    likeness: Likeness
    point: np.ndarray
    distances: np.ndarray
    """Of each edit from this row."""
    goal: Goal
    batch: int
    """How many trials to make at once."""
    n_ways: int

    def search(self) -> Search:
        if not len(singles := self._singles()):
            return []
        replies = yield singles[:, None]
        effects = np.zeros(len(self.distances))
        effects[singles] = replies.progress - np.median(replies.progress)
        found = self._best(singles[:, None], replies)
        if len(found) < self.n_ways:
            found += yield from self._combinations(singles, effects, found)
        if not found:
            found = yield from self._towards_neighbours(effects)
        return self._chosen((yield from self._shortened(found, singles[~replies.is_met])))

    def _singles(self) -> np.ndarray:
        """A few values of every field. Of a very wide table, those fields first that go with the goal."""
        allowed = np.flatnonzero(np.isfinite(self.distances))
        keys = [self.edits.rank[allowed].clip(1)]
        if 2 * len(self.point) > self.batch:
            keys.insert(0, -self.likeness.contrast(self.goal)[self.edits.field[allowed]])
        return allowed[np.lexsort(keys)[: self.batch]]

    def _combinations(self, singles: np.ndarray, effects: np.ndarray, found: list[Found]) -> Search:
        """A beam over pairs and so on, of fields that no way uses yet. A small grid is tried whole."""
        used = [self.edits.field[edit] for way in found for edit in way.edits]
        singles = singles[~np.isin(self.edits.field[singles], used)]
        most_edits = 2 if found else _MOST_EDITS if effects.any() else _MOST_UNGUIDED
        hopes = effects + 1e-6 * self._pull if not found else effects
        trials, scores = singles[:, None], hopes[singles]
        for _ in range(most_edits - 1):
            if not len(trials := self._extended(trials, scores, singles, hopes)):
                break
            replies = yield trials
            if replies.is_met.any():
                return self._best(trials, replies)
            scores = replies.progress + (hopes - effects)[trials].sum(axis=1)
        return []

    def _extended(
        self, trials: np.ndarray, scores: np.ndarray, singles: np.ndarray, hopes: np.ndarray
    ) -> np.ndarray:
        """With one more edit each. If they are too many, those that would do best if effects added up."""
        field, is_small = self.edits.field, len(trials) * len(singles) <= 8 * self.batch
        if not is_small:
            singles = np.union1d(
                singles[_leaders(field[singles], hopes[singles])], singles[self.edits.rank[singles] < 2]
            )
            sets = np.unique(np.sort(field[trials], axis=1), axis=0, return_inverse=True)[1]
            beam = _leaders(sets, scores)[:_BEAM]
            trials, scores = trials[beam], scores[beam]
        old, new = np.nonzero((field[trials][:, :, None] != field[singles]).all(axis=1))
        longer = np.sort(np.column_stack([trials[old], singles[new]]), axis=1)
        promise = (
            scores[old] + hopes[singles[new]] - _THRIFT * hopes.std() * self.distances[longer].sum(axis=1)
        )
        return np.unique(longer if is_small else longer[np.argsort(-promise)[: self.batch]], axis=0)

    @cached_property
    def _neighbours(self) -> np.ndarray:
        """The nearest real rows whose answers meet the goal."""
        meeting = np.flatnonzero(self.goal.is_met(self.likeness.answers))
        return meeting[np.argsort(self.likeness.distances(self.point[None])[0, meeting])[:_NEIGHBOURS]]

    @property
    def _pull(self) -> np.ndarray:
        """How much nearer to those rows each edit comes. It guides the beam where the model gives no hint."""
        edits = self.edits
        theirs, is_ordered = (
            self.likeness.points[self._neighbours][:, edits.field],
            edits.is_ordered[edits.field],
        )
        before, after = (np.abs(theirs - ours) for ours in (self.point[edits.field], edits.position))
        return np.nansum(np.where(is_ordered, before - after, 1.0 * (before > 0) - (after > 0)), axis=0)

    def _towards_neighbours(self, effects: np.ndarray) -> Search:
        """Take over a neighbour's values one by one, the most telling first."""
        hopes, trials = effects + 1e-6 * self._pull, []
        for theirs in self.likeness.as_edits[self._neighbours]:
            theirs = theirs[(theirs != NONE) & np.isfinite(self.distances[theirs])]
            theirs = theirs[np.argsort(-hopes[theirs])]
            counts = np.unique(np.geomspace(1, len(theirs) or 1, max(2, self.batch // _NEIGHBOURS)).round())
            trials += [theirs[: int(count)] for count in counts if len(theirs)]
        return self._best(_padded(trials), (yield _padded(trials))) if trials else []

    def _shortened(self, found: list[Found], failures: np.ndarray) -> Search:
        """Drop an edit or take a shorter step, for as long as the goal is still met."""
        settled: list[Found] = []
        tried: set[tuple[int, ...]] = {(edit,) for edit in failures.tolist()}
        while found and len(tried) < _SHORTENING * self.batch:
            steps = max(4, self.batch // sum(way.n_edits for way in found) // 2)
            shorter = [[one for one in self._shorter(way, steps) if one not in tried] for way in found]
            if not (trials := [one for some in shorter for one in some]):
                break
            replies = yield _padded(trials)
            tried.update(trials)
            met = {
                trials[at]: self._found(trials[at], replies.answers[at])
                for at in np.flatnonzero(replies.is_met)
            }
            better = [min((met[one] for one in some if one in met), default=None) for some in shorter]
            settled += [way for way, new in zip(found, better, strict=True) if new is None]
            found = [*{way for way in better if way}]
        return settled + found

    def _shorter(self, way: Found, steps: int) -> Iterator[tuple[int, ...]]:
        utmost = tuple(map(self._utmost, way.edits))
        for place, edit in enumerate(way.edits):
            before, after, field = way.edits[:place], way.edits[place + 1 :], self.edits.field[edit]
            if way.n_edits > 1:
                yield from {before + after, utmost[:place] + utmost[place + 1 :]}
            if self.edits.is_ordered[field] and way.n_edits <= _MOST_EDITS:
                others = np.arange(*self.edits.starts[field : field + 2])
                # On either side: the answer may change in both directions.
                nearer = others[self.distances[others] < self.distances[edit]]
                nearer = nearer[np.argsort(-self.distances[nearer])]
                yield from ((*before, one, *after) for one in nearer[:: len(nearer) // steps + 1].tolist())

    def _utmost(self, edit: int) -> int:
        """As far as a number can go in the same direction, which may make another edit needless."""
        field = self.edits.field[edit]
        if not self.edits.is_ordered[field] or np.isnan(self.point[field]):
            return edit
        first, end = self.edits.starts[field : field + 2].tolist()
        return end - 1 if self.edits.position[edit] > self.point[field] else first

    def _found(self, trial: tuple[int, ...] | np.ndarray, answer: float) -> Found:
        edits = sorted(int(edit) for edit in trial if edit != NONE)
        return Found(len(edits), float(self.distances[edits].sum()), tuple(edits), answer)

    def _fields(self, way: Found) -> frozenset[int]:
        return frozenset(self.edits.field[[*way.edits]].tolist())

    def _best(self, trials: np.ndarray, replies: Replies) -> list[Found]:
        """Of the trials that met the goal, the nearest for each of a few sets of fields."""
        met = np.flatnonzero(replies.is_met)
        costs = np.where(trials[met] == NONE, 0, 1e6 + self.distances[trials[met]]).sum(axis=1)
        best: dict[frozenset[int], Found] = {}
        for at in met[np.argsort(costs, kind="stable")]:
            way = self._found(trials[at], replies.answers[at])
            best.setdefault(self._fields(way), way)
            if len(best) > 2 * self.n_ways:
                break
        return [*best.values()]

    def _chosen(self, found: list[Found]) -> list[Found]:
        """Of ways with as many edits, those that leave the row like a real one. None contains another."""
        edited = np.repeat(self.point[None], len(found), axis=0)
        for point, way in zip(edited, found, strict=True):
            point[self.edits.field[[*way.edits]]] = self.edits.position[[*way.edits]]
        are_unusual = self.likeness.are_unusual(edited, self.point).tolist()
        judged = (way._replace(is_unusual=flag) for way, flag in zip(found, are_unusual, strict=True))
        chosen: dict[frozenset[int], Found] = {}
        for way in sorted(judged, key=lambda way: (way.n_edits, way.is_unusual, way)):
            if not any(fields <= self._fields(way) for fields in chosen):
                chosen[self._fields(way)] = way
        return sorted([*chosen.values()][: self.n_ways])


def _padded(trials: Sequence[Sized]) -> np.ndarray:
    array = np.full((len(trials), max(map(len, trials))), NONE)
    for line, trial in zip(array, trials, strict=True):
        line[: len(trial)] = trial
    return array


def _leaders(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The positions of the few best scores in each group, the best first."""
    order = np.lexsort((-scores, groups))
    leaders = order[np.arange(len(order)) - np.searchsorted(groups[order], groups[order]) < _PER_FIELD]
    return leaders[np.argsort(-scores[leaders], kind="stable")]
