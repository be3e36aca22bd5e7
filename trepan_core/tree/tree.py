"""The tree: it predicts and prints, and needs neither the model nor the data."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from trepan_core import export
from trepan_core.errors import TrepanError
from trepan_core.models.answers import Answers
from trepan_core.phrases import percent
from trepan_core.tables.schema import Category, Schema
from trepan_core.targets import Classes, Target
from trepan_core.targets.scores import Score
from trepan_core.tree.condition_text import footnotes
from trepan_core.tree.conditions import Test, columns_in
from trepan_core.tree.nodes import NO, ROOT, YES, Node
from trepan_core.tree.rules import Rule, Trace, cells_of, reasons
from trepan_core.tree.wording import Wording

if TYPE_CHECKING:
    import graphviz
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Tree:
    nodes: tuple[Node, ...]
    """In pre-order, the yes side first."""
    schema: Schema
    target: Target
    shape: str = "tree"
    """In a "list" every yes is a leaf, and every test an "all of"."""

    def __repr__(self) -> str:
        return f"Tree(n_nodes={self.n_nodes}, n_leaves={self.n_leaves}, n_conditions={self.n_conditions})"

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each node's place in `nodes`, by its path."""
        return {node.path: index for index, node in enumerate(self.nodes)}

    def __getitem__(self, path: str) -> Node:
        return self.nodes[self.positions[path]]

    @property
    def root(self) -> Node:
        return self[ROOT]

    @property
    def leaves(self) -> list[Node]:
        return [node for node in self.nodes if node.is_leaf]

    @property
    def classes(self) -> tuple[Category, ...]:
        """Empty for a tree of numbers."""
        return self.target.names if isinstance(self.target, Classes) else ()

    @property
    def answers(self) -> np.ndarray:
        """Each node's, in the target's terms."""
        return np.array([node.answer for node in self.nodes])

    @property
    def tests(self) -> list[Test]:
        return [node.test for node in self.nodes if node.test]

    @property
    def n_nodes(self) -> int:
        return len(self.nodes)

    @property
    def n_leaves(self) -> int:
        return len(self.leaves)

    @property
    def n_conditions(self) -> int:
        return sum(test.n for test in self.tests)

    @property
    def n_items(self) -> int:
        """What there is to read: each condition, and each further category or column that one names."""
        return sum(condition.n_items for test in self.tests for condition in test.conditions)

    @property
    def is_list(self) -> bool:
        return self.shape == "list"

    @cached_property
    def rule_numbers(self) -> dict[str, int]:
        """By each leaf's path, in order: a list's own, or else the rule for most rows first."""
        leaves = self.leaves if self.is_list else sorted(self.leaves, key=lambda leaf: -leaf.reach)
        return {leaf.path: number for number, leaf in enumerate(leaves, 1)}

    @property
    def numbered_leaves(self) -> list[Node]:
        return [self[path] for path in self.rule_numbers]

    @property
    def tested_columns(self) -> list[str]:
        return columns_in(condition for test in self.tests for condition in test.conditions)

    @property
    def footnotes(self) -> list[str]:
        return footnotes((condition for test in self.tests for condition in test.conditions), self.schema)

    def words(self, node: Node) -> str:
        """The node's answer."""
        return self.target.words(node.answer)

    def caveat(self, node: Node) -> str:
        """How far the model's own answers stray from a leaf's, if that needs saying."""
        return "model divided" if node.is_divided else self.target.range_words(node.amount)

    def remarks(self, node: Node) -> list[str]:
        """What stands with a leaf's answer."""
        return [*filter(None, [self.caveat(node)]), f"{percent(node.reach)} of rows"]

    def quoted(self, node: Node) -> str:
        """The same within a sentence, where a class needs quotes."""
        return self.words(node) if node.amount else f'"{self.words(node)}"'

    def prediction(self, node: Node) -> Category:
        """The node's answer, as `predict` gives it."""
        return node.amount.value if node.amount else self.classes[node.label]

    def children(self, node: Node) -> tuple[Node, Node]:
        """The yes side and the no side."""
        return self[node.path + YES], self[node.path + NO]

    def tests_to(self, node: Node) -> list[Test]:
        """What a row passes on its way to the node, root first. A test that it fails comes negated."""
        turns = ((self[node.path[:depth]].test, turn) for depth, turn in enumerate(node.path))
        return [test if turn == YES else test.negated() for test, turn in turns if test]

    def reach_of(self, path: str, leaves: np.ndarray) -> np.ndarray:
        """Whether each row comes to a node, given the leaves that `apply` found."""
        span = self._span(path)
        return (span.start <= leaves) & (leaves < span.stop)

    def branch(self, path: str) -> tuple[Node, ...]:
        """A node and all below it."""
        return self.nodes[self._span(path)]

    def _span(self, path: str) -> slice:
        first = self.positions[path]
        while self[path].test:
            path += NO
        return slice(first, self.positions[path] + 1)

    def rule(self, node: Node) -> Rule:
        """In a list, a rule has its own conditions only."""
        rule = Rule.of(self._deciding_tests(node), self.schema)
        return replace(rule, n_earlier=node.path.count(NO)) if self.is_list else rule

    def _deciding_tests(self, node: Node) -> list[Test]:
        tests = self.tests_to(node)
        return tests[node.path.count(NO) :] if self.is_list else tests

    def with_words(self, **words: Any) -> "Tree":
        """The same tree in the audience's words; see `Wording`. They replace any that it had."""
        schema, target = Wording.from_keywords(words).applied(self.schema, self.target)
        return replace(self, schema=schema, target=target)

    def trace(self, row: Any) -> Trace:
        """Follow one row: a dict, a Series, a list of values or a table of one row."""
        cells, node, met = cells_of(row, self.schema, self.tested_columns), self.root, {}
        while node.test:
            met[node.path] = tuple(one.holds(one.subject.cell_in(cells)) for one in node.test.conditions)
            node = self[node.path + (YES if sum(met[node.path]) >= node.test.m else NO)]
        return Trace(cells, met, node)

    def apply(self, rows: Any) -> np.ndarray:
        """The leaf that each row reaches, as a position in `nodes`."""
        from trepan_core.tree.routing import route  # numba is slow to import, and a drawing needs none

        return route(self.nodes, self.schema, rows)

    def predict(self, rows: Any) -> np.ndarray:
        """Each row's class, in the model's own labels, or its number."""
        return self.target.predictions(self.answers).take(self.apply(rows))

    def predict_proba(self, rows: Any) -> np.ndarray:
        """How the model's answers divide in each row's leaf. It is not the probability of the outcome."""
        if not self.classes:
            raise TrepanError("This tree gives numbers, so it has no class probabilities. Use predict.")
        labels = np.arange(len(self.classes))
        shares = np.array([node.shares for node in self.nodes]) * self.target.costs(
            labels, np.ones(len(labels))
        )
        return (shares / shares.sum(axis=1, keepdims=True)).take(self.apply(rows), axis=0)

    def fidelity(self, rows: Any, answers: Answers) -> Score:
        """How closely it follows a model that gave these answers."""
        target = self.target.including(answers)
        return target.score(target.read(answers), self.answers.take(self.apply(rows)))

    def reasons(self, row: Any) -> str:
        """Why one row gets its answer, in a sentence."""
        way = self.trace(row)
        n_earlier = way.leaf.path.count(NO) * self.is_list
        return reasons(
            self.quoted(way.leaf), self._deciding_tests(way.leaf), way.cells, self.schema, n_earlier
        )

    def to_text(self) -> str:
        return export.to_text(self)

    def to_rules(self) -> "pd.DataFrame":
        """One row a leaf. `Explanation.to_rules` adds the held-out figures."""
        return export.to_rules(self)

    def to_csv(self) -> str:
        return export.to_csv(self.to_rules())

    def to_svg(self, *, max_depth: int | None = None, highlight: Any = None) -> str:
        """A picture down to `max_depth`. `highlight` is a row, or a node's path, whose way is picked out."""
        return export.to_svg(self, max_depth, highlight)

    def to_png(self, *, max_depth: int | None = None, highlight: Any = None) -> bytes:
        return export.to_png(self, max_depth, highlight)

    def to_pdf(self, *, max_depth: int | None = None, highlight: Any = None) -> bytes:
        return export.to_pdf(self, max_depth, highlight)

    def to_graphviz(self, *, max_depth: int | None = None, highlight: Any = None) -> "graphviz.Digraph":
        return export.to_graphviz(self, max_depth, highlight)

    def to_dot(self, *, max_depth: int | None = None, highlight: Any = None) -> str:
        return export.to_graphviz(self, max_depth, highlight).source

    def to_sql(self, *, dialect: str = "standard") -> str:
        """One CASE expression over the table's columns. `dialect` names the database, such as "mysql"."""
        return export.to_sql(self, dialect)

    def to_python(self) -> str:
        """A module that needs only Python itself, and defines `predict(row: dict)`."""
        return export.to_python(self)

    def to_json(self) -> str:
        return export.tree_to_json(self)

    @staticmethod
    def from_json(text: str | bytes) -> "Tree":
        """From the JSON of a tree, or of an explanation."""
        return export.tree_from_json(text)

    def save(self, path: str | Path, **options: Any) -> None:
        """Write the format that the extension names; `load` opens .json. See `export.Options`."""
        export.save(self, path, **options)

    @staticmethod
    def load(path: str | Path) -> "Tree":
        return export.tree_from_json(export.read_saved(path))

    def _repr_svg_(self) -> str:
        return export.to_legible_svg(self)
