"""The baseline that a reader would otherwise use: scikit-learn's CART, fitted to the model's answers."""

from typing import Any

import numpy as np

from trepan_core.models.answers import RealRows
from trepan_core.settings import Settings
from trepan_core.tables.coding import positions_of
from trepan_core.tables.schema import Rows, Schema
from trepan_core.tables.subsets import sample_positions
from trepan_core.targets import Numbers, Target
from trepan_core.targets.scores import Score
from trepan_core.tree import Tree

_MOST_ROWS = 20_000


class Cart:
    """A study's baseline, which its trees share."""

    def __init__(self, growth: RealRows, held_out: RealRows) -> None:
        self._growth, self._held_out = growth, held_out
        self._curves: dict[Any, tuple[int, tuple[Score, ...]]] = {}

    def by_size(self, rival: Tree, settings: Settings, n_tests: int) -> tuple[Score, ...]:
        """Its held-out fidelity with 0 to `n_tests` tests; fewer if it runs out of rows to split."""
        key = rival.target, settings.exclude, settings.categorical
        size, curve = self._curves.get(key, (-1, ()))
        if size < n_tests:
            excluded = positions_of(settings.exclude, rival.schema.names, "exclude")
            names = [name for index, name in enumerate(rival.schema.names) if index not in excluded]
            # A curve serves every smaller size too, so rounding up spares a fit at most moves of a slider.
            size = 2 ** n_tests.bit_length()
            self._curves[key] = size, (curve := self._curve(rival, names, size))
        return curve[: n_tests + 1]

    def _curve(self, rival: Tree, names: list[str], n_tests: int) -> tuple[Score, ...]:
        target, schema = rival.target, rival.schema
        growth = self._growth.take(sample_positions(len(self._growth), _MOST_ROWS))
        cart, by_node = _fitted(
            target, _numeric(growth.rows, schema, names), target.read(growth.answers), n_tests
        )

        # Best-first growth numbers nodes as it makes them, so each even number completes a split.
        visits = cart.decision_path(_numeric(self._held_out.rows, schema, names)).tocsc()
        answers = target.read(self._held_out.answers)
        guesses, curve = np.empty_like(answers), []
        for node, rows in enumerate(np.split(visits.indices, visits.indptr[1:-1])):
            guesses[rows] = by_node[node]
            if node % 2 == 0:
                curve.append(target.score(answers, guesses))
        return tuple(curve)


def _fitted(target: Target, rows: np.ndarray, answers: np.ndarray, n_tests: int) -> tuple[Any, np.ndarray]:
    """CART, and the answer of each of its nodes."""
    # It takes a second to import, which the first split need not wait for.
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    options = {"criterion": target.criterion, "max_leaf_nodes": n_tests + 1, "random_state": 0}
    if isinstance(target, Numbers):
        # It takes a variance under 1e-16 for none.
        cart = DecisionTreeRegressor(**options).fit(rows, (answers - target.centre) / target.scale)
        return cart, target.centre + target.scale * cart.tree_.value[:, 0, 0]
    cart = DecisionTreeClassifier(**options).fit(rows, answers)
    return cart, cart.classes_[cart.tree_.value[:, 0].argmax(axis=1)]


def _numeric(rows: Rows, schema: Schema, names: list[str]) -> np.ndarray:
    """One column for each number and each category. A constant one leads, as CART refuses to have none."""
    columns = [np.zeros((len(rows), 1))]
    for name, values in zip(names, schema.encode(rows, names).T[:, :, None], strict=True):
        column = schema[name]
        if column.kind == "category":
            columns.append(values == np.arange(len(column.categories)))
        else:
            # CART works in float32, and takes values under 1e-7 apart as equal.
            columns.append(
                ((values - column.low) / (column.high - column.low or 1.0) * 1e6).clip(-1e30, 1e30)
            )
    # Column by column in memory, which is how CART reads it.
    return np.vstack([column.T for column in columns], dtype=np.float32).T
