"""Where things go on a slide, and how much of the tree it has room for."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from trepan_core.export.pictures.diagram import Box, Diagram
from trepan_core.export.pictures.fitting import Fitting
from trepan_core.export.pictures.typesetting import FONT_SIZE
from trepan_core.export.story import Figure, Story
from trepan_core.export.talk.overview import overview
from trepan_core.export.talk.slides import Paragraph, Placed, Slide, Text
from trepan_core.tree import Node
from trepan_core.tree.condition_text import footnotes
from trepan_core.tree.nodes import way_to

MOST_TOLD = 32
"""Rules, or splits. Nobody sits through more."""
LEGIBLE, ENTIRE = 16.1 / FONT_SIZE, 12.1 / FONT_SIZE
"""The least scales of a diagram: for a node that is being discussed, and for a view of the whole tree."""

STAGE, WHOLE_STAGE = Box(40, 156, 900, 516), Box(24, 76, 1_232, 600)
_KICKER, _TITLE, _SHORT_TITLE = Box(40, 18, 1_200, 24), Box(40, 44, 1_200, 104), Box(40, 20, 1_200, 50)
_OVERVIEW, _FIGURES, _FOOT = Box(970, 156, 270, 180), Box(970, 356, 270, 316), Box(40, 680, 760, 36)
BODY = Box(40, 110, 1_200, 550)


class Stage:
    """`subjects` are the nodes that the slides will be about."""

    def __init__(self, story: Story, subjects: Iterable[Node]) -> None:
        self.story, self._subjects = story, [*subjects]

    @cached_property
    def whole(self) -> Diagram:
        """Of a very large tree, only as much as leads to the subjects."""
        tree, fitting = self.story.tree, Fitting(self.story.tree)
        if tree.n_leaves <= MOST_TOLD:
            return fitting.whole(WHOLE_STAGE, LEGIBLE)
        tests = {path for node in self._subjects for path in way_to(node.path) if tree[path].test}
        return fitting.opened(tests, WHOLE_STAGE, LEGIBLE)

    @cached_property
    def fitting(self) -> Fitting:
        """A tree that lies on its side does so on every slide."""
        return Fitting(self.story.tree, may_stand=not self.whole.is_ladder)

    def close_up(
        self,
        kicker: str,
        title: str,
        diagram: Diagram,
        way: Iterable[str],
        figures: Sequence[Figure],
        subject: Node | None = None,
    ) -> Slide:
        """A sentence, the part of the tree that it is about, and beside it where that is, and its figures."""
        lit = frozenset(way)
        is_all = diagram.is_whole and diagram.tree.n_nodes == self.story.tree.n_nodes
        texts = [
            Text.fitted(_KICKER, Paragraph(kicker, 18, "faint")),
            Text.fitted(
                _FIGURES._replace(top=_OVERVIEW.top + 20) if is_all else _FIGURES, *_figures(figures)
            ),
            self._foot(diagram),
        ]
        return Slide(
            Text.fitted(_TITLE, Paragraph(title, 30, "bold")),
            texts,
            Placed(diagram, STAGE, lit),
            None if is_all else overview(Placed(self.whole, _OVERVIEW, lit), diagram),
            subject.path if subject else None,
        )

    def entire(self, title: str) -> Slide:
        heading = Text.fitted(_SHORT_TITLE, Paragraph(title, 28, "bold"))
        return Slide(heading, [self._foot(self.whole)], Placed(self.whole, WHOLE_STAGE))

    def words(self, title: str, *paragraphs: Paragraph) -> Slide:
        heading = Text.fitted(_SHORT_TITLE._replace(top=40), Paragraph(title, 40, "bold"))
        return Slide(heading, [Text.fitted(BODY, *paragraphs)])

    def _foot(self, diagram: Diagram) -> Text:
        """What must stand wherever the tree does."""
        result = self.story.result
        doubt = "" if result.is_confirmed else "Unconfirmed: the model was fed by a guess. "
        return Text.fitted(
            _FOOT,
            Paragraph(doubt + result.tree.target.note, 14, "faint"),
            Paragraph(_footnotes(diagram), 14, "faint"),
        )


def _figures(figures: Sequence[Figure]) -> Iterable[Paragraph]:
    for place, (name, value, detail) in enumerate(figures):
        yield Paragraph(name, 17, "faint", 16 * bool(place))
        yield Paragraph(value, 28 if len(value) < 18 else 21, "bold")
        yield from (Paragraph(line, 16, "faint") for line in detail.splitlines())


def _footnotes(diagram: Diagram) -> str:
    tests = (card.node.test for card in diagram.cards.values() if card.node and card.node.test)
    return " ".join(footnotes((one for test in tests for one in test.conditions), diagram.tree.schema))
