"""Figures and classes as Markdown, worded alike on every page."""

from dashboard.escaping import markdown_text
from trepan_core.evaluation import Share
from trepan_core.export import class_colours
from trepan_core.phrases import counted, percent, value_words
from trepan_core.tables.schema import Category
from trepan_core.tree import Tree


def class_name(tree: Tree, name: Category) -> str:
    """With its colour in front."""
    colours = dict(zip(tree.classes, class_colours(len(tree.classes)), strict=True))
    return f':color[■]{{foreground="{colours.get(name, "gray")}"}}&nbsp;{markdown_text(value_words(name))}'


def class_names(tree: Tree) -> list[str]:
    """As plain text, for charts and tables."""
    return [value_words(name) for name in tree.classes]


def evidence_for(share: Share) -> str:
    if not share.count:
        return "No held-out row comes here."
    low, high = map(percent, share.interval)
    return markdown_text(
        f"{share.hits:,} of {counted(share.count, 'held-out row')}; 95% interval {low} to {high}"
    )


def size_of(tree: Tree) -> str:
    return f"{counted(tree.n_nodes, 'node')}, {counted(tree.n_conditions, 'condition')}"
