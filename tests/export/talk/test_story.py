from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.export.explanations import explained
from tests.export.trees import HEART, random_tree
from trepan_core import Study
from trepan_core.export import Story
from trepan_core.export.talk.growing import growth_slides
from trepan_core.export.talk.telling import story_slides
from trepan_core.targets.scores import Share
from trepan_core.tree.splits import after, best_first

ROWS = pd.DataFrame(np.random.default_rng(0).uniform(0, 10, (800, 3)).round(1), columns=["a", "b", "c"])


def lender(rows):
    return np.where(rows.a + rows.b * rows.c / 10 > 7, "approve", "decline")


def price(rows):
    return rows.a * rows.b


def words_on(slide):
    return [paragraph.text for text in (slide.title, *slide.texts) for paragraph in text.paragraphs]


def test_a_rule_is_one_sentence_with_its_figures():
    story = Story(explained(HEART))
    first, *_, last = HEART.numbered_leaves
    assert story.sentence(first) == 'If age ≤ 54, the answer is "healthy".'
    assert story.sentence(first, longest=3) == 'After a last test of age, the answer is "healthy".'
    assert story.figures(first)[1].name == "Not checked"
    assert story.figures(last) == [
        ("It covers", "15% of rows", ""),
        ("The model agrees on", "80%", "8 of 10 new rows\nLikely 49% to 94%"),
    ]


def test_weak_and_unchecked_rules_are_named():
    result = explained(HEART)
    scores = list(result.held_out.by_node)
    scores[HEART.positions[HEART.numbered_leaves[3].path]] = Share(6, 10)
    assert Story(replace(result, held_out=replace(result.held_out, by_node=tuple(scores)))).doubts == [
        "Mind heart.csv",
        "Under rule 4 (15% of rows), the model disagrees on more than one new row in four.",
        "Too few new rows, under 5, came to check rule 1 (40% of rows).",
    ]


def test_a_reviewer_s_questions_are_answered():
    study = Study(ROWS, lender, max_nodes=5)
    story = Story(study.explain(), "Loans", stability := study.stability(2), day=date(2030, 3, 9))
    facts = {name: words for name, words, _ in story.facts}
    assert (story.title, story.byline) == ("Loans", "Model: lender · 9 March 2030")
    assert facts["Checked on"] == "200 rows that the tree never saw."
    assert facts["Columns that matter most"].startswith("a, ")
    assert f"agree on {stability.agreement:.0%}" in facts["Stability"]
    assert "Stability" not in [fact.name for fact in Story(story.result).facts]


@pytest.mark.parametrize("shape", ["tree", "list"])
@pytest.mark.parametrize("model", [lender, price])
def test_each_step_of_the_growth_has_its_own_figure_and_rewrites_no_test(model, shape):
    study = Study(ROWS, model, outputs="number" if model is price else None)
    result = study.explain(max_nodes=9, shape=shape)
    tree, splits, held_out = result.tree, best_first(result.tree), study.held_out.rows
    answers = np.asarray(model(held_out))
    for count, slide in enumerate(growth_slides(Story(result))[: len(splits) + 1]):
        given = after(tree, splits[:count]).predict(held_out)
        fidelity = (
            np.mean(given == answers) if tree.classes else 1 - np.mean((given - answers) ** 2) / answers.var()
        )
        assert f"{max(fidelity, 0):.1%}" in words_on(slide) or (
            fidelity < 0 and "under 0%" in words_on(slide)
        )
        shown = [card.node for card in slide.tree.diagram.cards.values() if card.node and card.node.test]
        assert all(node.test == tree[node.path].test for node in shown)
        assert "synthetic" not in " ".join(words_on(slide))
    assert result.held_out.by_split[-1].value == pytest.approx(result.fidelity)


@pytest.mark.parametrize(("n_nodes", "deep"), [(1, False), (3, False), (63, False), (63, True)])
def test_the_story_shows_every_node_of_any_shape_legibly(n_nodes, deep):
    tree = random_tree(n_nodes, max_conditions=7, deep=deep)
    large = [
        slide.tree
        for slide in story_slides(Story(explained(tree)))
        if slide.tree and slide.tree.scale >= 16 / 12
    ]
    assert {path for one in large for path, card in one.diagram.cards.items() if card.node} == {
        *tree.positions
    }


def test_a_huge_tree_is_told_in_part_and_says_so():
    slides = story_slides(Story(explained(random_tree(255))))
    assert sum(slide.subject is not None for slide in slides) == 32
    assert any("leave out 96 rules" in words for words in words_on(slides[-1]))
