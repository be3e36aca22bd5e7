"""Every row that the model has been asked about, with its answer and its weight."""

from typing import Any

import numpy as np

from trepan_core.binning.bins import Bins
from trepan_core.models.oracle import Answers, Oracle
from trepan_core.settings import Settings
from trepan_core.tables.coding import checked_rows, encode_table, positions_of
from trepan_core.tables.one_hot import column_groups

_MOST_REAL_ROWS = 100_000
_MOST_REAL_CELLS = 10_000_000


def enough_rows(n_columns: int) -> int:
    """More real rows than this change no test of a small tree."""
    return min(_MOST_REAL_ROWS, _MOST_REAL_CELLS // n_columns)


class Evidence:
    """The real rows come first. Weights sum to 1, and a node's share of them is its reach."""

    def __init__(self, given: Any, oracle: Oracle, settings: Settings, rng: np.random.Generator) -> None:
        rows = checked_rows(given)
        enough = max(enough_rows(rows.shape[1]), settings.min_examples_per_node)
        if len(rows) > enough:
            rows = rows.take(np.sort(rng.choice(len(rows), enough, replace=False)), axis=0)
        self.coding, self.values = encode_table(rows, settings.categorical)
        excluded = positions_of(settings.exclude, self.coding.schema.names, "exclude")
        self.oracle = oracle
        self._earlier_queries = oracle.n_queries
        answers = oracle.ask(rows)

        self.n_real = len(rows)
        self.groups = column_groups(self.coding, self.values)
        self.bins = Bins(self.coding, self.values, answers.labels, excluded)
        self.binned = self.bins.of(self.values)
        self.labels, self.probabilities = _compact(answers)
        self.weights = np.full(self.n_real, 1 / self.n_real)
        self.is_balanced = settings.class_weight == "balanced"

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def n_classes(self) -> int:
        return len(self.oracle.classes)

    @property
    def n_queries(self) -> int:
        return self.oracle.n_queries - self._earlier_queries

    @property
    def real_share(self) -> float:
        """The real rows' share of the weight."""
        return float(self.weights[: self.n_real].sum())

    @real_share.setter
    def real_share(self, share: float) -> None:
        for part, due in zip(np.split(self.weights, [self.n_real]), (share, 1 - share), strict=True):
            part *= due / part.sum()

    @property
    def class_weights(self) -> np.ndarray:
        """What a mistake on each class costs."""
        if not self.is_balanced:
            return np.ones(self.n_classes)
        counts = np.bincount(self.labels[: self.n_real], minlength=self.n_classes)
        return np.where(counts, self.n_real / np.count_nonzero(counts) / counts.clip(1), 1.0)

    def costs(self, rows: np.ndarray) -> np.ndarray:
        """What a mistake on each of the rows costs."""
        weights = self.weights[rows]
        return weights * self.class_weights[self.labels[rows]] if self.is_balanced else weights

    def add(self, values: np.ndarray, beside: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Ask about synthetic rows from the region of the rows `beside`, and return all its rows.

        Old and new rows share the region's weight, so its reach stays as it was. A new row counts as the
        average old one, times its entry in `weights`.
        """
        if not len(values):
            return beside
        labels, probabilities = _compact(self.oracle.ask(self.coding.decode(values)))
        rows = np.concatenate([beside, len(self) + np.arange(len(values))])
        reach = self.weights[beside].sum()
        relative = np.ones(len(values)) if weights is None else weights
        self.weights = _extended(self.weights, relative * reach / len(beside))
        self.weights[rows] *= reach / self.weights[rows].sum()
        self.values = _extended(self.values, values)
        self.binned = _extended(self.binned, self.bins.of(values))
        self.labels = _extended(self.labels, labels)
        if self.probabilities is not None and probabilities is not None:
            self.probabilities = _extended(self.probabilities, probabilities)
        return rows


def _compact(answers: Answers) -> tuple[np.ndarray, np.ndarray | None]:
    probabilities = None if answers.probabilities is None else answers.probabilities.astype(np.float32)
    return answers.labels.astype(np.intp), probabilities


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
