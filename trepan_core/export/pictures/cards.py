"""One node as a card. The screen, the pictures and the slides are made of the same cards."""

from collections.abc import Iterator, Sequence
from math import ceil

from trepan_core.export.pictures.card_parts import (
    GUTTER,
    MARGIN,
    MARKS,
    Card,
    Line,
    Phrase,
    answer_phrase,
    flowed,
)
from trepan_core.export.pictures.ladder import LIST_WIDTHS, Widths
from trepan_core.export.pictures.typesetting import text_width, wrap
from trepan_core.tree import Node, Test, Tree
from trepan_core.tree.condition_text import condition_lines, heading
from trepan_core.tree.nodes import YES
from trepan_core.tree.rules import bracketed

_MIN_WIDTH, _CONDITION_WIDTH, _CLASS_WIDTH = 80, 216, 116

Met = Sequence[bool] | None
"""Whether a row meets each condition of a test, which is then ticked or crossed."""


def card_of(tree: Tree, node: Node, width: int | None = None, met: Met = None, numbered: bool = True) -> Card:
    """Its words flow across `width`, or without one take a line each. A growing tree is not `numbered`."""
    colours = tree.target.colours
    number = (
        [Phrase(f"Rule {tree.rule_numbers[node.path]}{':' * bool(width)}", "faint")]
        if numbered and node.is_leaf
        else []
    )
    if width is None:
        test = node.test
        phrases = [*_test(test, tree, met, _CONDITION_WIDTH)] if test else [*number, *_leaf(node, tree)]
        return Card(_width_of(phrases), [[one] for one in phrases], node, colours, True, node.is_leaf)
    if node.is_leaf:
        opening = (
            [] if node.path.endswith(YES) else [Phrase("Otherwise:" if node.path else "Always:", "bold")]
        )
        groups: list[Line] = [
            [one] for one in (*(opening if tree.is_list else number), *_answer(node, tree, width))
        ]
    elif tree.is_list:
        groups = [*_rule(node, tree, met, width)]
    else:
        assert node.test
        groups = [[one] for one in _test(node.test, tree, met, width - 2 * MARGIN - GUTTER)]
    return Card(width, flowed(groups, width), node, colours, has_bar=node.is_leaf)


def usual_card(
    tree: Tree, node: Node, met: Met = None, numbered: bool = True, widths: Widths = LIST_WIDTHS
) -> Card:
    """Where there is room for any size: a tree stands upright, and a list is a ladder."""
    width = widths.of(node, node.path.endswith(YES)) if tree.is_list else None
    return card_of(tree, node, width, met, numbered)


def stub(caption: str, width: int | None = None) -> Card:
    """It stands for a part of the tree that is left out."""
    phrases = [Phrase(text, "faint") for text in wrap(caption, width - 2 * MARGIN if width else _CLASS_WIDTH)]
    return Card(width or _width_of(phrases), [[one] for one in phrases], is_centred=width is None)


def edge_width(node: Node, is_ladder: bool) -> float:
    """Of the edge that leads to the node."""
    return round(1.5 + (8 if is_ladder else 14) * node.reach, 1)


def _width_of(phrases: Sequence[Phrase]) -> int:
    return max(_MIN_WIDTH, ceil(max(one.width for one in phrases)) + 2 * MARGIN)


def _test(test: Test, tree: Tree, met: Met, width: int) -> Iterator[Phrase]:
    if test.n > 1:
        yield Phrase(heading(test), "bold")
    is_marked = test.n > 1 or met is not None
    for index, condition in enumerate(condition_lines(test, tree.schema, brief=True)):
        mark = MARKS[met[index] if met else None] if is_marked else ""
        for text in wrap(condition, width):
            yield Phrase(text, indent=GUTTER * is_marked, mark=mark)
            mark = ""


def _leaf(node: Node, tree: Tree) -> Iterator[Phrase]:
    for text in [tree.words(node)] if node.amount else wrap(tree.words(node), _CLASS_WIDTH):
        yield answer_phrase(text, node)
    for remark in tree.remarks(node):
        # "mostly" takes a line of its own where the range would make the leaf wide.
        parts = remark.split(" ", 1) if text_width(remark) > _CLASS_WIDTH else [remark]
        yield from (Phrase(part, "faint") for part in parts)


def _rule(node: Node, tree: Tree, met: Met, width: int) -> Iterator[Line]:
    """A list's test reads as a sentence."""
    assert node.test
    for index, words in enumerate(condition_lines(node.test, tree.schema, brief=True)):
        first, *rest = wrap(bracketed(words) if node.test.n > 1 else words, width - (70 if met else 50))
        opening = Phrase("and", "faint") if index else Phrase(f"{node.depth + 1}. If", "bold")
        yield [opening, Phrase(first, indent=GUTTER, mark=MARKS[met[index]]) if met else Phrase(first)]
        yield from ([Phrase(text)] for text in rest)


def _answer(node: Node, tree: Tree, width: int) -> Iterator[Phrase]:
    room = width - 2 * MARGIN
    yield from (answer_phrase(text, node) for text in wrap(tree.words(node), room, bold=True))
    *caveats, reach = tree.remarks(node)
    for remark in reach, *caveats:
        yield from (Phrase(text, "faint") for text in wrap(f"· {remark}", room))
