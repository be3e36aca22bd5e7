"""A list drawn as a ladder: one wide card a rule, with its answer beside it and the next rule below."""

from collections.abc import Iterator, Mapping, Sequence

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
from trepan_core.export.pictures.typesetting import wrap
from trepan_core.tree import Node, Test, Tree
from trepan_core.tree.condition_text import condition_lines
from trepan_core.tree.nodes import NO, YES
from trepan_core.tree.rules import bracketed

RAIL, RUNG = 24, 12
"""How far from a card's left its "no" leaves, and how far from its top its "yes"."""
_RULE_WIDTH, _ANSWER_WIDTH, _ACROSS, _DOWN, _SPACE = 428, 228, 32, 14, 5


def ladder_card(tree: Tree, node: Node, met: Sequence[bool] | None) -> Card:
    colours, width = tree.target.colours, _ANSWER_WIDTH if node.path.endswith(YES) else _RULE_WIDTH
    phrases = _rule(node.test, node, tree, met) if node.test else _answer(node, tree)
    parts, row, left = [], 0, float(MARGIN)
    for phrase in phrases:
        if left > MARGIN and left + sum(line.width + _SPACE for line in phrase) > width - MARGIN + _SPACE:
            row, left = row + 1, MARGIN
        for line in phrase:
            parts.append(line.drawn(row, left))
            left += line.width + _SPACE
    height = (row + 1) * LINE_HEIGHT + 11 + BAR_HEIGHT * node.is_leaf
    if node.is_leaf:
        parts += bar(node.shares, colours, top=height - BAR_HEIGHT - 4, width=width - 2 * MARGIN)
    return Card(width, height, frame(node, width, height, colours) + "".join(parts))


def _rule(test: Test, node: Node, tree: Tree, met: Sequence[bool] | None) -> Iterator[list[Line]]:
    """In phrases, none of which is broken over lines."""
    for index, words in enumerate(condition_lines(test, tree.schema, brief=True)):
        first, *rest = wrap(bracketed(words) if test.n > 1 else words, _RULE_WIDTH - 70)
        opening = Line("and", "faint") if index else Line(f"{node.depth + 1}. If", "bold")
        yield [opening, Line(first, indent=GUTTER, mark=MARKS[met[index]]) if met else Line(first)]
        yield from ([Line(text)] for text in rest)


def _answer(node: Node, tree: Tree) -> Iterator[list[Line]]:
    if not node.path.endswith(YES):
        yield [Line("Otherwise:" if node.path else "Always:", "bold")]
    yield from ([answer_line(text, node)] for text in wrap(tree.words(node), _ANSWER_WIDTH - 40))
    *caveats, reach = tree.remarks(node)
    for remark in f"· {reach}", *(f"· {caveat}" for caveat in caveats):
        yield from ([Line(text, "faint")] for text in wrap(remark, _ANSWER_WIDTH - 2 * MARGIN))


def ladder_places(cards: Mapping[str, Card]) -> dict[str, tuple[int, int]]:
    """As `lay_out` gives them."""
    places, path, top = {}, "", 0
    while path in cards:
        places[path], height = (0, top), cards[path].height
        if answer := cards.get(path + YES):
            places[path + YES] = (_RULE_WIDTH + _ANSWER_WIDTH) // 2 + _ACROSS, top
            height = max(height, answer.height)
        path, top = path + NO, top + height + _DOWN
    return places
