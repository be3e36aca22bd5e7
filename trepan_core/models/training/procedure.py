"""Training from start to end: choose the rows, encode them, fit, and judge on the rows set aside."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from trepan_core.errors import FixableError, TableError
from trepan_core.limits import MAX_CLASSES
from trepan_core.models.feeding.contents import levels_of
from trepan_core.models.options import MODEL_OPTIONS
from trepan_core.models.outputs import AS_LABELS, AS_NUMBER, label_kind
from trepan_core.models.training.encoding import Encoding, Scale
from trepan_core.models.training.network import fit, predict
from trepan_core.models.training.onnx_file import to_onnx
from trepan_core.phrases import counted, listed
from trepan_core.tables.division import column_to_hold_out_by, divide
from trepan_core.tables.roles import Role, apply_roles, guess_roles
from trepan_core.tables.schema import Category, as_floats, columns_of, named

FEWEST_ROWS = 12
MOST_ROWS = 100_000
MOST_CELLS = 20_000_000


@dataclass(frozen=True)
class TrainedNetwork:
    content: bytes
    """An ONNX file with the scaler, the encoder and the class names or the label's units inside."""
    accuracy: float
    """On the rows that a study holds out, which training never sees. For a number it is R²."""
    n_held_out: int
    gives_number: bool = False

    def __str__(self) -> str:
        how = "Explains {:.1%} of the variation in" if self.gives_number else "Right on {:.1%} of"
        return f"{how.format(self.accuracy)} {self.n_held_out:,} rows that it never saw."


def train_network(
    rows: pd.DataFrame,
    label: str,
    roles: Mapping[str, Role] | None = None,
    progress: Callable[[float], object] = lambda _: None,
    outputs: str | None = None,
    hold_out_by: str | None = None,
) -> TrainedNetwork:
    """`progress` gets the share of the work done, and can stop the training by raising.

    `outputs` is "labels" or "number", for a label column that could hold either. `hold_out_by` is as in
    `Study`; that column is no input unless `roles` says so.
    """
    table = named(rows)
    if label not in table:
        raise TableError(f'The table has no column "{label}". Choose the label from {listed(table, 30)}.')
    together = column_to_hold_out_by(hold_out_by, table)
    ignored = {hold_out_by: Role.IGNORED} if hold_out_by else {}
    roles = {**guess_roles(table), **ignored, **(roles or {}), label: Role.LABEL}
    table = apply_roles(table, roles)
    features = {name: role for name, role in roles.items() if role in (Role.NUMBER, Role.CATEGORY)}
    if not features:
        raise TableError(
            "Every column but the label is ignored. Mark at least one as a number or a category."
        )

    _require_rows(table[label].count(), label)
    division = divide(columns_of(table, list(features)), together)
    training, held_out = (_labelled(table, part, label) for part in (division.growing, division.held_out))
    _require_variety(training[label], len(held_out))
    encoding = Encoding.of(training, features)
    training, held_out = (part.head(MOST_CELLS // encoding.width) for part in (training, held_out))
    x, unseen = encoding.apply(training), encoding.apply(held_out)

    if (MODEL_OPTIONS["outputs"].checked(outputs) or _evident_outputs(table[label])) == "number":
        y, truth = _amounts(training[label]), _amounts(held_out[label])
        scale = Scale(float(y.mean()), float(y.std()))
        layers = fit(x, ((y - scale.mean) / scale.spread).astype(np.float32)[:, None], 1, progress)
        errors = (truth - scale.mean) / scale.spread - predict(layers, unseen)[:, 0]
        explained = 1 - np.mean(errors**2) / (np.var(truth / scale.spread) or 1.0)
        return TrainedNetwork(to_onnx(encoding, layers, scale), float(explained), len(held_out), True)
    classes = _classes(training[label])
    codes = pd.Index(classes, dtype=object).get_indexer
    layers = fit(x, codes(training[label].astype(object)), len(classes), progress)
    right = predict(layers, unseen).argmax(axis=1) == codes(held_out[label].astype(object))
    return TrainedNetwork(to_onnx(encoding, layers, classes), float(right.mean()), len(held_out))


def _evident_outputs(label: pd.Series) -> str:
    if (outputs := label_kind(label)) is None:
        raise FixableError(
            f'"{label.name}" holds {label.nunique():,} whole numbers in a row, which could be amounts or the '
            f"codes of classes.",
            [AS_NUMBER, AS_LABELS],
        )
    return outputs


def _amounts(label: pd.Series) -> np.ndarray:
    amounts = as_floats(pd.to_numeric(label, errors="coerce"))
    if not (np.abs(amounts) < 1e100).all():
        raise TableError(
            f'"{label.name}" holds something other than finite numbers. Correct it, or train on classes.'
        )
    return amounts


def _labelled(table: pd.DataFrame, positions: np.ndarray, label: str) -> pd.DataFrame:
    """The rows that have a label, shuffled, so that any leading part is a fair sample."""
    labelled = positions[table[label].notna().to_numpy()[positions]]
    return table.iloc[np.random.default_rng(0).permutation(labelled)[:MOST_ROWS]]


def _require_rows(n_labelled: int, label: str) -> None:
    if n_labelled < FEWEST_ROWS:
        raise TableError(
            f'Only {counted(n_labelled, "row")} have a value for "{label}". '
            f"Training needs {FEWEST_ROWS}, and does well with hundreds."
        )


def _require_variety(labels: pd.Series, n_held_out: int) -> None:
    if not n_held_out:
        raise TableError(f'No held-out row has a value for "{labels.name}". Give more rows that have one.')
    if labels.nunique() < 2:
        raise TableError(f'"{labels.name}" has only one value in the training rows. Choose another label.')


def _classes(labels: pd.Series) -> list[Category]:
    classes = levels_of(labels)
    has_fractions = any(isinstance(value, float) and not value.is_integer() for value in classes)
    if len(classes) > (20 if has_fractions else min(MAX_CLASSES, max(20, len(labels) // 4))):
        raise TableError(
            f'"{labels.name}" has {len(classes):,} different values, so it looks like an amount or an '
            "identifier rather than a class. Choose another label, or train on it as a number."
        )
    return classes
