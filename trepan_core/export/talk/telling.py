"""The story: the question and the headline, the whole tree, each rule, and where not to rely on it."""

from collections.abc import Iterator
from itertools import islice

from trepan_core.export.pictures.diagram import Diagram
from trepan_core.export.story import LIMITS, Story
from trepan_core.export.talk.auditing import audit_slides
from trepan_core.export.talk.slides import Paragraph, Slide
from trepan_core.export.talk.staging import ENTIRE, LEGIBLE, MOST_TOLD, STAGE, WHOLE_STAGE, Stage
from trepan_core.phrases import counted, percent
from trepan_core.tree import Node
from trepan_core.tree.nodes import way_to

_MOST_DOUBTS = 6


def story_slides(story: Story) -> list[Slide]:
    leaves = story.tree.numbered_leaves
    stage, seen = Stage(story, leaves[:MOST_TOLD]), set[str]()
    return [
        _opening(stage),
        *_whole_tree(stage),
        *(slide for leaf in leaves[:MOST_TOLD] for slide in _rule(stage, leaf, seen)),
        *(slide for audit in story.audits for slide in audit_slides(stage, audit)),
        _closing(stage, leaves[MOST_TOLD:]),
    ]


def _opening(stage: Stage) -> Slide:
    story = stage.story
    facts = [Paragraph(f"{name}: {words}", 22, "bullet", 14) for name, words, _ in story.facts]
    facts[0] = facts[0]._replace(space_before=50)
    headline = Paragraph(story.result.headline, 40, space_before=70)
    return stage.words(story.title, Paragraph(story.byline, 20, "faint"), headline, *facts)


def _whole_tree(stage: Stage) -> Iterator[Slide]:
    tree = stage.story.tree
    how = (
        "The first rule that a row meets gives its answer."
        if tree.is_list
        else "Start at the top, and follow yes or no."
    )
    if stage.whole.is_whole and stage.whole.scale_in(WHOLE_STAGE) >= ENTIRE:
        yield stage.entire(f"The whole {tree.shape}. {how}")
        return
    parts = [*islice(stage.fitting.parts(STAGE, ENTIRE), None if tree.n_leaves <= MOST_TOLD else 1)]
    for number, part in enumerate(parts, 1):
        which = f"part {number} of {len(parts)}" if len(parts) > 1 else "its top"
        yield stage.close_up(
            counted(tree.n_leaves, "rule"), f"The {tree.shape}, {which}. {how}", part, (), ()
        )


def _rule(stage: Stage, leaf: Node, seen: set[str]) -> Iterator[Slide]:
    story, number = stage.story, stage.story.tree.rule_numbers[leaf.path]
    kicker = f"Rule {number} of {story.tree.n_leaves}"
    if story.tree.is_list:
        kicker = (
            f"Rule {number} of {len(story.tree.tests)}" if number < story.tree.n_leaves else "All other rows"
        )
    *earlier, last = _stretches(stage, leaf.path, seen)
    for diagram in earlier:
        yield stage.close_up(
            kicker, f"The path to rule {number} starts with these tests.", diagram, way_to(leaf.path), ()
        )
    yield stage.close_up(kicker, story.sentence(leaf), last, way_to(leaf.path), story.figures(leaf), leaf)


def _stretches(stage: Stage, path: str, seen: set[str]) -> list[Diagram]:
    """The whole tree if that is legible. Else the end of the path, after any of it that is not yet `seen`."""
    whole = stage.whole
    if not path or (whole.is_whole and whole.scale_in(STAGE) >= LEGIBLE):
        return [whole]
    stretches: list[Diagram] = []
    while path:
        stretches.insert(0, stage.fitting.way_to(path, STAGE, LEGIBLE))
        seen |= {shown for shown, card in stretches[0].cards.items() if card.node}
        unseen = way_to(path[:-1]) - seen
        path = path[: max(map(len, unseen)) + 1] if unseen else ""
    return stretches


def _closing(stage: Stage, untold: list[Node]) -> Slide:
    doubts = stage.story.doubts
    if len(doubts) > _MOST_DOUBTS:
        doubts[_MOST_DOUBTS - 1 :] = [f"The report has {len(doubts) - _MOST_DOUBTS + 1} more such points."]
    if untold:
        reach = percent(sum(leaf.reach for leaf in untold))
        doubts.append(
            f"These slides leave out {counted(len(untold), 'rule')}, for {reach} of rows. The report has all."
        )
    points = (Paragraph(point, 28, "bullet", 22) for point in (*doubts, *LIMITS))
    return stage.words("Where not to rely on it", *points)
