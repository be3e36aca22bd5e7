"""From the search tree to the `Tree` that users get, with the evidence behind each node."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from trepan_core.growth.search.tidying import as_test
from trepan_core.growth.search.tree import Fork, Place, Subtree, nodes, walk
from trepan_core.growth.stopping import is_pure
from trepan_core.sampling.evidence import Evidence
from trepan_core.tree import Node, Stop, Tree
from trepan_core.tree.nodes import NO, YES


class Snapshots:
    def __init__(self, evidence: Evidence, shape: str) -> None:
        self._evidence, self._target, self._shape = evidence, evidence.target, shape
        self._nodes: dict[str, Node] = {}

    def take(self, tree: Subtree, changed: Iterable[Place] | None = None) -> Tree:
        """Counts the changed nodes afresh, or else all: rows drawn for a node belong to its ancestors too."""
        evidence = self._evidence
        if changed is None or evidence.target != self._target:
            changed, self._target = walk(tree, evidence.everywhere, evidence.divide), evidence.target
        self._nodes |= {place.path: self._counted(*place) for place in changed}
        return Tree(
            tuple(self._nodes[path] for path, _ in nodes(tree)), evidence.schema, self._target, self._shape
        )

    def _counted(self, path: str, node: Subtree, rows: np.ndarray) -> Node:
        evidence, target = self._evidence, self._target
        answers, weights = evidence.answers[rows], evidence.weights[rows]
        labels, n_labels = target.labels(answers), len(target.legend)
        masses = np.bincount(labels, weights, n_labels)
        reach = masses.sum()
        probabilities = None
        if evidence.probabilities is not None:
            mean = np.einsum("r,rk->k", weights / reach, evidence.probabilities.take(rows, axis=0))
            probabilities = tuple(mean.tolist())
        amount = target.amount(answers, weights)
        return Node(
            path,
            label=int(target.labels(amount.value if amount else evidence.best_answer(rows))),
            reach=min(float(reach), 1.0) if path else 1.0,
            shares=tuple((masses / reach).tolist()),
            counts=tuple(np.bincount(labels, minlength=n_labels).tolist()),
            n_real=int(np.count_nonzero(rows < evidence.n_real)),
            probabilities=probabilities,
            test=as_test(node.test, evidence.bins) if isinstance(node, Fork) else None,
            stop=None if isinstance(node, Fork) else node.stop,
            amount=amount,
        )


def closed(tree: Tree, limit: Stop | None) -> Tree:
    """With sibling leaves of one answer merged, and each leaf given its reason for being one."""
    kept = {node.path: node for node in tree.nodes}
    for node in reversed(tree.nodes):
        if node.test:
            yes, no = kept[node.path + YES], kept[node.path + NO]
            if yes.is_leaf and no.is_leaf and yes.answer == no.answer:
                del kept[yes.path], kept[no.path]
                kept[node.path] = replace(node, test=None, stop=Stop.MERGED)
        elif not node.stop:
            pure = node.amount.is_exact if node.amount else is_pure(node.fidelity, sum(node.counts))
            kept[node.path] = replace(node, stop=Stop.PURE if pure else limit or Stop.NO_GAIN)
    return replace(tree, nodes=tuple(kept.values()))
