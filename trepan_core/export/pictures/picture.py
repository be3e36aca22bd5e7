"""SVG, PNG and PDF: the screen's cards and curves, standing still."""

from collections.abc import Iterator
from html import escape
from math import ceil, sqrt
from typing import Any

import vl_convert

from trepan_core.errors import SettingsError
from trepan_core.export.pictures.cards import usual_card
from trepan_core.export.pictures.diagram import Diagram
from trepan_core.export.pictures.excerpt import Excerpt, excerpt_of
from trepan_core.export.pictures.palette import FAINT_INK, INK, LINE, PAPER
from trepan_core.export.pictures.typesetting import FONT, FONT_SIZE, text_width, wrap
from trepan_core.phrases import reading_order
from trepan_core.tree import Tree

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


def to_legible_svg(tree: Tree) -> str:
    """As many levels as fit a notebook's width without shrinking the text."""
    if tree.is_list:
        return to_svg(tree)
    picture = _Picture(tree, excerpt_of(tree, 1, None))
    for depth in range(2, min(12, max(node.depth for node in tree.nodes)) + 1):
        deeper = _Picture(tree, excerpt_of(tree, depth, None))
        if deeper.width > _NOTEBOOK_WIDTH:
            break
        picture = deeper
    return picture.svg()


class _Picture:
    def __init__(self, tree: Tree, excerpt: Excerpt) -> None:
        self.tree, self.excerpt = tree, excerpt
        self.colours = tree.target.colours
        cards = {node.path: usual_card(tree, node, excerpt.met.get(node.path)) for node in excerpt.nodes}
        self.diagram = Diagram(tree, cards, tree.is_list)

        box = self.diagram.box
        self.width = max(_MIN_WIDTH, ceil(box.width)) + 2 * _MARGIN
        self.legend = list(self._legend_places())
        self.origin = round((self.width - box.width) / 2 - box.left), self.legend[-1][-1] + _MARGIN
        notes = [*tree.footnotes, *filter(None, [tree.target.note])]
        self.note = [line for note in notes for line in wrap(note, self.width - 2 * _MARGIN, _NOTE_LINES)]
        self.height = self.origin[1] + ceil(box.height) + _MARGIN + 8 + _LEGEND_LINE * len(self.note)

    def svg(self, scale: float = 1) -> str:
        return "\n".join([
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            f'width="{self.width * scale:g}" height="{self.height * scale:g}" '
            f'font-family="{FONT}" font-size="{FONT_SIZE}">',
            f'<rect width="100%" height="100%" fill="{PAPER}"/>',
            *self._legend(),
            '<g transform="translate({} {})">'.format(*self.origin),
            self.diagram.shapes(self.excerpt.way),
            *(self._count_hidden(*pair) for pair in self.excerpt.n_hidden.items()),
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

    def _count_hidden(self, path: str, n_hidden: int) -> str:
        caption, (x, y) = f"+{n_hidden} more", self.diagram.places[path]
        width = ceil(text_width(caption)) + 14
        return (
            f'<g transform="translate({x} {y + self.diagram.cards[path].height - 2})">'
            f'<rect x="{-width / 2:g}" width="{width}" height="16" rx="8" fill="{PAPER}" stroke="{LINE}"/>'
            f'<text y="12" text-anchor="middle" fill="{INK}">{caption}</text></g>'
        )
