"""The tree as indented text, and a list as numbered rules."""

from collections.abc import Callable, Iterator

from trepan_core.tree import Node, Tree
from trepan_core.tree.condition_text import condition_lines, heading
from trepan_core.tree.nodes import NO, YES

_BRANCHES = {YES: "├─ yes: ", NO: "└─ no: ", "": ""}
_MARGINS = {YES: "│  ", NO: "   "}


def to_text(tree: Tree, outcome_at: Callable[[Node], str] = lambda _: "") -> str:
    def answer(leaf: Node) -> str:
        really = [f"in reality {outcome}"] if (outcome := outcome_at(leaf)) else []
        return f"{tree.words(leaf)} ({'; '.join(tree.remarks(leaf) + really)})"

    lines = _list_lines(tree, answer) if tree.is_list else _tree_lines(tree, answer)
    notes = [*tree.footnotes, *filter(None, [tree.target.note])]
    return "".join(f"{line}\n" for line in (*lines, *[""] * bool(notes), *notes))


def _list_lines(tree: Tree, answer: Callable[[Node], str]) -> Iterator[str]:
    *leaves, last = tree.leaves
    for number, leaf in enumerate(leaves, 1):
        conditions = " and ".join(tree.rule(leaf).parts(brief=True))
        yield f"{number}. {'If' if number == 1 else 'Otherwise, if'} {conditions}: {answer(leaf)}"
    yield f"{'Otherwise' if leaves else 'Always'}: {answer(last)}"


def _tree_lines(tree: Tree, answer: Callable[[Node], str]) -> Iterator[str]:
    for node in tree.nodes:
        margins = [_MARGINS[turn] for turn in node.path]
        start = "".join(margins[:-1]) + _BRANCHES[node.path[-1:]]
        if not node.test:
            yield f"{start}→ {answer(node)}"
            continue
        lines = condition_lines(node.test, tree.schema, brief=True)
        yield start + (heading(node.test) or lines.pop())
        yield from (f"{''.join(margins)}│ • {line}" for line in lines)
