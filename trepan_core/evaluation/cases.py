"""Real rows with the model's answer and the tree's: those at a node, those where the two differ."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from trepan_core.evaluation.trial import Trial
from trepan_core.models.oracle import Oracle
from trepan_core.tables.schema import Category, as_frame
from trepan_core.tables.subsets import sample_of
from trepan_core.tree import Tree

MOST_EXAMPLES = 20
MOST_CASES = 4_000
"""Of each kind, grown from and held out. A picture of more would look the same."""


@dataclass(frozen=True, eq=False)
class Cases:
    tree: Tree
    rows: pd.DataFrame
    """With the index that they had in their table."""
    model_labels: np.ndarray
    """Positions in `Tree.classes`."""
    leaves: np.ndarray
    """Positions in `Tree.nodes`."""
    is_held_out: np.ndarray
    truth: np.ndarray | None = None

    @classmethod
    def held_out(cls, trial: Trial, tree: Tree) -> Self:
        rows = as_frame(trial.held_out_rows)
        truth = None if trial.truth is None else trial.truth.to_numpy(object)
        return cls(tree, rows, trial.answers.labels, tree.apply(rows), np.ones(len(rows), bool), truth)

    @classmethod
    def of(cls, trial: Trial, tree: Tree) -> Self:
        """Rows of both kinds, by number or identifier, and a sample if there are many. Asks the model."""
        growing, held_out = (
            as_frame(sample_of(rows, MOST_CASES)) for rows in (trial.growth_rows, trial.held_out_rows)
        )
        rows = pd.concat([growing, held_out])
        order = np.argsort(
            rows.index if rows.index.dtype.kind in "iu" else rows.index.astype(str), kind="stable"
        )
        rows = rows.iloc[order]
        return cls(tree, rows, Oracle(trial.model).ask(rows).labels, tree.apply(rows), order >= len(growing))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def tree_labels(self) -> np.ndarray:
        return self.tree.labels[self.leaves]

    @cached_property
    def names(self) -> list[str]:
        """By their identifier, or else counting from 1 below the header."""
        index = self.rows.index
        keys = index + 1 if index.dtype.kind in "iu" and index.name is None else index
        held_out = self.is_held_out.tolist()
        return [
            f"{index.name or 'Row'} {key}{', held out' * held}"
            for key, held in zip(keys, held_out, strict=True)
        ]

    def at(self, path: str) -> Self:
        """Those that reach a node."""
        return self._where(np.array([node.path.startswith(path) for node in self.tree.nodes])[self.leaves])

    def differing(self) -> Self:
        return self._where(self.tree_labels != self.model_labels)

    def row(self, position: int) -> dict[str, Category | None]:
        """In plain values, with None for a missing one."""
        row = self.tree.schema.select(self.rows.iloc[[position]], self.tree.schema.names)
        return {column.name: column.plain(row[column.name]) for column in self.tree.schema.columns}

    def _where(self, keep: np.ndarray) -> Self:
        return replace(
            self,
            rows=self.rows[keep],
            model_labels=self.model_labels[keep],
            leaves=self.leaves[keep],
            is_held_out=self.is_held_out[keep],
            truth=None if self.truth is None else self.truth[keep],
        )


def example_rows(trial: Trial, tree: Tree) -> pd.DataFrame:
    """For a report: a few held-out rows, of those on which tree and model differ if there are any."""
    held_out = Cases.held_out(trial, tree)
    return (held_out.differing() or held_out).rows.head(MOST_EXAMPLES)


def table_of(trial: Trial, row: Mapping[str, Any]) -> pd.DataFrame:
    """A row of plain values as the model takes it."""
    frame = pd.DataFrame([{name: np.nan if cell is None else cell for name, cell in row.items()}])
    # A model can be particular about types, so use the table's wherever no value changes by it.
    for name, dtype in zip(row, as_frame(trial.growth_rows).dtypes, strict=True):
        with suppress(TypeError, ValueError):
            typed = frame[name].astype(dtype)
            if dtype.kind == "f" or (typed.isna().item() if row[name] is None else typed.item() == row[name]):
                frame[name] = typed
    return frame


def model_answer(trial: Trial, row: Mapping[str, Any]) -> tuple[Category, float | None]:
    """The model's class for a row of plain values, and its probability if it gives any."""
    oracle = Oracle(trial.model)
    answers = oracle.ask(table_of(trial, row))
    [label], probabilities = answers.labels, answers.probabilities
    return oracle.classes[label], None if probabilities is None else float(probabilities[0, label])
