"""An audit as slides: what was found, the figures, and the segments."""

from collections.abc import Iterator
from dataclasses import replace

from trepan_core.export.pictures.diagram import Box
from trepan_core.export.talk.slides import Paragraph, Slide, Text
from trepan_core.export.talk.staging import BODY, Stage
from trepan_core.phrases import one_line
from trepan_core.questions.audit import Audit
from trepan_core.targets.scores import Score

_LINES_A_SLIDE, _SEGMENTS_A_SLIDE = 7, 4
_HEADING, _LINE, _GUTTER, _NAMES = 80, 66, 14, 1.5
"""Heights and a gap in pixels, and the width of the names as a multiple of a figure's."""


def audit_slides(stage: Stage, audit: Audit) -> Iterator[Slide]:
    title = one_line(audit.title)
    points = [Paragraph(one_line(point), 27, "bullet", 20) for point in audit.points]
    points.append(Paragraph(one_line(" ".join(audit.notes)), 18, "faint", 20))
    opening, names = stage.words(title, *points), [*audit.figures]
    top = sum(point.height_in(BODY.width) for point in points) + _GUTTER
    if top + _HEADING + _LINE * len(names) <= BODY.height:
        yield replace(
            opening, texts=[Text(BODY._replace(height=top), tuple(points)), *_table(audit, names, top)]
        )
    else:
        yield opening
        for start in range(0, len(names), _LINES_A_SLIDE):
            yield replace(opening, texts=[*_table(audit, names[start : start + _LINES_A_SLIDE], 0)])
    for start in range(0, len(audit.segments), _SEGMENTS_A_SLIDE):
        paragraphs = (
            Paragraph(one_line(words), size, style, space)
            for segment in audit.segments[start : start + _SEGMENTS_A_SLIDE]
            for words, size, style, space in (
                (segment.text, 26, "plain", 26),
                (segment.evidence, 18, "faint", 6),
            )
        )
        yield stage.words(title, *paragraphs)


def _table(audit: Audit, names: list[str], start: float) -> Iterator[Text]:
    unit = BODY.width / (_NAMES + len(audit.measures))

    def box(column: int, top: float, height: float) -> Box:
        left = (_NAMES + column - 1) * unit if column else 0
        return Box(
            BODY.left + left, BODY.top + start + top, unit * (1 if column else _NAMES) - _GUTTER, height
        )

    for column, measure in enumerate(["Each with its 95% interval", *audit.measures]):
        yield Text.fitted(box(column, 10, _HEADING - 10), Paragraph(one_line(measure), 18, "faint"))
    for line, name in enumerate(names):
        top = _HEADING + line * _LINE
        yield Text.fitted(box(0, top, _LINE), Paragraph(one_line(name), 22))
        for column, score in enumerate(audit.figures[name].values(), 1):
            yield Text.fitted(box(column, top, _LINE), *_cell(score))


def _cell(score: Score) -> list[Paragraph]:
    if not score.count:
        return [Paragraph("no rows", 16, "faint")]
    return [Paragraph(score.figure, 24, "bold"), Paragraph(score.likely(), 16, "faint")]
