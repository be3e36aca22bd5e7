"""The baseline that a reader would otherwise use: scikit-learn's CART, fitted to the model's answers."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from trepan_core.evaluation.share import Share
from trepan_core.evaluation.trial import Trial
from trepan_core.models.oracle import Oracle
from trepan_core.sampling.evidence import enough_rows
from trepan_core.settings import Settings
from trepan_core.tables.coding import positions_of
from trepan_core.tables.schema import Rows, Schema
from trepan_core.tables.subsets import sample_of

_MOST_ROWS = 20_000
_curves: WeakKeyDictionary[Trial, dict[Any, tuple[int, tuple[Share, ...]]]] = WeakKeyDictionary()


def cart_by_size(trial: Trial, schema: Schema, settings: Settings, n_tests: int) -> tuple[Share, ...]:
    """CART's held-out fidelity with 0 to `n_tests` tests; fewer if it runs out of rows to split."""
    key, curves = (settings.exclude, settings.categorical), _curves.setdefault(trial, {})
    size, curve = curves.get(key, (-1, ()))
    if size < n_tests:
        excluded = positions_of(settings.exclude, schema.names, "exclude")
        names = [name for index, name in enumerate(schema.names) if index not in excluded]
        # A curve serves every smaller size too, so rounding up spares a fit at most moves of a slider.
        size = 2 ** n_tests.bit_length()
        curves[key] = size, (curve := _curve(trial, schema, names, size))
    return curve[: n_tests + 1]


def _curve(trial: Trial, schema: Schema, names: list[str], n_tests: int) -> tuple[Share, ...]:
    # It takes a second to import, which the first split need not wait for.
    from sklearn.tree import DecisionTreeClassifier

    rows = sample_of(trial.growth_rows, min(_MOST_ROWS, enough_rows(len(schema.columns))))
    cart = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=n_tests + 1, random_state=0)
    cart.fit(_numeric(rows, schema, names), Oracle(trial.model).ask(rows).labels)

    # Best-first growth numbers children as it makes them, so a node's children say when it was split.
    visits = cart.decision_path(_numeric(trial.held_out_rows, schema, names)).tocoo()
    label = cart.classes_[cart.tree_.value[:, 0].argmax(axis=1)]
    hits = np.bincount(
        visits.col[label[visits.col] == trial.answers.labels[visits.row]], minlength=len(label)
    )
    left, right = cart.tree_.children_left, cart.tree_.children_right
    splits = np.flatnonzero(left > 0)
    splits = splits[np.argsort(left[splits])]
    totals = np.cumsum([hits[0], *(hits[left[splits]] + hits[right[splits]] - hits[splits])])
    return tuple(Share(total, len(trial.held_out_rows)) for total in totals.tolist())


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
