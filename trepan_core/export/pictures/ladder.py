"""A tree on its side: of a test's two branches, one goes across and the other down. A list is drawn so."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from trepan_core.export.pictures.card_parts import Card
from trepan_core.tree import Node
from trepan_core.tree.nodes import NO, YES

RAIL, RUNG = 24, 12
"""How far from a card's left the downward branch leaves, and how far from its top the other."""
_ACROSS, _DOWN = 32, 14


class Widths(NamedTuple):
    test: int
    answer: int

    def of(self, node: Node, is_across: bool, is_stub: bool = False) -> int:
        """Cards that hang below one another are equally wide."""
        return self.answer if is_across and (node.is_leaf or is_stub) else self.test


LIST_WIDTHS, PHONE_WIDTHS = Widths(428, 228), Widths(200, 110)


def across(paths: Collection[str]) -> set[str]:
    """Of two siblings, the one with less below it, or else the yes side. `paths` are in pre-order."""
    sizes: dict[str, int] = {}
    for path in reversed([*paths]):
        sizes[path] = 1 + sizes.get(path + YES, 0) + sizes.get(path + NO, 0)
    pairs = ((path + YES, path + NO) for path in paths if path + YES in sizes and path + NO in sizes)
    return {min(pair, key=sizes.__getitem__) for pair in pairs}


def ladder_places(cards: Mapping[str, Card]) -> dict[str, tuple[int, int]]:
    """As `upright_places` gives them."""
    first, beside = next(iter(cards)), across(cards)
    places, top, waiting = {}, 0, [(first, -cards[first].width // 2)]
    while waiting:
        row, height = [waiting.pop()], 0
        for path, left in row:
            card = cards[path]
            places[path], height = (left + card.width // 2, top), max(height, card.height)
            for child in filter(cards.__contains__, (path + YES, path + NO)):
                if child in beside:
                    row.append((child, left + card.width + _ACROSS))
                else:
                    waiting.append((child, left))
        top += height + _DOWN
    return places
