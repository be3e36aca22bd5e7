"""Cards in their places, with the edges between them: a whole tree, or a part of one."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import NamedTuple

from trepan_core.export.pictures.card_parts import Card
from trepan_core.export.pictures.cards import edge_width
from trepan_core.export.pictures.ladder import RAIL, RUNG, ladder_places
from trepan_core.export.pictures.layout import LEVEL_GAP, upright_places
from trepan_core.export.pictures.palette import FAINT_INK, INK, LINE
from trepan_core.export.pictures.typesetting import FONT, FONT_SIZE
from trepan_core.tree import Tree
from trepan_core.tree.condition_text import footnotes
from trepan_core.tree.nodes import YES

_OUTLINE = 2
"""Room for the frames of the outermost cards."""


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Course(NamedTuple):
    """An edge's line, and the place and anchor of its word, as in view/edges.js."""

    line: str
    x: float
    y: float
    anchor: str


@dataclass(frozen=True)
class Diagram:
    tree: Tree
    cards: Mapping[str, Card]
    """By path, in pre-order."""
    is_ladder: bool

    @cached_property
    def places(self) -> dict[str, tuple[int, int]]:
        return (ladder_places if self.is_ladder else upright_places)(self.cards)

    def box_of(self, path: str) -> Box:
        (x, y), card = self.places[path], self.cards[path]
        return Box(x - card.width / 2, y, card.width, card.height)

    @cached_property
    def box(self) -> Box:
        boxes = [*map(self.box_of, self.cards)]
        left, right = min(box.left for box in boxes), max(box.left + box.width for box in boxes)
        bottom = max(box.top + box.height for box in boxes)
        return Box(left - _OUTLINE, -_OUTLINE, right - left + 2 * _OUTLINE, bottom + 2 * _OUTLINE)

    def scale_in(self, room: Box) -> float:
        return min(room.width / self.box.width, room.height / self.box.height)

    @property
    def edges(self) -> list[str]:
        """Each by the path that it leads to."""
        return [*self.cards][1:]

    @property
    def is_whole(self) -> bool:
        return sum(card.node is not None for card in self.cards.values()) == self.tree.n_nodes

    def goes_across(self, path: str) -> bool:
        return self.places[path][1] == self.places[path[:-1]][1]

    def edge_width(self, path: str) -> float:
        return edge_width(self.tree[path], self.is_ladder)

    def edge_colour(self, path: str) -> str:
        return self.tree.target.colours[self.tree[path].label] if self.cards[path].node else LINE

    def course(self, path: str) -> Course:
        parent, child, half = self.box_of(path[:-1]), self.box_of(path), self.edge_width(path) / 2
        (x, y), bottom = self.places[path], parent.top + parent.height
        if self.goes_across(path):
            start, end = parent.left + parent.width, child.left
            return Course(f"M{start:g} {y + RUNG}H{end:g}", (start + end) / 2, y + RUNG - half - 3, "middle")
        if self.is_ladder:
            rail = parent.left + RAIL
            return Course(f"M{rail:g} {bottom}V{y}", rail + half + 5, y - 3, "start")
        # It turns only below its parent's level, so that it crosses no card.
        parent_x, (side, anchor) = (
            self.places[path[:-1]][0],
            (-1, "end") if path.endswith(YES) else (1, "start"),
        )
        from_x = round(parent_x + side * min(parent.width / 5, abs(x - parent_x) / 2))
        curve = f"C{from_x} {y - LEVEL_GAP // 3} {x} {y - LEVEL_GAP * 2 // 3} {x} {y}"
        return Course(f"M{from_x} {bottom}V{y - LEVEL_GAP}{curve}", x + side * (half + 5), y - 6, anchor)

    def shapes(self, way: Container[str] = ()) -> str:
        """As SVG. The nodes in `way` are picked out."""
        return "\n".join(
            [*(self._edge(path, way) for path in self.edges), *(self._node(path, way) for path in self.cards)]
        )

    def svg(self, scale: float, way: Container[str] = ()) -> str:
        return self.framed(self.shapes(way), scale)

    def framed(self, shapes: str, scale: float) -> str:
        left, top, width, height = self.box
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:g} {top:g} {width:g} {height:g}" '
            f'width="{width * scale:.1f}" height="{height * scale:.1f}" font-family="{FONT}" '
            f'font-size="{FONT_SIZE}" text-rendering="geometricPrecision">{shapes}</svg>'
        )

    def _edge(self, path: str, way: Container[str]) -> str:
        line, x, y, anchor = self.course(path)
        colour, opacity, ink = self.edge_colour(path), 0.25 if way else 0.55, f'fill="{FAINT_INK}"'
        if path in way:
            colour, opacity, ink = INK, 0.85, f'fill="{INK}" font-weight="bold"'
        return (
            f'<path d="{line}" fill="none" stroke="{colour}" stroke-opacity="{opacity}" '
            f'stroke-width="{self.edge_width(path)}"/><text x="{x:g}" y="{y:g}" text-anchor="{anchor}" '
            f"{ink}>{turn_words(path)}</text>"
        )

    def _node(self, path: str, way: Container[str]) -> str:
        card, (left, top, width, height) = self.cards[path], self.box_of(path)
        test = card.node and card.node.test
        notes = footnotes(test.conditions, self.tree.schema) if test else []
        tip = f"<title>{escape(' '.join(notes))}</title>" if notes else ""
        ring = f'<rect width="{width}" height="{height}" rx="7" fill="none" stroke="{INK}"/>' * (path in way)
        faded = ' opacity=".68"' if way and path not in way else ""
        name = f'data-{"path" if card.node else "stub"}="{path}"'
        return f'<g {name} transform="translate({left:g} {top})"{faded}>{tip}{card.svg}{ring}</g>'


def turn_words(path: str) -> str:
    return "yes" if path.endswith(YES) else "no"
