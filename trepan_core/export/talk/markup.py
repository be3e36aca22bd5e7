"""A slide as HTML. Each part carries its place, and the page's style sheet scales them all together."""

from html import escape

from trepan_core.export.pictures.diagram import Box
from trepan_core.export.talk.slides import Slide, Text


def slide_html(slide: Slide) -> str:
    """Its parts come from the top down, which is their order on a phone and for a screen reader."""
    parts = {
        text.box: _text(text, "h1" if text is slide.title else "p") for text in (slide.title, *slide.texts)
    }
    if tree := slide.tree:
        parts[tree.room] = _part("tree", tree.box, tree.diagram.svg(tree.scale, tree.way))
    if slide.overview:
        parts[slide.overview.box] = _part("overview", slide.overview.box, slide.overview.svg)
    return "".join(parts[box] for box in sorted(parts, key=lambda box: box.top))


def _text(text: Text, tag: str) -> str:
    paragraphs = (
        f'<{tag} class="{style}" style="--size: {size:g}; --before: {before:g}">{escape(words)}</{tag}>'
        for words, size, style, before in text.paragraphs
    )
    return _part("text", text.box, "".join(paragraphs))


def _part(kind: str, box: Box, content: str) -> str:
    place = "; ".join(f"--{name}: {length:.1f}" for name, length in box._asdict().items())
    return f'<div class="{kind}" style="{place}">{content}</div>'
