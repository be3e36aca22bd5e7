"""The tree as a Graphviz graph, for restyling or for tools that read DOT."""

from typing import Any

import graphviz

from trepan_core.export.pictures.cards import edge_width
from trepan_core.export.pictures.excerpt import Excerpt, excerpt_of
from trepan_core.export.pictures.layout import node_id
from trepan_core.export.pictures.palette import INK, LINE, PAPER
from trepan_core.tree import Node, Tree
from trepan_core.tree.condition_text import condition_lines, heading
from trepan_core.tree.nodes import YES

_MARKS = {None: "•", True: "✓", False: "✗"}


def to_graphviz(tree: Tree, max_depth: int | None = None, highlight: Any = None) -> graphviz.Digraph:
    excerpt, colours = excerpt_of(tree, max_depth, highlight), tree.target.colours
    font = {"fontname": "Helvetica", "fontsize": "12", "fontcolor": INK}
    notes = [*tree.footnotes, *filter(None, [tree.target.note])]
    note = {"label": dot_label(notes, r"\n"), **font} if notes else {}
    graph = graphviz.Digraph(
        "tree",
        graph_attr={"ordering": "out", **note},
        node_attr={"shape": "box", "style": "rounded,filled", "fillcolor": PAPER, "color": LINE, **font},
        edge_attr={"arrowhead": "none", "color": LINE, **font},
    )
    for node in excerpt.nodes:
        picked = {"color": INK} if node.path in excerpt.way else {}
        tint = {"color": colours[node.label], "fillcolor": f"{colours[node.label]}2b"} if node.is_leaf else {}
        tint = {"color": colours[node.label], "style": "rounded,dashed"} if node.is_divided else tint
        graph.node(node_id(node.path), _label(tree, node, excerpt), **(tint | picked))
        if tree.is_list and node.path.endswith(YES):
            with graph.subgraph(graph_attr={"rank": "same"}) as rung:
                rung.node(node_id(node.path[:-1]))
                rung.node(node_id(node.path))
        if node.path:
            answer = " yes" if node.path.endswith(YES) else " no"
            graph.edge(
                node_id(node.path[:-1]),
                node_id(node.path),
                answer,
                penwidth=f"{edge_width(node, tree.is_list) / 2:g}",
                **picked,
            )
    return graph


def _label(tree: Tree, node: Node, excerpt: Excerpt) -> str:
    if not node.test:
        return dot_label([tree.words(node), *tree.remarks(node)], r"\n")
    lines = condition_lines(node.test, tree.schema, brief=True)
    met = excerpt.met.get(node.path)
    if met or node.test.n > 1:
        lines = [f"{_MARKS[met[index] if met else None]} {line}" for index, line in enumerate(lines)]
    more = f"+{excerpt.n_hidden[node.path]} more" if node.path in excerpt.n_hidden else ""
    return dot_label([line for line in (heading(node.test), *lines, more) if line], r"\l")


def dot_label(lines: list[str], line_end: str) -> str:
    """Even in a quoted label, Graphviz reads both backslash escapes and entities such as &lt;."""
    return "".join(graphviz.escape(line.replace("&", "&amp;")) + line_end for line in lines)
