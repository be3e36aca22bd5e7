"""Every row that the model has been asked about, with its answer and its weight."""

from collections.abc import Collection, Iterable
from typing import Protocol

import numpy as np

from trepan_core.binning.bins import Bins, PairColumn
from trepan_core.binning.masks import MaskTest
from trepan_core.models.answers import Answers, RealRows
from trepan_core.settings import Settings
from trepan_core.tables.coding import ColumnCoding, encode_table, positions_of
from trepan_core.tables.extremes import covering
from trepan_core.tables.one_hot import column_groups
from trepan_core.tables.schema import Rows, Schema
from trepan_core.targets import Classes
from trepan_core.targets.choice import target_for
from trepan_core.targets.target import Answer

_MOST_REAL_ROWS = 100_000
_MOST_REAL_CELLS = 10_000_000


def enough_rows(n_columns: int) -> int:
    """More real rows than this change no test of a small tree."""
    return min(_MOST_REAL_ROWS, _MOST_REAL_CELLS // n_columns)


class Answering(Protocol):
    """The oracle, or an audit's question to it."""

    def ask_made_up(self, rows: Rows) -> Answers: ...


class Evidence:
    """The real rows come first. Weights sum to 1, and a node's share of them is its reach.

    A set of rows is an array of their positions. Only the last four methods change anything.
    """

    def __init__(self, real: RealRows, oracle: Answering, settings: Settings) -> None:
        self._real, self._oracle, self.n_real = real, oracle, len(real)
        self.target = target_for(real.answers, settings)
        self.answers, self.probabilities = self._read(real.answers)
        self.weights = np.full(self.n_real, 1 / self.n_real)
        self.coding, self.values = encode_table(real.rows, settings.categorical, real.spellings)
        self.groups = column_groups(self.coding, self.values)
        excluded = positions_of(settings.exclude, self.coding.schema.names, "exclude")
        labels, stakes = self.target.labels(self.answers), self.target.stakes(self.answers)
        self.bins = Bins(self.coding, self.values, labels, stakes, excluded)
        self.binned = self.bins.of(self.values)
        self.schema = Schema(
            tuple(covering(one, real.extremes.get(one.name, [])) for one in self.bins.schema.columns)
        )
        """The tree's."""

    def __len__(self) -> int:
        return len(self.answers)

    @property
    def everywhere(self) -> np.ndarray:
        return np.arange(len(self))

    @property
    def n_queries(self) -> int:
        """All that it took to gather this evidence."""
        return self._real.n_queries + len(self) - self.n_real

    def costs(self, rows: np.ndarray) -> np.ndarray:
        return self.target.costs(self.answers[rows], self.weights[rows])

    def best_answer(self, rows: np.ndarray) -> Answer:
        return self.target.best_answer(self.answers[rows], self.costs(rows))

    def loss_of(self, answer: Answer, rows: np.ndarray) -> float:
        return float((self.costs(rows) * self.target.losses(self.answers[rows], answer)).sum())

    def divide(self, test: MaskTest, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return test.divide(rows, self.binned)

    def values_of(self, column: int, rows: np.ndarray) -> np.ndarray:
        pair = self.bins.pairs.get(column)
        return pair.values_in(self.values, rows) if pair else self.values[rows, column]

    def coding_of(self, column: int) -> ColumnCoding:
        return self.bins.pairs[column].coding if column in self.bins.pairs else self.coding.columns[column]

    def _read(self, answers: Answers) -> tuple[np.ndarray, np.ndarray | None]:
        if answers.probabilities is None or not isinstance(self.target, Classes):
            return self.target.read(answers), None
        return self.target.read(answers), answers.probabilities.astype(np.float32)

    def add(self, values: np.ndarray, beside: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Ask about synthetic rows from the region of the rows `beside`, and return all its rows.

        Old and new rows share the region's weight, so its reach stays as it was. A new row counts as the
        average old one, times its entry in `weights`.
        """
        if not len(values):
            return beside
        answered = self._oracle.ask_made_up(self.coding.decode(values))
        self.target = self.target.including(answered)
        answers, probabilities = self._read(answered)
        rows = np.concatenate([beside, len(self) + np.arange(len(values))])
        reach = self.weights[beside].sum()
        relative = np.ones(len(values)) if weights is None else weights
        self.weights = _extended(self.weights, relative * reach / len(beside))
        self.weights[rows] *= reach / self.weights[rows].sum()
        self.values = _extended(self.values, values)
        self.binned = _extended(self.binned, self.bins.of(values))
        self.answers = _extended(self.answers, self.target.capped(answers, self.answers[: self.n_real]))
        if self.probabilities is not None and probabilities is not None:
            self.probabilities = _extended(self.probabilities, probabilities)
        return rows

    def reweigh_synthetic_rows(self, factor: float) -> None:
        self.weights[self.n_real :] *= factor
        self.weights /= self.weights.sum()

    def move_threshold(self, column: int, cut: int, threshold: float, beside: np.ndarray) -> None:
        """Every mask that uses it moves with it. `beside` are the rows in the bins on its two sides."""
        self.bins.thresholds[column, cut] = threshold
        self.binned[beside, column] = cut + 1 + (self.values_of(column, beside) > threshold)

    def add_pairs(
        self, pairs: Iterable[tuple[PairColumn, np.ndarray]], surcharge: float, retired: Collection[int] = ()
    ) -> None:
        """Each comes with its thresholds. The `retired` ones may no longer be tested."""
        self.bins.layout = self.bins.layout.without(retired)
        places = [self.bins.add_pair(pair, cuts, surcharge) for pair, cuts in pairs]
        if lacking := len(self.bins.thresholds) - self.binned.shape[1]:
            self.binned = np.pad(self.binned, ((0, 0), (0, lacking)))
        self.bins.fill_pairs(self.binned, self.values, places)


def _extended(array: np.ndarray, more: np.ndarray) -> np.ndarray:
    """A view of the array with more rows. Spare room behind it spares each top-up a copy of everything."""
    size = len(array) + len(more)
    room = array.base
    if not (isinstance(room, _Room) and len(room) >= size):
        room = _Room((size + size // 2, *array.shape[1:]), array.dtype)
        room[: len(array)] = array
    room[len(array) : size] = more
    return np.ndarray((size, *array.shape[1:]), array.dtype, buffer=room)


class _Room(np.ndarray):
    """Marks a buffer as ours to write past the end of."""
