"""Gathers what the report says. The wording is in report.html."""

from dataclasses import asdict
from functools import cache
from html import escape
from itertools import zip_longest
from typing import Any

import jinja2
import pandas as pd

from trepan_core.errors import TableError
from trepan_core.evaluation.cases import Cases
from trepan_core.evaluation.scorecard import constant_answer
from trepan_core.export.pictures.diagram import Box
from trepan_core.export.pictures.fitting import Fitting
from trepan_core.export.report.ranges import ranges_svg
from trepan_core.export.story import LIMITS, Story
from trepan_core.export.view import held_out_notes, scene_of, script, style_sheet
from trepan_core.models.feeding.recipe import Line, Recipe
from trepan_core.phrases import counted, one_line, percent
from trepan_core.result import Explanation
from trepan_core.tables.schema import as_frame
from trepan_core.targets.rounding import rounded
from trepan_core.targets.target import Answer
from trepan_core.tree import Tree
from trepan_core.tree.condition_text import cell_words

MOST_ROWS = 500
_PAGE = Box(0, 0, 686, 800)
"""In pixels: what both A4 and Letter have room for, below a heading."""
_SMALLEST_PRINT = 0.8


def to_html(story: Story, rows: Any = None) -> str:
    result, tree, card = story.result, story.tree, story.result.held_out
    rules = {node.path: tree.rule(node) for node in tree.nodes}
    parts = Fitting(tree).parts(_PAGE, _SMALLEST_PRINT)
    return _template().render(
        story=story,
        limits=LIMITS,
        result=result,
        tree=tree,
        card=card,
        constant=tree.target.words(constant_answer(result.steps)),
        ranges=card.explained and ranges_svg(result),
        provenance=result.provenance,
        feeding=_feeding(result.provenance.recipe),
        settings=asdict(result.settings),
        legend=[*zip(tree.target.legend, tree.target.colours, strict=True)],
        rules=[(leaf, rules[leaf.path].parts(brief=True)) for leaf in tree.numbered_leaves],
        mistakes=sorted((cell for cell in card.confusion if cell[0] != cell[1]), key=lambda cell: -cell[2]),
        are_mistakes=isinstance(rows, Cases) and len(rows.differing()) == len(rows),
        examples=None if rows is None else _examples(tree, rows),
        parts=[part.svg(min(1, part.scale_in(_PAGE))) for part in parts],
        scene=scene_of(tree, notes=held_out_notes(result))
        | {"height": 360, "maxHeight": 1_500, "scrolls": True},
        rule_texts={path: rule.on_its_own for path, rule in rules.items()},
        view_script=script(),
        view_style=style_sheet(),
    )


def to_notebook_html(result: Explanation) -> str:
    """In a frame, so that the report's styles and the notebook's leave each other alone."""
    looks = 'title="Report" style="width: 100%; height: 820px; border: 0"'
    return f'<iframe {looks} sandbox="allow-scripts" srcdoc="{escape(to_html(Story(result)))}"></iframe>'


def _feeding(recipe: Recipe | None) -> list[Line]:
    """Guesses first, as paper has room for only a few lines."""
    lines = [line for line in recipe.lines() if line.words != "as it is"] if recipe else []
    return sorted(lines, key=lambda line: line.source != "guessed")


def _examples(tree: Tree, rows: Any) -> list[dict[str, Any]]:
    """Only the tested columns are shown: names and identifiers have no bearing on the answer."""
    rows, answers = (rows.rows, rows.model_answers.tolist()) if isinstance(rows, Cases) else (rows, [])
    frame = tree.schema.select(as_frame(rows), tree.tested_columns)
    if len(frame) > MOST_ROWS:
        raise TableError(
            f"A report shows {MOST_ROWS} rows at most, but {len(frame):,} were given. Pass fewer."
        )
    leaves = [tree.nodes[position] for position in tree.apply(rows)]
    return [
        {
            "cells": ["" if pd.isna(cell) else cell_words(cell) for cell in cells],
            "leaf": leaf,
            "model": answer is not None and _answer_words(tree, answer),
            "rule": tree.rule_numbers[leaf.path],
        }
        for cells, leaf, answer in zip_longest(frame.astype(object).to_numpy(), leaves, answers)
    ]


def _answer_words(tree: Tree, answer: Answer) -> str:
    return tree.target.words(answer if tree.classes else rounded(answer, abs(answer) / 1_000))


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("trepan_core.export", "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "counted": counted, "line": one_line}
    return environment.get_template("report.html")
