"""Figures and classes as Markdown, worded alike on every page."""

from dashboard.escaping import markdown_text
from trepan_core.phrases import counted
from trepan_core.targets.scores import Score
from trepan_core.tree import Node, Tree


def in_colour(tree: Tree, words: str, label: int) -> str:
    """An answer, with the colour of its place in the legend in front."""
    colour = tree.target.colours[label] if label < len(tree.target.legend) else "gray"
    return f':color[■]{{foreground="{colour}"}}&nbsp;{markdown_text(words)}'


def answer_of(tree: Tree, node: Node) -> str:
    return in_colour(tree, tree.words(node), node.label)


def evidence_for(score: Score) -> str:
    if not score.count:
        return "No held-out row comes here."
    return markdown_text(f"{score.rows('held-out row')}; 95% interval {score.likely()}")


def size_of(tree: Tree) -> str:
    size = counted(len(tree.tests), "rule") if tree.is_list else counted(tree.n_nodes, "node")
    return f"{size}, {counted(tree.n_conditions, 'condition')}"
