"""Where the cards go, according to Graphviz."""

from collections.abc import Mapping
from contextlib import closing
from threading import Lock

import graphviz
import pygraphviz

from trepan_core.export.pictures.card_parts import Card

COLUMN_GAP, LEVEL_GAP = 12, 36
_POINTS_PER_INCH = 72
_GRAPHVIZ = Lock()  # it keeps global state, and each visitor to the dashboard has a thread


def upright_places(cards: Mapping[str, Card]) -> dict[str, tuple[int, int]]:
    """The middle of each card's top edge, measured from the first's. Cards come by path, in pre-order."""
    first = next(iter(cards))
    graph = graphviz.Digraph(
        graph_attr={
            "ordering": "out",
            "splines": "false",
            "nodesep": _inches(COLUMN_GAP),
            "ranksep": _inches(LEVEL_GAP),
        },
        node_attr={"shape": "box", "fixedsize": "true", "label": ""},
        edge_attr={"arrowhead": "none"},
    )
    level_heights: dict[int, int] = {}
    for path, card in cards.items():
        level_heights[len(path)] = max(card.height, level_heights.get(len(path), 0))
    for path, card in cards.items():
        # Graphviz centres the boxes of a level on one line; boxes of one height have their tops in line too.
        graph.node(node_id(path), width=_inches(card.width), height=_inches(level_heights[len(path)]))
        if path != first:
            graph.edge(node_id(path[:-1]), node_id(path))

    tops = {}
    for line in run_graphviz(graph, "plain").splitlines():
        if line.startswith("node "):
            _, name, x, y, _, height, *_ = line.split()
            tops[name] = float(x) * _POINTS_PER_INCH, (float(y) + float(height) / 2) * _POINTS_PER_INCH
    root_x, root_y = tops[node_id(first)]
    return {
        path: (round(tops[node_id(path)][0] - root_x), round(root_y - tops[node_id(path)][1]))
        for path in cards
    }


def run_graphviz(graph: graphviz.Digraph, format: str) -> str:
    """With the Graphviz inside pygraphviz's wheel, so no system `dot` is needed."""
    with _GRAPHVIZ, closing(pygraphviz.AGraph(string=graph.source)) as parsed:
        return parsed.draw(format=format, prog="dot").decode()


def node_id(path: str) -> str:
    return path or "root"


def _inches(points: int) -> str:
    return f"{points / _POINTS_PER_INCH:.4f}"
