"""What cards are made of: a frame, lines of text with their marks, and a bar of the model's answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from trepan_core.export.pictures.palette import FAINT_INK, INK, LINE, PAPER
from trepan_core.export.pictures.typesetting import text_width
from trepan_core.tree import Node

MARGIN, LINE_HEIGHT, BAR_HEIGHT, GUTTER = 8, 14, 6, 12

MARKS = {
    None: f'class="bullet" d="M3 -4h.1" stroke="{FAINT_INK}" stroke-width="3.5"',
    True: 'class="met" d="M-.5 -4l2.5 3l5 -7" stroke="#0a8a5f" stroke-width="2"',
    False: 'class="unmet" d="M0 -7.5l6.5 6.5m0 -6.5l-6.5 6.5" stroke="#d0422b" stroke-width="2"',
}
_STYLES = {
    "plain": f'class="plain" fill="{INK}"',
    "faint": f'class="faint" fill="{FAINT_INK}"',
    "bold": f'class="bold" fill="{INK}" font-weight="bold"',
}


@dataclass(frozen=True)
class Card:
    width: int
    height: int
    svg: str
    """Drawn from its top left corner, in light colours that a style sheet can replace by class."""


@dataclass(frozen=True)
class Line:
    text: str
    style: str = "plain"
    indent: int = 0
    mark: str = ""

    @property
    def width(self) -> float:
        return self.indent + text_width(self.text, bold=self.style == "bold")

    def drawn(self, row: int, left: float = MARGIN, centre: float = 0) -> str:
        baseline = (row + 1) * LINE_HEIGHT + 3
        pen = 'fill="none" stroke-linecap="round"'
        mark = self.mark and f'<path {self.mark} transform="translate({left:.0f} {baseline})" {pen}/>'
        place = f'x="{centre:g}" text-anchor="middle"' if centre else f'x="{left + self.indent:.0f}"'
        return f'{mark}<text {place} y="{baseline}" {_STYLES[self.style]}>{escape(self.text)}</text>'


def frame(node: Node, width: int, height: int, colours: Sequence[str]) -> str:
    """A leaf has its answer's colour; only in a dashed outline if the model is divided there."""
    box, colour = f'width="{width}" height="{height}" rx="7"', colours[node.label]
    paper = f'<rect class="paper" {box} fill="{PAPER}" stroke="{LINE}"/>'
    fill = 'fill="none" stroke-dasharray="4 3"' if node.is_divided else f'fill="{colour}" fill-opacity=".17"'
    return paper + f'<rect {box} {fill} stroke="{colour}" stroke-width="1.5"/>' * node.is_leaf


def answer_line(words: str, node: Node) -> Line:
    return Line(words, "plain" if node.is_divided else "bold")


def bar(shares: Sequence[float], colours: Sequence[str], top: int, width: int) -> Iterator[str]:
    left = float(MARGIN)
    for share, colour in zip(shares, colours, strict=True):
        length = share * width
        # The gap tells neighbours apart without their colours.
        if length > 1:
            yield (
                f'<rect x="{left + 0.4:.1f}" y="{top}" width="{length - 0.8:.1f}" height="{BAR_HEIGHT}" '
                f'rx="1.5" fill="{colour}"/>'
            )
        left += length
