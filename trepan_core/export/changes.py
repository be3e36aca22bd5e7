"""What one step of growth changed. Whole trees for every step would grow with the square of the size."""

from collections.abc import Mapping

from trepan_core.tree import Node, Tree


def changed_nodes(before: Mapping[str, Node], tree: Tree) -> list[Node]:
    """The tree's nodes that are new or different, given the earlier ones by path."""
    return [node for node in tree.nodes if (old := before.get(node.path)) is not node and old != node]
