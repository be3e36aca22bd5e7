from dataclasses import replace
from io import BytesIO

import pytest
from pptx import Presentation

from tests.export.explanations import explained
from tests.export.trees import AWKWARD, HEART, named_after, random_tree
from trepan_core.targets.cut_off import CutOff


def slides_of(result, **options):
    return list(Presentation(BytesIO(result.to_pptx(**options))).slides)


def words_on(slide):
    return "\n".join(shape.text_frame.text for shape in slide.shapes if shape.has_text_frame)


def test_the_deck_tells_the_story_in_order_with_the_cut_off_under_each_tree():
    result = explained(replace(HEART, target=replace(HEART.target, cut_off=CutOff("sick", 0.2))))
    opening, whole, *rules, closing = slides_of(result, title="Triage")
    assert opening.shapes.title.text == "Triage"
    assert result.headline in words_on(opening)
    assert rules[0].shapes.title.text == 'If age ≤ 54, the answer is "healthy".'
    assert [f"Rule {number} of 4" in words_on(slide) for number, slide in enumerate(rules, 1)] == [True] * 4
    assert all("from a probability of 0.2" in words_on(slide) for slide in (whole, *rules))
    assert "Mind heart.csv" in words_on(closing)


def test_each_node_is_a_shape_with_its_text_and_each_edge_is_glued_to_its_two():
    whole = slides_of(explained(HEART))[1]
    nodes = {shape.shape_id: shape for shape in whole.shapes if shape.name.startswith("Node ")}
    ends = zip(*(whole.element.xpath(f".//a:{end}Cxn/@id") for end in ("st", "end")), strict=True)
    assert {tuple(nodes[int(end)].name[5:] for end in pair) for pair in ends} == {
        (node.path[:-1] or "root", node.path) for node in HEART.nodes[1:]
    }
    assert next(iter(nodes.values())).text == "age > 54"


def test_a_large_tree_is_all_there_and_nothing_leaves_its_slide():
    deck = Presentation(BytesIO(explained(tree := random_tree(31, max_conditions=5)).to_pptx()))
    shapes = [shape for slide in deck.slides for shape in slide.shapes]
    assert deck.slide_width * 9 == deck.slide_height * 16
    assert len({shape.name for shape in shapes if shape.name.startswith("Node ")}) == tree.n_nodes
    assert all(0 <= shape.left <= deck.slide_width - shape.width for shape in shapes)
    assert all(0 <= shape.top <= deck.slide_height - shape.height for shape in shapes)


@pytest.mark.parametrize("name", [*AWKWARD, "bell\x07"])
def test_names_stay_text(name):
    opening, whole, *_ = slides_of(explained(named_after(name), name), title=name)
    shown = name.replace("\n", " ").replace("\x07", "\ufffd")
    assert opening.shapes.title.text == shown
    assert shown.replace(" ", "") in "".join(words_on(whole).split())
