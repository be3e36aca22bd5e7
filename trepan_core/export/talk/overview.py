"""The whole tree in small and without words, with the part that is on the slide filled in."""

from collections.abc import Container, Iterator

from trepan_core.export.pictures.diagram import Diagram
from trepan_core.export.pictures.palette import FAINT_INK, INK, LINE, PAPER
from trepan_core.export.talk.slides import Overview, Placed


def overview(whole: Placed, shown: Diagram) -> Overview:
    on_slide = {path for path, card in shown.cards.items() if card.node}
    return Overview(whole.box, whole.diagram.framed("".join(_shapes(whole, on_slide)), whole.scale))


def _shapes(whole: Placed, on_slide: Container[str]) -> Iterator[str]:
    diagram = whole.diagram

    def pen(path: str) -> str:
        colour, pixels = (INK, 2) if path in whole.way else (LINE, 1)
        return f'stroke="{colour}" stroke-width="{pixels / whole.scale:.1f}"'

    for path in diagram.edges:
        yield f'<path d="{diagram.course(path).line}" fill="none" {pen(path)}/>'
    for path, card in diagram.cards.items():
        box = 'x="{:g}" y="{:g}" width="{:g}" height="{:g}" rx="7"'.format(*diagram.box_of(path))
        fill = (card.colour or FAINT_INK) if path in on_slide else PAPER
        yield f'<rect data-small="{path}" {box} fill="{fill}" {pen(path)}/>'
