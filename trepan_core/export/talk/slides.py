"""What a slide is made of. Sizes are in pixels on a slide of 1280 by 720."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from trepan_core.export.pictures.diagram import Box, Diagram
from trepan_core.export.pictures.typesetting import FONT_SIZE, wrap

WIDTH, HEIGHT = 1_280, 720
LINE_SPACING, BULLET_INDENT = 1.2, 1.1
"""As multiples of the size of the type."""
_MOST_SCALE = 2


class Paragraph(NamedTuple):
    text: str
    size: float
    style: str = "plain"
    """Or "bold", "faint" or "bullet"."""
    space_before: float = 0

    def height_in(self, width: float) -> float:
        room = (width / self.size - BULLET_INDENT * (self.style == "bullet")) * FONT_SIZE
        n_lines = len(wrap(self.text, room, len(self.text) + 1, bold=self.style == "bold"))
        return self.space_before + n_lines * self.size * LINE_SPACING


@dataclass(frozen=True)
class Text:
    box: Box
    paragraphs: tuple[Paragraph, ...]

    @classmethod
    def fitted(cls, box: Box, *paragraphs: Paragraph) -> Self:
        """In smaller type, if that is what it takes."""
        for tenths in range(10, 2, -1):
            shrunk = tuple(
                one._replace(size=one.size * tenths / 10, space_before=one.space_before * tenths / 10)
                for one in paragraphs
                if one.text
            )
            if sum(one.height_in(box.width) for one in shrunk) <= box.height:
                break
        return cls(box, shrunk)


@dataclass(frozen=True)
class Placed:
    """A diagram, as large as its room allows, with the nodes in `way` picked out."""

    diagram: Diagram
    room: Box
    way: frozenset[str] = frozenset()

    @property
    def scale(self) -> float:
        return min(self.diagram.scale_in(self.room), _MOST_SCALE)

    @property
    def box(self) -> Box:
        width, height = (side * self.scale for side in self.diagram.box[2:])
        room = self.room
        return Box(room.left + (room.width - width) / 2, room.top + (room.height - height) / 3, width, height)

    def box_of(self, path: str) -> Box:
        (left, top, width, height), whole = self.diagram.box_of(path), self.diagram.box
        left, top = (
            self.box.left + (left - whole.left) * self.scale,
            self.box.top + (top - whole.top) * self.scale,
        )
        return Box(left, top, width * self.scale, height * self.scale)


@dataclass(frozen=True)
class Overview:
    """The whole tree in small, for an audience that sees only a part of it."""

    box: Box
    svg: str


@dataclass(frozen=True)
class Slide:
    title: Text
    texts: Sequence[Text]
    tree: Placed | None = None
    overview: Overview | None = None
    subject: str | None = None
    """The path of the node that it is about."""
