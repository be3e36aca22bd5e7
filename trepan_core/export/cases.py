"""A tree as lists of cases, for code. SQL and Python both limit how deep statements may nest."""

from dataclasses import dataclass

from trepan_core.tables.schema import Category
from trepan_core.tree import Test, Tree
from trepan_core.tree.nodes import NO, ROOT, YES


@dataclass(frozen=True)
class Cases:
    """The first test that a row passes leads on to more cases. A row that passes none gets `otherwise`."""

    branches: list[tuple[Test, "Cases"]]
    otherwise: Category


def cases_of(tree: Tree) -> Cases:
    """Only the smaller side of a test is nested, so 1,023 nodes of any shape nest nine deep at most."""
    sizes: dict[str, int] = {}
    for node in reversed(tree.nodes):
        sizes[node.path] = 1 + sizes.get(node.path + YES, 0) + sizes.get(node.path + NO, 0)

    def cases_from(path: str) -> Cases:
        branches = []
        while test := tree[path].test:
            nested, rest = sorted((YES, NO), key=lambda turn: sizes[path + turn])
            branches.append((test if nested == YES else test.negated(), cases_from(path + nested)))
            path += rest
        return Cases(branches, tree.classes[tree[path].label])

    return cases_from(ROOT)
