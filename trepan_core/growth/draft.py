"""The tree while it grows. Each change to it returns the step that reports the change."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

import numpy as np

from trepan_core.binning.masks import MaskTest, Region
from trepan_core.growth import narration
from trepan_core.growth.search.tidying import as_test, reads_better_negated, tidy
from trepan_core.growth.steps import Action, Step
from trepan_core.growth.stopping import is_pure
from trepan_core.sampling.evidence import Evidence
from trepan_core.settings import Settings
from trepan_core.tree import Node, Stop, Tree
from trepan_core.tree.nodes import NO, ROOT, YES


class Sampler(Protocol):
    def top_up(self, region: Region, rows: np.ndarray, floor: int) -> np.ndarray:
        """The region's rows, with synthetic ones added until there are `floor`."""


class Draft:
    def __init__(self, evidence: Evidence, sampler: Sampler, settings: Settings) -> None:
        self._evidence = evidence
        self._sampler = sampler
        self._settings = settings
        self._reported_rows = len(evidence)
        self.tests: dict[str, MaskTest] = {}
        self.rows = {ROOT: np.arange(len(evidence))}
        """The rows in each leaf."""
        self._nodes = {ROOT: self._node(ROOT, self.rows[ROOT])}
        self._promise = {ROOT: 0.0}
        """For each leaf that may yet be split: reach × (1 − fidelity)."""

    @property
    def conditions_allowed(self) -> int:
        """In the next test."""
        most, budget = self._settings.max_conditions, self._settings.max_total_conditions
        return most if budget is None else min(most, budget - sum(test.n for test in self.tests.values()))

    @property
    def limit_reached(self) -> Stop | None:
        if len(self._nodes) + 2 > self._settings.max_nodes:
            return Stop.MAX_NODES
        return None if self.conditions_allowed else Stop.MAX_TOTAL_CONDITIONS

    def most_promising_leaf(self) -> str | None:
        return max(self._promise, key=self._promise.__getitem__, default=None)

    def region(self, path: str) -> Region:
        tests = (self.tests[path[:depth]] for depth in range(len(path)))
        return tuple(test if turn == YES else test.negated() for test, turn in zip(tests, path, strict=True))

    def top_up(self, path: str) -> bool:
        """Bring a leaf up to MIN_EXAMPLES_PER_NODE rows. False if its region is too thin for that."""
        floor = self._settings.min_examples_per_node
        rows = self._sampler.top_up(self.region(path), self.rows[path], floor)
        if len(rows) > len(self.rows[path]):
            self.rows[path], self._nodes[path] = rows, self._node(path, rows)
        return len(rows) >= floor

    def start(self) -> Step:
        return self._step(Action.START, self._nodes[ROOT])

    def split(self, path: str, found: MaskTest) -> Step:
        rows = self.rows.pop(path)
        found = found.negated() if reads_better_negated(found, self._evidence, rows) else found
        test = self.tests[path] = tidy(found, self._evidence, rows)
        self._nodes[path] = replace(self._nodes[path], test=as_test(test, self._evidence.bins))
        del self._promise[path]
        passes = test.passes(self._evidence.binned, rows)
        for child, part in (path + YES, rows[passes]), (path + NO, rows[~passes]):
            self.rows[child], self._nodes[child] = part, self._node(child, part)
            node = self._nodes[child]
            costs = np.array(node.shares) * self._evidence.class_weights
            self._promise[child] = node.reach * (costs.sum() - costs[node.label])
        return self._step(Action.SPLIT, self._nodes[path])

    def close(self, path: str, stop: Stop) -> Step:
        del self._promise[path]
        self._nodes[path] = replace(self._nodes[path], stop=stop)
        return self._step(Action.CLOSE, self._nodes[path])

    def replant(self, tests: dict[str, MaskTest]) -> None:
        """Take other tests, and top up the nodes that they leave short of rows."""
        self.tests = dict(tests)
        for _ in self._descend(floor=self._settings.min_examples_per_node):
            pass

    def recount(self) -> None:
        """Count every node afresh: rows drawn for a node belong to its ancestors too."""
        stops = {path: node.stop for path, node in self._nodes.items() if path not in self.tests}
        self._nodes = {
            path: replace(self._node(path, rows), stop=stops.get(path)) for path, rows in self._descend()
        }

    def report_refinement(self) -> Step:
        """Describe the replanted tree, with each test the way round that reads best."""
        earlier, turned, paths = self._tree(), {}, {ROOT: ROOT}
        for path, rows in self._descend():
            if test := self.tests.get(path):
                swaps, new = reads_better_negated(test, self._evidence, rows), paths[path]
                turned[new] = test.negated() if swaps else test
                yes, no = (NO, YES) if swaps else (YES, NO)
                paths |= {path + YES: new + yes, path + NO: new + no}
        # A reason for stopping belonged to a leaf of the old tests.
        self.tests, self._nodes = turned, {}
        self.recount()
        return self._step(Action.REFINE, self._nodes[ROOT], earlier)

    def finish(self) -> Step:
        """Merge sibling leaves of one class, and give each leaf its reason for being one."""
        earlier, limit = self._tree(), self.limit_reached
        for path in sorted(self.tests, key=len, reverse=True):
            yes, no = self._nodes[path + YES], self._nodes[path + NO]
            if yes.is_leaf and no.is_leaf and yes.label == no.label:
                del self.tests[path], self._nodes[yes.path], self._nodes[no.path]
                self._nodes[path] = replace(self._nodes[path], test=None, stop=Stop.MERGED)
        for path, node in self._nodes.items():
            if node.is_leaf and not node.stop:
                reason = Stop.PURE if is_pure(node.fidelity, sum(node.counts)) else limit or Stop.NO_GAIN
                self._nodes[path] = replace(node, stop=reason)
        return self._step(Action.FINISH, self._nodes[ROOT], earlier)

    def _descend(self, floor: int = 0) -> Iterator[tuple[str, np.ndarray]]:
        """Every node with its rows, from the root down, tidying each test for the rows that now reach it."""
        evidence = self._evidence
        pending = [(ROOT, np.arange(len(evidence)))]
        while pending:
            path, rows = pending.pop()
            if path in self.tests:
                if len(rows) < floor:
                    rows = self._sampler.top_up(self.region(path), rows, floor)
                test = self.tests[path] = tidy(self.tests[path], evidence, rows)
                passes = test.passes(evidence.binned, rows)
                pending += (path + NO, rows[~passes]), (path + YES, rows[passes])
            yield path, rows

    def _node(self, path: str, rows: np.ndarray) -> Node:
        evidence = self._evidence
        labels, weights = evidence.labels[rows], evidence.weights[rows]
        masses = np.bincount(labels, weights, evidence.n_classes)
        reach = masses.sum()
        probabilities = None
        if evidence.probabilities is not None:
            mean = np.einsum("r,rk->k", weights / reach, evidence.probabilities.take(rows, axis=0))
            probabilities = tuple(mean.tolist())
        return Node(
            path,
            label=int((masses * evidence.class_weights).argmax()),
            reach=min(float(reach), 1.0) if path else 1.0,
            shares=tuple((masses / reach).tolist()),
            counts=tuple(np.bincount(labels, minlength=evidence.n_classes).tolist()),
            n_real=int(np.count_nonzero(rows < evidence.n_real)),
            probabilities=probabilities,
            test=as_test(self.tests[path], evidence.bins) if path in self.tests else None,
        )

    def _tree(self) -> Tree:
        evidence = self._evidence
        nodes, pending = [], [ROOT]
        while pending:
            nodes.append(_with_classes(self._nodes[pending.pop()], evidence.n_classes))
            if nodes[-1].test:
                pending += nodes[-1].path + NO, nodes[-1].path + YES
        weights = tuple(evidence.class_weights.tolist()) if evidence.is_balanced else None
        return Tree(tuple(nodes), evidence.bins.schema, evidence.oracle.classes, weights)

    def _step(self, action: Action, node: Node, earlier: Tree | None = None) -> Step:
        drawn, self._reported_rows = len(self._evidence) - self._reported_rows, len(self._evidence)
        step = Step(
            action,
            self._tree(),
            node.path,
            node.reach,
            narration.fidelity(earlier) if earlier else node.fidelity,
            node.n_real,
            node.n_synthetic,
            drawn,
            self._evidence.n_queries,
            sentence="",
            test=node.test if action is Action.SPLIT else None,
        )
        return replace(step, sentence=narration.sentence(step, earlier, self._settings))


def _with_classes(node: Node, n_classes: int) -> Node:
    """A model that gives only labels may show a new class after the node was counted."""
    lacking = n_classes - len(node.counts)
    return (
        replace(node, shares=node.shares + (0.0,) * lacking, counts=node.counts + (0,) * lacking)
        if lacking
        else node
    )
