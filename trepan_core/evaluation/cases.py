"""Real rows with the model's answer and the tree's: those at a node, those where the two differ."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from trepan_core.evaluation.parallel import StudyLike
from trepan_core.phrases import counted
from trepan_core.tables.conforming import conformed
from trepan_core.tables.schema import Column, as_frame
from trepan_core.tables.subsets import sample_positions
from trepan_core.targets.target import Answer, Target
from trepan_core.tree import Tree

MOST_EXAMPLES = 20
MOST_CASES = 4_000
"""Of each kind, grown from and held out. A picture of more would look the same."""


@dataclass(frozen=True, eq=False)
class Cases:
    tree: Tree
    rows: pd.DataFrame
    """With the index that they had in their table."""
    model_answers: np.ndarray
    """In the terms of the tree's target."""
    leaves: np.ndarray
    """Positions in `Tree.nodes`."""
    is_held_out: np.ndarray
    truth: np.ndarray | None = None
    n_by_node: np.ndarray | None = None
    """If these are a sample, how many rows of the whole table end at each of `Tree.nodes`."""

    @classmethod
    def held_out(cls, study: StudyLike, tree: Tree) -> Self:
        real = study.held_out
        rows, truth = as_frame(real.rows), None if real.truth is None else real.truth.to_numpy(object)
        return cls(
            tree, rows, tree.target.read(real.answers), tree.apply(rows), np.ones(len(rows), bool), truth
        )

    @classmethod
    def of(cls, study: StudyLike, tree: Tree) -> Self:
        """Rows of both kinds, by number or identifier, and a sample if there are many."""
        parts = [
            real.take(sample_positions(len(real), MOST_CASES)) for real in (study.growth, study.held_out)
        ]
        rows = pd.concat([as_frame(part.rows) for part in parts])
        answers = np.concatenate([tree.target.read(part.answers) for part in parts])
        order = np.argsort(
            rows.index if rows.index.dtype.kind in "iu" else rows.index.astype(str), kind="stable"
        )
        cases = cls(tree, rows, answers, tree.apply(rows), np.arange(len(rows)) >= len(parts[0])).take(order)
        if len(cases) == sum(map(len, study.tables)):
            return cases
        leaves = np.concatenate([tree.apply(table) for table in study.tables])
        return replace(cases, n_by_node=np.bincount(leaves, minlength=tree.n_nodes))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def tree_answers(self) -> np.ndarray:
        return self.tree.answers[self.leaves]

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
        here = self.take(self.tree.reach_of(path, self.leaves))
        is_below = self.tree.reach_of(path, np.arange(self.tree.n_nodes))
        return here if self.n_by_node is None else replace(here, n_by_node=self.n_by_node * is_below)

    @property
    def in_words(self) -> str:
        n_all = len(self) if self.n_by_node is None else int(self.n_by_node.sum())
        return f"A sample of {len(self):,} of the " * (n_all > len(self)) + counted(n_all, "real row")

    def differing(self) -> Self:
        """The largest loss first."""
        losses = self.tree.target.losses(self.model_answers, self.tree_answers)
        return self.take(np.argsort(-losses, kind="stable")[: np.count_nonzero(losses)])

    def first(self, count: int) -> Self:
        return self.take(np.arange(min(count, len(self))))

    def row(self, position: int) -> dict[str, Any]:
        """In plain values, with None for a missing one. Dates stay as the table has them."""
        row = self.tree.schema.select(self.rows.iloc[[position]], self.tree.schema.names)
        return {column.name: _plain(column, row[column.name]) for column in self.tree.schema.columns}

    def take(self, keep: np.ndarray) -> Self:
        return replace(
            self,
            rows=self.rows.iloc[keep],
            model_answers=self.model_answers[keep],
            leaves=self.leaves[keep],
            is_held_out=self.is_held_out[keep],
            truth=None if self.truth is None else self.truth[keep],
        )


def _plain(column: Column, cells: pd.Series) -> Any:
    return cells.iloc[0] if column.dates and not cells.hasnans else column.plain(cells)[0]


def example_rows(study: StudyLike, tree: Tree) -> Cases:
    """For a report: a few held-out rows, of those on which tree and model differ most if there are any."""
    held_out = Cases.held_out(study, tree)
    return (held_out.differing() or held_out).first(MOST_EXAMPLES)


def table_of(study: StudyLike, row: Mapping[str, Any]) -> pd.DataFrame:
    """A row of plain values as the model takes it."""
    return conformed(pd.DataFrame([dict(row)]), as_frame(study.growth.rows))


def model_answer(study: StudyLike, tree: Tree, row: Mapping[str, Any]) -> tuple[Target, Answer, float | None]:
    """For a row of plain values: a target that knows the model's answer, that answer, and its probability."""
    answers = study.oracle.ask(table_of(study, row))
    target = tree.target.including(answers)
    [answer] = target.read(answers)
    if answers.probabilities is None or not tree.classes:
        return target, answer, None
    return target, answer, float(answers.probabilities[0, answer])
