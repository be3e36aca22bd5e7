"""Gathers what the report says. The wording is in report.html."""

from dataclasses import asdict
from functools import cache
from html import escape
from typing import Any

import jinja2
import pandas as pd

from trepan_core.errors import TableError
from trepan_core.evaluation.scorecard import constant_answer
from trepan_core.export.pictures.picture import to_legible_svg
from trepan_core.export.report.ranges import ranges_svg
from trepan_core.export.view import held_out_notes, scene_of, script, style_sheet
from trepan_core.phrases import counted, one_line, percent
from trepan_core.result import Explanation
from trepan_core.tables.schema import as_frame
from trepan_core.tree import Tree
from trepan_core.tree.condition_text import cell_words

MOST_ROWS = 500
_PRINTED_WIDTH = 1_000


def to_html(result: Explanation, rows: Any = None) -> str:
    tree, card = result.tree, result.held_out
    rules = {node.path: tree.rule(node) for node in tree.nodes}
    leaves = tree.numbered_leaves
    return _template().render(
        result=result,
        tree=tree,
        card=card,
        constant=tree.target.words(constant_answer(result.steps)),
        ranges=card.explained and ranges_svg(result),
        provenance=result.provenance,
        settings=asdict(result.settings),
        legend=[*zip(tree.target.legend, tree.target.colours, strict=True)],
        rules=[(leaf, rules[leaf.path].clauses(), result.score_at(leaf)) for leaf in leaves],
        mistakes=sorted((cell for cell in card.confusion if cell[0] != cell[1]), key=lambda cell: -cell[2]),
        examples=None if rows is None else _examples(tree, rows, [leaf.path for leaf in leaves]),
        picture=to_legible_svg(tree, _PRINTED_WIDTH),
        scene=scene_of(tree, notes=held_out_notes(result))
        | {"height": 360, "maxHeight": 1_500, "scrolls": True},
        rule_texts={path: rule.on_its_own for path, rule in rules.items()},
        view_script=script(),
        view_style=style_sheet(),
    )


def to_notebook_html(result: Explanation) -> str:
    """In a frame, so that the report's styles and the notebook's leave each other alone."""
    looks = 'title="Report" style="width: 100%; height: 820px; border: 0"'
    return f'<iframe {looks} sandbox="allow-scripts" srcdoc="{escape(to_html(result))}"></iframe>'


def _examples(tree: Tree, rows: Any, numbered: list[str]) -> list[dict[str, Any]]:
    """Only the tested columns are shown: names and identifiers have no bearing on the answer."""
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
            "rule": numbered.index(leaf.path) + 1,
        }
        for cells, leaf in zip(frame.astype(object).to_numpy(), leaves, strict=True)
    ]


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
