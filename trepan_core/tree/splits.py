"""A finished tree as a series of splits, for showing it grow without rewriting a test."""

from collections.abc import Sequence
from dataclasses import replace

from trepan_core.tree.nodes import ROOT, Node
from trepan_core.tree.tree import Tree


def best_first(tree: Tree) -> list[Node]:
    """Its tests in TREPAN's order: next comes the one at the leaf that holds the most mistakes."""
    order, waiting = [], [tree.root] if tree.tests else []
    while waiting:
        waiting.sort(key=lambda node: node.reach * (1 - node.fidelity))
        order.append(waiting.pop())
        waiting += [child for child in tree.children(order[-1]) if child.test]
    return order


def after(tree: Tree, splits: Sequence[Node]) -> Tree:
    """The tree with only these of its tests."""
    made = {node.path for node in splits}
    nodes = (node for node in tree.nodes if node.path == ROOT or node.path[:-1] in made)
    return replace(
        tree, nodes=tuple(node if node.path in made else replace(node, test=None) for node in nodes)
    )
