"""What cards are made of: a frame, lines of text with their marks, and a bar of the model's answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape

from trepan_core.export.pictures.palette import FAINT_INK, INK, LINE, PAPER
from trepan_core.export.pictures.typesetting import text_width
from trepan_core.tree import Node

MARGIN, LINE_HEIGHT, GUTTER, TINT = 8, 14, 12, 0.17
_BAR_HEIGHT, _SPACE = 6, 5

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
class Phrase:
    text: str
    style: str = "plain"
    indent: int = 0
    mark: str = ""

    @property
    def width(self) -> float:
        return self.indent + text_width(self.text, bold=self.style == "bold")

    def drawn(self, baseline: int, left: float, centre: float) -> str:
        pen = 'fill="none" stroke-linecap="round"'
        mark = self.mark and f'<path {self.mark} transform="translate({left:.0f} {baseline})" {pen}/>'
        place = f'x="{centre:g}" text-anchor="middle"' if centre else f'x="{left + self.indent:.0f}"'
        return f'{mark}<text {place} y="{baseline}" {_STYLES[self.style]}>{escape(self.text)}</text>'


Line = Sequence[Phrase]


@dataclass(frozen=True)
class Card:
    width: int
    lines: Sequence[Line]
    node: Node | None = None
    """None for a card that stands for a part of the tree which is left out."""
    colours: Sequence[str] = ()
    has_bar: bool = False
    is_centred: bool = False

    @property
    def height(self) -> int:
        return len(self.lines) * LINE_HEIGHT + 11 + (_BAR_HEIGHT + 2) * self.has_bar

    @property
    def colour(self) -> str | None:
        """Only a leaf has one."""
        return self.colours[self.node.label] if self.node and self.node.is_leaf else None

    @cached_property
    def svg(self) -> str:
        """Drawn from its top left corner, in light colours that a style sheet can replace by class."""
        return "".join([*self._frame(), *self._text(), *self._bar()])

    def _frame(self) -> Iterator[str]:
        box, dashes = f'width="{self.width}" height="{self.height}" rx="7"', 'stroke-dasharray="4 3"'
        yield f'<rect class="paper" {box} fill="{PAPER}" stroke="{LINE}" {"" if self.node else dashes}/>'
        if self.node and (colour := self.colour):
            fill = f'fill="{colour}" fill-opacity="{TINT}"'
            fill = f'fill="none" {dashes}' if self.node.is_divided else fill
            yield f'<rect {box} {fill} stroke="{colour}" stroke-width="1.5"/>'

    def _text(self) -> Iterator[str]:
        for number, line in enumerate(self.lines, 1):
            left = float(MARGIN)
            for phrase in line:
                yield phrase.drawn(number * LINE_HEIGHT + 3, left, self.is_centred * self.width / 2)
                left += phrase.width + _SPACE

    def _bar(self) -> Iterator[str]:
        if not (self.has_bar and self.node):
            return
        left, top = float(MARGIN), self.height - _BAR_HEIGHT - 5
        for share, colour in zip(self.node.shares, self.colours, strict=True):
            length = share * (self.width - 2 * MARGIN)
            # The gap tells neighbours apart without their colours.
            if length > 1:
                yield (
                    f'<rect x="{left + 0.4:.1f}" y="{top}" width="{length - 0.8:.1f}" height="{_BAR_HEIGHT}" '
                    f'rx="1.5" fill="{colour}"/>'
                )
            left += length


def flowed(groups: Iterable[Line], width: int) -> list[Line]:
    """As many groups to a line as a card of this width takes. None is broken over lines."""
    lines: list[Line] = []
    for group in groups:
        if lines and sum(one.width + _SPACE for one in (*lines[-1], *group)) <= width - 2 * MARGIN + _SPACE:
            group = [*lines.pop(), *group]
        lines.append(group)
    return lines


def answer_phrase(words: str, node: Node) -> Phrase:
    return Phrase(words, "plain" if node.is_divided else "bold")
