"""Training from start to end: choose the rows, encode them, fit, and judge on the rows set aside."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from trepan_core.errors import TableError
from trepan_core.limits import MAX_CLASSES
from trepan_core.models.feeding.encodings import levels_of
from trepan_core.models.training.encoding import Encoding
from trepan_core.models.training.network import fit, predict
from trepan_core.models.training.onnx_file import to_onnx
from trepan_core.phrases import counted, listed
from trepan_core.tables.roles import Role, apply_roles, guess_roles
from trepan_core.tables.schema import Category, named
from trepan_core.tables.subsets import set_aside

FEWEST_ROWS = 12
MOST_ROWS = 100_000
MOST_CELLS = 20_000_000


@dataclass(frozen=True)
class TrainedNetwork:
    content: bytes
    """An ONNX file with the scaler, the encoder and the class names inside."""
    accuracy: float
    """On rows that `set_aside` holds out, which training never sees."""
    n_held_out: int


def train_network(
    rows: pd.DataFrame,
    label: str,
    roles: Mapping[str, Role] | None = None,
    progress: Callable[[float], object] = lambda _: None,
) -> TrainedNetwork:
    """`progress` gets the share of the work done, and can stop the training by raising."""
    table = named(rows)
    if label not in table:
        raise TableError(f'The table has no column "{label}". Choose the label from {listed(table, 30)}.')
    roles = {**guess_roles(table), **(roles or {}), label: Role.LABEL}
    table = apply_roles(table, roles)
    features = {name: role for name, role in roles.items() if role in (Role.NUMBER, Role.CATEGORY)}
    if not features:
        raise TableError(
            "Every column but the label is ignored. Mark at least one as a number or a category."
        )

    training, held_out = (_labelled(table, positions, label) for positions in set_aside(len(table)))
    classes = _classes(training[label], len(held_out))
    encoding = Encoding.of(training, features)
    training, held_out = (part.head(MOST_CELLS // encoding.width) for part in (training, held_out))
    codes = pd.Index(classes, dtype=object).get_indexer

    layers = fit(encoding.apply(training), codes(training[label].astype(object)), len(classes), progress)
    right = predict(layers, encoding.apply(held_out)) == codes(held_out[label].astype(object))
    return TrainedNetwork(to_onnx(encoding, layers, classes), float(right.mean()), len(held_out))


def _labelled(table: pd.DataFrame, positions: np.ndarray, label: str) -> pd.DataFrame:
    """The rows that have a label, shuffled, so that any leading part is a fair sample."""
    labelled = positions[table[label].notna().to_numpy()[positions]]
    return table.iloc[np.random.default_rng(0).permutation(labelled)[:MOST_ROWS]]


def _classes(labels: pd.Series, n_held_out: int) -> list[Category]:
    if len(labels) + n_held_out < FEWEST_ROWS or not n_held_out:
        raise TableError(
            f'Only {counted(len(labels) + n_held_out, "row")} have a value for "{labels.name}". '
            f"Training needs {FEWEST_ROWS}, and does well with hundreds."
        )
    classes = levels_of(labels)
    if len(classes) < 2:
        raise TableError(f'"{labels.name}" has only one value in the training rows. Choose another label.')
    has_fractions = any(isinstance(value, float) and not value.is_integer() for value in classes)
    if len(classes) > (20 if has_fractions else min(MAX_CLASSES, max(20, len(labels) // 4))):
        raise TableError(
            f'"{labels.name}" has {len(classes):,} different values, so it looks like an amount or an '
            "identifier rather than a class. Choose another label, or cut this one into a few bands."
        )
    return classes
