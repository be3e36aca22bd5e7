"""The story as a PowerPoint file. Each node is a shape with its own text, and each edge is glued to two."""

from datetime import datetime, time
from io import BytesIO
from typing import Any

import vl_convert
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_LINE
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Emu, Pt

from trepan_core.export.pictures.card_parts import LINE_HEIGHT, MARGIN, TINT, Card
from trepan_core.export.pictures.diagram import Box, turn_words
from trepan_core.export.pictures.palette import FAINT_INK, INK, LINE, PAPER
from trepan_core.export.pictures.typesetting import FONT_SIZE
from trepan_core.export.story import Story
from trepan_core.export.talk.slides import BULLET_INDENT, HEIGHT, WIDTH, Placed, Slide, Text
from trepan_core.export.talk.telling import story_slides

_TITLE_ONLY = 5
_TOP, _LEFT, _BOTTOM, _RIGHT = range(4)
"""A rectangle's points for connectors."""


def to_pptx(story: Story) -> bytes:
    deck = _empty_deck(story)
    for slide in story_slides(story):
        _fill(deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY]), slide)
    deck.save(file := BytesIO())
    return file.getvalue()


def _empty_deck(story: Story) -> Any:
    deck: Any = Presentation()
    # The library's template is 4:3, and a slide that the user adds would show it.
    widening = _emu(WIDTH) / deck.slide_width
    for template in (*deck.slide_layouts, deck.slide_master):
        for shape in template.placeholders:
            left, top, width, height = shape.left, shape.top, shape.width, shape.height
            shape.left, shape.top, shape.width, shape.height = (
                round(left * widening),
                top,
                round(width * widening),
                height,
            )
    deck.slide_width, deck.slide_height = _emu(WIDTH), _emu(HEIGHT)
    about = deck.core_properties
    about.title, about.author, about.last_modified_by, about.comments = story.title[:255], "", "", ""
    about.created = about.modified = datetime.combine(story.day, time())
    return deck


def _fill(page: Any, slide: Slide) -> None:
    page.shapes.turbo_add_enabled = True
    title = page.shapes.title
    title.left, title.top, title.width, title.height = map(_emu, slide.title.box)
    _write(title, slide.title)
    for text in (text for text in slide.texts if text.paragraphs):
        _write(page.shapes.add_textbox(*map(_emu, text.box)), text)
    if slide.tree:
        _draw(page.shapes, slide.tree)
    if slide.overview:
        picture = BytesIO(vl_convert.svg_to_png(slide.overview.svg, scale=2))
        page.shapes.add_picture(picture, *map(_emu, slide.overview.box)).name = "Where this is in the tree"


def _write(shape: Any, text: Text) -> None:
    for place, paragraph in enumerate(_paragraphs(shape, len(text.paragraphs))):
        words, size, style, before = text.paragraphs[place]
        paragraph.space_before = _points(before)
        _add_run(paragraph, words, size, style)
        if style == "bullet":
            # python-pptx has no property for bullets.
            properties, indent = shape.element.findall(f".//{qn('a:pPr')}")[place], _emu(BULLET_INDENT * size)
            properties.attrib.update({"marL": str(indent), "indent": str(-indent)})
            properties.append(properties.makeelement(qn("a:buChar"), {"char": "•"}))


def _draw(shapes: Any, tree: Placed) -> None:
    diagram, scale = tree.diagram, tree.scale
    # The edges first, so that they lie behind the cards.
    edges = {path: shapes.add_connector(MSO_CONNECTOR.STRAIGHT, 0, 0, 0, 0) for path in diagram.edges}
    boxes = {path: tree.box_of(path) for path in diagram.cards}
    # A connector is glued to the middle of a side, so cards side by side must be equally tall.
    heights = {box.top: box.height for box in sorted(boxes.values(), key=lambda box: box.height)}
    boxes = {
        path: box._replace(height=heights[box.top]) if diagram.is_ladder else box
        for path, box in boxes.items()
    }
    cards = {
        path: _card(shapes, card, boxes[path], scale, path in tree.way if tree.way else None)
        for path, card in diagram.cards.items()
    }

    for path, edge in edges.items():
        is_across, is_lit = diagram.goes_across(path), path in tree.way
        edge.begin_connect(cards[path[:-1]], _RIGHT if is_across else _BOTTOM)
        edge.end_connect(cards[path], _LEFT if is_across else _TOP)
        _without_shadow(edge)
        edge.line.color.rgb = _colour(INK if is_lit else LINE)
        edge.line.width = _emu(width := min(diagram.edge_width(path), 4) * scale)

        (left, top, across, down), size = boxes[path], FONT_SIZE * scale
        if is_across:
            box = Box(left - 2.7 * size, top + down / 2 - width / 2 - 1.3 * size, 2.7 * size, 1.2 * size)
        else:
            # On the side that the line does not come from.
            side = -1 if edge.end_x < edge.begin_x else 1
            box = Box(
                left + across / 2 + side * (width / 2 + 1.2 * size) - 1.35 * size,
                top - 1.2 * size,
                2.7 * size,
                1.2 * size,
            )
        (paragraph,) = _paragraphs(shapes.add_textbox(*map(_emu, box)), 1, is_centred=True)
        _add_run(paragraph, turn_words(path), size, "bold" if is_lit else "faint")


def _card(shapes: Any, card: Card, box: Box, scale: float, is_lit: bool | None) -> Any:
    """`is_lit` is None where no path is picked out."""
    strength = 0.45 if is_lit is False else 1
    shape = shapes.add_shape(MSO_SHAPE.ROUNDED_RECTANGLE, *map(_emu, box))
    shape.name = f"Node {card.node.path or 'root'}" if card.node else "Left out"
    shape.adjustments[0] = 7 * scale / min(box.width, box.height)
    _without_shadow(shape)
    is_dashed = card.node is None or card.node.is_divided
    shape.fill.solid()
    shape.fill.fore_color.rgb = (
        _colour(card.colour, TINT * strength) if card.colour and not is_dashed else _colour(PAPER)
    )
    shape.line.color.rgb = _colour(INK if is_lit else card.colour or LINE, strength)
    shape.line.width = _emu(scale * (1.5 if is_lit or card.colour else 1))
    shape.line.dash_style = MSO_LINE.DASH if is_dashed else MSO_LINE.SOLID

    paragraphs = _paragraphs(shape, len(card.lines), card.is_centred)
    shape.text_frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    shape.text_frame.margin_left = 0 if card.is_centred else _emu((MARGIN - 3) * scale)
    for paragraph, line in zip(paragraphs, card.lines, strict=True):
        paragraph.line_spacing = _points(LINE_HEIGHT * scale)
        for place, phrase in enumerate(line):
            opening = " " * bool(place) + ("• " if phrase.mark else "  " * bool(phrase.indent))
            _add_run(
                paragraph,
                opening + phrase.text,
                FONT_SIZE * scale,
                "faint" if is_lit is False else phrase.style,
            )
    return shape


def _without_shadow(shape: Any) -> None:
    """LibreOffice ignores `shadow.inherit`."""
    shape.element.find(f".//{qn('a:effectRef')}").set("idx", "0")


def _paragraphs(shape: Any, count: int, is_centred: bool = False) -> list[Any]:
    frame = shape.text_frame
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, MSO_ANCHOR.TOP
    frame.margin_left = frame.margin_top = frame.margin_right = frame.margin_bottom = 0
    paragraphs = [frame.paragraphs[0], *(frame.add_paragraph() for _ in range(count - 1))]
    for paragraph in paragraphs:
        paragraph.alignment = PP_ALIGN.CENTER if is_centred else PP_ALIGN.LEFT
    return paragraphs


def _add_run(paragraph: Any, text: str, size: float, style: str) -> None:
    run = paragraph.add_run()
    run.text, run.font.name, run.font.size, run.font.bold = text, "Arial", _points(size), style == "bold"
    run.font.color.rgb = _colour(FAINT_INK if style == "faint" else INK)


def _colour(code: str, strength: float = 1) -> RGBColor:
    return RGBColor(*(round(255 - (255 - part) * strength) for part in bytes.fromhex(code[1:])))


def _emu(pixels: float) -> Emu:
    return Emu(round(pixels * 9_525))


def _points(pixels: float) -> Pt:
    return Pt(pixels * 0.75)
