"""The tree as indented text."""

from collections.abc import Iterator

from trepan_core.tree import Node, Tree
from trepan_core.tree.condition_text import condition_lines, heading
from trepan_core.tree.nodes import NO, YES

_BRANCHES = {YES: "├─ yes: ", NO: "└─ no: ", "": ""}
_MARGINS = {YES: "│  ", NO: "   "}


def to_text(tree: Tree) -> str:
    lines = "".join(f"{line}\n" for node in tree.nodes for line in _lines(tree, node))
    return f"{lines}\n{tree.target.note}\n" if tree.target.note else lines


def _lines(tree: Tree, node: Node) -> Iterator[str]:
    margins = [_MARGINS[turn] for turn in node.path]
    start = "".join(margins[:-1]) + _BRANCHES[node.path[-1:]]
    if not node.test:
        yield f"{start}→ {tree.words(node)} ({'; '.join(node.remarks)})"
    elif node.test.n == 1:
        yield start + condition_lines(node.test, tree.schema)[0]
    else:
        yield start + heading(node.test)
        yield from (f"{''.join(margins)}│ • {line}" for line in condition_lines(node.test, tree.schema))
