"""One node as a small piece of SVG. The screen and the pictures are made of the same cards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from math import ceil

from trepan_core.export.pictures.palette import FAINT_INK, INK, LINE, PAPER
from trepan_core.export.pictures.typesetting import text_width, wrap
from trepan_core.tree import Node, Test, Tree
from trepan_core.tree.condition_text import condition_lines, heading

_MARGIN, _LINE_HEIGHT, _BAR_HEIGHT, _GUTTER = 8, 14, 6, 12
_MIN_WIDTH, _CONDITION_WIDTH, _CLASS_WIDTH = 80, 216, 116

_MARKS = {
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
class _Line:
    text: str
    style: str = "plain"
    indent: int = 0
    mark: str = ""

    @property
    def width(self) -> float:
        return self.indent + text_width(self.text, bold=self.style == "bold")


def card_of(tree: Tree, node: Node, met: Sequence[bool] | None = None) -> Card:
    """With `met`, each condition is ticked or crossed."""
    colours = tree.target.colours
    lines = list(_test_lines(node.test, tree, met) if node.test else _leaf_lines(node, tree))
    width = max(_MIN_WIDTH, ceil(max(line.width for line in lines)) + 2 * _MARGIN)
    height = len(lines) * _LINE_HEIGHT + _BAR_HEIGHT + 16

    box = f'width="{width}" height="{height}" rx="7"'
    parts = [f'<rect class="paper" {box} fill="{PAPER}" stroke="{LINE}"/>']
    if node.is_leaf:
        colour = colours[node.label]
        parts += (f'<rect {box} fill="{colour}" fill-opacity=".17" stroke="{colour}" stroke-width="1.5"/>',)
    for index, line in enumerate(lines):
        parts += _drawn(line, baseline=(index + 1) * _LINE_HEIGHT + 3, centre=node.is_leaf * width / 2)
    parts += _bar(node.shares, colours, top=height - _BAR_HEIGHT - 6, width=width - 2 * _MARGIN)
    return Card(width, height, "".join(parts))


def _test_lines(test: Test, tree: Tree, met: Sequence[bool] | None) -> Iterator[_Line]:
    if test.n > 1:
        yield _Line(heading(test), "bold")
    is_marked = test.n > 1 or met is not None
    for index, condition in enumerate(condition_lines(test, tree.schema)):
        mark = _MARKS[met[index] if met else None] if is_marked else ""
        for text in wrap(condition, _CONDITION_WIDTH):
            yield _Line(text, indent=_GUTTER * is_marked, mark=mark)
            mark = ""


def _leaf_lines(node: Node, tree: Tree) -> Iterator[_Line]:
    for text in [tree.words(node)] if node.amount else wrap(tree.words(node), _CLASS_WIDTH):
        yield _Line(text, "bold")
    for remark in node.remarks:
        # "mostly" takes a line of its own where the range would make the leaf wide.
        parts = remark.split(" ", 1) if text_width(remark) > _CLASS_WIDTH else [remark]
        yield from (_Line(part, "faint") for part in parts)


def _drawn(line: _Line, baseline: int, centre: float) -> Iterator[str]:
    if line.mark:
        pen = 'fill="none" stroke-linecap="round"'
        yield f'<path {line.mark} transform="translate({_MARGIN} {baseline})" {pen}/>'
    place = f'x="{centre:g}" text-anchor="middle"' if centre else f'x="{_MARGIN + line.indent}"'
    yield f'<text {place} y="{baseline}" {_STYLES[line.style]}>{escape(line.text)}</text>'


def _bar(shares: Sequence[float], colours: Sequence[str], top: int, width: int) -> Iterator[str]:
    left = float(_MARGIN)
    for share, colour in zip(shares, colours, strict=True):
        length = share * width
        # The gap tells neighbours apart without their colours.
        if length > 1:
            yield (
                f'<rect x="{left + 0.4:.1f}" y="{top}" width="{length - 0.8:.1f}" height="{_BAR_HEIGHT}" '
                f'rx="1.5" fill="{colour}"/>'
            )
        left += length


def edge_width(node: Node) -> float:
    """Of the edge that leads to the node."""
    return round(1.5 + 14 * node.reach, 1)
