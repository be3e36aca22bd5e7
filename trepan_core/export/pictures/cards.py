"""One node as a small piece of SVG. The screen and the pictures are made of the same cards."""

from collections.abc import Iterator, Sequence
from math import ceil

from trepan_core.export.pictures.card_parts import (
    BAR_HEIGHT,
    GUTTER,
    LINE_HEIGHT,
    MARGIN,
    MARKS,
    Card,
    Line,
    answer_line,
    bar,
    frame,
)
from trepan_core.export.pictures.ladder import ladder_card
from trepan_core.export.pictures.typesetting import text_width, wrap
from trepan_core.tree import Node, Test, Tree
from trepan_core.tree.condition_text import condition_lines, heading

_MIN_WIDTH, _CONDITION_WIDTH, _CLASS_WIDTH = 80, 216, 116


def card_of(tree: Tree, node: Node, met: Sequence[bool] | None = None) -> Card:
    """With `met`, each condition is ticked or crossed."""
    if tree.is_list:
        return ladder_card(tree, node, met)
    colours = tree.target.colours
    lines = list(_test_lines(node.test, tree, met) if node.test else _leaf_lines(node, tree))
    width = max(_MIN_WIDTH, ceil(max(line.width for line in lines)) + 2 * MARGIN)
    height = len(lines) * LINE_HEIGHT + BAR_HEIGHT + 16
    parts = [
        frame(node, width, height, colours),
        *(line.drawn(row, centre=node.is_leaf * width / 2) for row, line in enumerate(lines)),
        *bar(node.shares, colours, top=height - BAR_HEIGHT - 6, width=width - 2 * MARGIN),
    ]
    return Card(width, height, "".join(parts))


def _test_lines(test: Test, tree: Tree, met: Sequence[bool] | None) -> Iterator[Line]:
    if test.n > 1:
        yield Line(heading(test), "bold")
    is_marked = test.n > 1 or met is not None
    for index, condition in enumerate(condition_lines(test, tree.schema, brief=True)):
        mark = MARKS[met[index] if met else None] if is_marked else ""
        for text in wrap(condition, _CONDITION_WIDTH):
            yield Line(text, indent=GUTTER * is_marked, mark=mark)
            mark = ""


def _leaf_lines(node: Node, tree: Tree) -> Iterator[Line]:
    for text in [tree.words(node)] if node.amount else wrap(tree.words(node), _CLASS_WIDTH):
        yield answer_line(text, node)
    for remark in tree.remarks(node):
        # "mostly" takes a line of its own where the range would make the leaf wide.
        parts = remark.split(" ", 1) if text_width(remark) > _CLASS_WIDTH else [remark]
        yield from (Line(part, "faint") for part in parts)


def edge_width(tree: Tree, node: Node) -> float:
    """Of the edge that leads to the node."""
    return round(1.5 + (8 if tree.is_list else 14) * node.reach, 1)
