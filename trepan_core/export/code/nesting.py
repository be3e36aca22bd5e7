"""A tree as chains of if and else-if, for code. SQL and Python both limit their nesting."""

from dataclasses import dataclass

from trepan_core.tables.schema import Category
from trepan_core.tree import Test, Tree
from trepan_core.tree.nodes import NO, ROOT, YES


@dataclass(frozen=True)
class Chain:
    """The first test that a row passes leads to another chain. One that passes none gets `otherwise`."""

    branches: list[tuple[Test, "Chain"]]
    otherwise: Category


def chain_of(tree: Tree) -> Chain:
    """Only the smaller side of a test is nested, so 1,023 nodes of any shape nest nine deep at most."""
    sizes: dict[str, int] = {}
    for node in reversed(tree.nodes):
        sizes[node.path] = 1 + sizes.get(node.path + YES, 0) + sizes.get(node.path + NO, 0)

    def chain_from(path: str) -> Chain:
        branches = []
        while test := tree[path].test:
            nested, rest = sorted((YES, NO), key=lambda turn: sizes[path + turn])
            branches.append((test if nested == YES else test.negated(), chain_from(path + nested)))
            path += rest
        return Chain(branches, tree.prediction(tree[path]))

    return chain_from(ROOT)
