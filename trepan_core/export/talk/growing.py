"""The growth, for teaching: the finished tree's own splits, so that no test that was read is rewritten."""

from trepan_core.export.pictures.fitting import Fitting
from trepan_core.export.story import Figure, Story
from trepan_core.export.talk.slides import Slide
from trepan_core.export.talk.staging import ENTIRE, LEGIBLE, MOST_TOLD, STAGE, WHOLE_STAGE, Stage
from trepan_core.phrases import percent
from trepan_core.tree import Node, Tree
from trepan_core.tree.nodes import NO, YES, way_to
from trepan_core.tree.splits import after, best_first


def growth_slides(story: Story) -> list[Slide]:
    tree, splits = story.tree, best_first(story.tree)[:MOST_TOLD]
    stage, stump = Stage(story, splits), after(tree, [])
    opening = f"Start with one answer for every row: {tree.quoted(tree.root)}."
    leaf = Fitting(stump, numbered=False).whole(STAGE, LEGIBLE)
    slides = [stage.close_up("Before any test", opening, leaf, (), _figures(story, 0))]
    for count, node in enumerate(splits, 1):
        fitting = Fitting(after(tree, splits[:count]), numbered=False, may_stand=stage.fitting.may_stand)
        if (diagram := fitting.whole(STAGE, LEGIBLE)).scale_in(STAGE) < LEGIBLE:
            diagram = fitting.way_to(node.path + YES, STAGE, LEGIBLE)
        way = way_to(node.path) | {node.path + YES, node.path + NO}
        kicker = f"{'Rule' if tree.is_list else 'Split'} {count} of {len(tree.tests)}"
        slides.append(
            stage.close_up(kicker, _sentence(tree, node), diagram, way, _figures(story, count), node)
        )
    if stage.whole.is_whole and stage.whole.scale_in(WHOLE_STAGE) >= ENTIRE:
        slides.append(stage.entire(story.result.headline))
    return slides


def _sentence(tree: Tree, node: Node) -> str:
    if tree.is_list:
        decided, left = (percent(child.reach) for child in tree.children(node))
        return f"Add a rule that decides {decided} of the rows, and leaves {left}."
    if not node.path:
        return "Ask a first question, which divides all the rows."
    why = f"the model's answer is {tree.caveat(node)}" if node.amount and tree.caveat(node) else ""
    why = why or f"the model differs on {percent(round(1 - node.fidelity, 9))} of them"
    return f"Split the leaf that answers {tree.quoted(node)} for {percent(node.reach)} of the rows: {why}."


def _figures(story: Story, n_splits: int) -> list[Figure]:
    """None for a file that was saved without them."""
    scores = story.result.held_out.by_split[: n_splits + 1]
    before = [Figure("Before this step", score.words(score.value, 1)) for score in scores[-2:-1]]
    return [*(story.fidelity(score, 1) for score in scores[-1:]), *before]
