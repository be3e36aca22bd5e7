"""SVG, PNG and PDF: the screen's cards and curves, standing still."""

from collections.abc import Iterator
from html import escape
from math import ceil, sqrt
from typing import Any

import vl_convert

from trepan_core.errors import SettingsError
from trepan_core.export.pictures.card_parts import Card
from trepan_core.export.pictures.cards import card_of, edge_width
from trepan_core.export.pictures.excerpt import Excerpt, excerpt_of
from trepan_core.export.pictures.ladder import RAIL, RUNG
from trepan_core.export.pictures.layout import LEVEL_GAP, lay_out
from trepan_core.export.pictures.palette import FAINT_INK, INK, LINE, PAPER
from trepan_core.export.pictures.typesetting import FONT, FONT_SIZE, text_width, wrap
from trepan_core.phrases import reading_order
from trepan_core.tree import Node, Tree
from trepan_core.tree.nodes import YES

_MARGIN, _LEGEND_LINE, _MIN_WIDTH = 20, 18, 320
_PNG_SCALE, _PNG_PIXELS, _PNG_SIDE = 3, 8_000_000, 32_000
_PDF_SIDE = 14_400  # the largest page that Acrobat opens
_NOTEBOOK_WIDTH, _NOTE_LINES = 1_100, 20
_LEGEND_TITLE = "The model's answers:"


def to_svg(tree: Tree, max_depth: int | None = None, highlight: Any = None) -> str:
    return _Picture(tree, excerpt_of(tree, max_depth, highlight)).svg()


def to_png(tree: Tree, max_depth: int | None = None, highlight: Any = None) -> bytes:
    """Sharp enough for a slide. A large tree gets coarser, but never coarser than on screen."""
    picture = _Picture(tree, excerpt_of(tree, max_depth, highlight))
    scale = min(_PNG_SCALE, max(1, sqrt(_PNG_PIXELS / (picture.width * picture.height))))
    if (
        picture.width * picture.height * scale**2 > 10 * _PNG_PIXELS
        or max(picture.width, picture.height) * scale > _PNG_SIDE
    ):
        raise SettingsError(
            f"A legible PNG of this tree would be {picture.width:,} by {picture.height:,} pixels, which few "
            "programs open. Limit its depth, or use SVG or PDF."
        )
    return vl_convert.svg_to_png(picture.svg(), scale=scale)


def to_pdf(tree: Tree, max_depth: int | None = None, highlight: Any = None) -> bytes:
    picture = _Picture(tree, excerpt_of(tree, max_depth, highlight))
    return vl_convert.svg_to_pdf(picture.svg(scale=min(1, _PDF_SIDE / max(picture.width, picture.height))))


def to_legible_svg(tree: Tree, width: int = _NOTEBOOK_WIDTH) -> str:
    """As many levels as fit the width without shrinking the text."""
    if tree.is_list:
        return to_svg(tree)
    picture = _Picture(tree, excerpt_of(tree, 1, None))
    for depth in range(2, min(12, max(node.depth for node in tree.nodes)) + 1):
        deeper = _Picture(tree, excerpt_of(tree, depth, None))
        if deeper.width > width:
            break
        picture = deeper
    return picture.svg()


class _Picture:
    def __init__(self, tree: Tree, excerpt: Excerpt) -> None:
        self.tree, self.excerpt = tree, excerpt
        self.colours = tree.target.colours
        self.cards = {node.path: card_of(tree, node, excerpt.met.get(node.path)) for node in excerpt.nodes}
        self.places = lay_out(self.cards, tree.is_list)

        left = min(x - self.cards[path].width / 2 for path, (x, _) in self.places.items())
        right = max(x + self.cards[path].width / 2 for path, (x, _) in self.places.items())
        bottom = max(y + self.cards[path].height for path, (_, y) in self.places.items())
        self.width = max(_MIN_WIDTH, ceil(right - left)) + 2 * _MARGIN
        self.legend = list(self._legend_places())
        self.origin = round((self.width - left - right) / 2), self.legend[-1][-1] + _MARGIN
        notes = [*tree.footnotes, *filter(None, [tree.target.note])]
        self.note = [line for note in notes for line in wrap(note, self.width - 2 * _MARGIN, _NOTE_LINES)]
        self.height = self.origin[1] + bottom + _MARGIN + 8 + _LEGEND_LINE * len(self.note)

    def svg(self, scale: float = 1) -> str:
        nodes = self.excerpt.nodes
        return "\n".join([
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            f'width="{self.width * scale:g}" height="{self.height * scale:g}" '
            f'font-family="{FONT}" font-size="{FONT_SIZE}">',
            f'<rect width="100%" height="100%" fill="{PAPER}"/>',
            *self._legend(),
            '<g transform="translate({} {})">'.format(*self.origin),
            *(self._edge(node) for node in nodes[1:]),
            *(self._node(node, self.cards[node.path]) for node in nodes),
            "</g></svg>\n",
        ])  # fmt: skip

    def _legend_places(self) -> Iterator[tuple[int, str, float, int]]:
        names, answered = self.tree.target.legend, {node.label for node in self.excerpt.nodes}
        listed = [label for label in reading_order(names) if len(names) <= 12 or label in answered]
        x, y = _MARGIN + text_width(_LEGEND_TITLE) + 12, _MARGIN + 4
        for label in listed:
            name = " ".join(wrap(names[label], 140, max_lines=2))
            if x + text_width(name) + 14 > self.width - _MARGIN:
                x, y = _MARGIN, y + _LEGEND_LINE
            yield label, name, x, y
            x += text_width(name) + 28

    def _legend(self) -> Iterator[str]:
        yield f'<text x="{_MARGIN}" y="{_MARGIN + 4}" fill="{FAINT_INK}">{_LEGEND_TITLE}</text>'
        for label, name, x, y in self.legend:
            colour = self.colours[label]
            yield f'<rect x="{x:.0f}" y="{y - 9}" width="10" height="10" rx="3" fill="{colour}"/>'
            yield f'<text x="{x + 14:.0f}" y="{y}" fill="{INK}">{escape(name)}</text>'
        for above, line in enumerate(reversed(self.note)):
            y = self.height - _MARGIN + 8 - above * _LEGEND_LINE
            yield f'<text x="{_MARGIN}" y="{y}" fill="{FAINT_INK}">{escape(line)}</text>'

    def _edge(self, node: Node) -> str:
        width, way = edge_width(self.tree, node), self.excerpt.way
        curve, x, y, anchor = (self._ladder_course if self.tree.is_list else self._course)(node, width)
        colour, opacity, ink = self.colours[node.label], 0.25 if way else 0.55, f'fill="{FAINT_INK}"'
        if node.path in way:
            colour, opacity, ink = INK, 0.85, f'fill="{INK}" font-weight="bold"'
        return (
            f'<path d="{curve}" fill="none" stroke="{colour}" stroke-opacity="{opacity}" '
            f'stroke-width="{width}"/><text x="{x:g}" y="{y:g}" text-anchor="{anchor}" '
            f"{ink}>{'yes' if node.path.endswith(YES) else 'no'}</text>"
        )

    def _course(self, node: Node, width: float) -> tuple[str, float, float, str]:
        """The line, and the place and anchor of its word, as in view/edges.js.

        It turns only below its parent's level, so that it crosses no card.
        """
        parent, (parent_x, parent_y) = self.cards[node.path[:-1]], self.places[node.path[:-1]]
        (x, y), (side, anchor) = (
            self.places[node.path],
            (-1, "end") if node.path.endswith(YES) else (1, "start"),
        )
        from_x = round(parent_x + side * min(parent.width / 5, abs(x - parent_x) / 2))
        curve = f"C{from_x} {y - LEVEL_GAP // 3} {x} {y - LEVEL_GAP * 2 // 3} {x} {y}"
        return (
            f"M{from_x} {parent_y + parent.height}V{y - LEVEL_GAP}{curve}",
            x + side * (width / 2 + 5),
            y - 6,
            anchor,
        )

    def _ladder_course(self, node: Node, width: float) -> tuple[str, float, float, str]:
        parent, (_, parent_y) = self.cards[node.path[:-1]], self.places[node.path[:-1]]
        (x, y), rail = self.places[node.path], RAIL - parent.width / 2
        if not node.path.endswith(YES):
            return f"M{rail:g} {parent_y + parent.height}V{y}", rail + width / 2 + 5, y - 3, "start"
        start, end = parent.width / 2, x - self.cards[node.path].width / 2
        return f"M{start:g} {y + RUNG}H{end:g}", (start + end) / 2, y + RUNG - width / 2 - 3, "middle"

    def _node(self, node: Node, card: Card) -> str:
        (x, y), way = self.places[node.path], self.excerpt.way
        parts = [card.svg]
        if node.path in way:
            parts.append(
                f'<rect width="{card.width}" height="{card.height}" rx="7" fill="none" stroke="{INK}"/>'
            )
        if n_hidden := self.excerpt.n_hidden.get(node.path):
            caption = f"+{n_hidden} more"
            width = ceil(text_width(caption)) + 14
            parts.append(
                f'<g transform="translate({card.width / 2:g} {card.height - 2})">'
                f'<rect x="{-width / 2:g}" width="{width}" height="16" rx="8" '
                f'fill="{PAPER}" stroke="{LINE}"/>'
                f'<text y="12" text-anchor="middle" fill="{INK}">{caption}</text></g>'
            )
        faded = ' opacity=".68"' if way and node.path not in way else ""
        place = f'transform="translate({x - card.width / 2:g} {y})"'
        return f'<g data-path="{node.path}" {place}{faded}>{"".join(parts)}</g>'
