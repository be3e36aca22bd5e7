"""The class tree as a Graphviz graph."""

from collections.abc import Sequence
from typing import Any

import graphviz
import numpy as np

from trepan_core.classtree.checks import as_array, check_probabilities
from trepan_core.classtree.paths import Paths
from trepan_core.classtree.shape import Branch
from trepan_core.errors import TrepanError
from trepan_core.export.pictures.dot import dot_label
from trepan_core.export.pictures.palette import INK, LINE
from trepan_core.phrases import one_line, percent
from trepan_core.targets.classes import class_colours

_FONT = {"fontname": "Helvetica", "fontsize": "12", "fontcolor": INK}


def to_graphviz(
    branches: Sequence[Branch], paths: Paths, names: Sequence[str], probs: Any
) -> graphviz.Digraph:
    """A branch is labelled with its place among the log-odds."""
    row = None if probs is None else _one_row(probs, len(names))
    graph = graphviz.Digraph(
        "classes",
        graph_attr={"ordering": "out", "ranksep": "0.3"},
        node_attr={"shape": "box", "style": "rounded,filled", "height": "0.3", "color": LINE, **_FONT},
        edge_attr={"arrowhead": "none", "color": LINE, **_FONT},
    )
    for branch in branches:
        graph.node(f"branch{branch.number}", f"z[{branch.number}]", width="0.5", style="rounded")
    for position, colour in enumerate(class_colours(len(names))):
        lines = [one_line(names[position]), *([] if row is None else [percent(row[position])])]
        graph.node(f"class{position}", dot_label(lines, r"\n"), color=colour, fillcolor=f"{colour}2b")

    totals = None if row is None else np.column_stack(paths.side_totals(row))
    for branch in branches:
        for turn, side in enumerate(branch.sides):
            below = f"class{paths.order[side.start]}" if side.branch is None else f"branch{side.branch}"
            flow = {} if totals is None else _flow(totals[branch.number, turn], totals[branch.number].sum())
            graph.edge(f"branch{branch.number}", below, **flow)
    return graph


def _flow(on_side: float, at_branch: float) -> dict[str, str]:
    return {
        "label": f" {percent(on_side / at_branch)}" if at_branch else "",
        "penwidth": f"{1 + 7 * on_side:.2f}",
    }


def _one_row(probs: Any, n_classes: int) -> np.ndarray:
    row = as_array(probs)
    if row.shape != (n_classes,):
        raise TrepanError(f"The probabilities have shape {row.shape}. Give one row of {n_classes:,} to draw.")
    check_probabilities(row)
    return row / row.sum()
