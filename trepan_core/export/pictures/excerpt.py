"""The part of a tree that a picture shows, and the way through it that is picked out."""

from collections import Counter
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from trepan_core.errors import SettingsError
from trepan_core.tree import Node, Tree
from trepan_core.tree.nodes import way_to


@dataclass(frozen=True)
class Excerpt:
    nodes: list[Node]
    n_hidden: dict[str, int]
    """How many nodes are left out below a node, by its path."""
    way: set[str]
    met: dict[str, tuple[bool, ...]]


def excerpt_of(tree: Tree, max_depth: int | None, highlight: Any) -> Excerpt:
    """A highlighted way is shown to its end, even below `max_depth`."""
    if max_depth is not None and (not isinstance(max_depth, Integral) or max_depth < 0):
        raise SettingsError(f"max_depth is {max_depth!r}. Give a whole number from 0 up, or None.")
    met = {}
    if highlight is not None and not isinstance(highlight, str):
        followed = tree.trace(highlight)
        highlight, met = followed.leaf.path, followed.met
    if highlight and highlight not in tree.positions:
        raise SettingsError(
            f"The tree has no node {highlight!r} to highlight. Give a row, or the answers that lead to a "
            f"node, such as {tree.nodes[-1].path!r}."
        )
    way = way_to(highlight) if highlight else set()

    nodes: list[Node] = []
    n_hidden: Counter[str] = Counter()
    for node in tree.nodes:
        is_beside_way = node.path[:-1] in way and node.path[:-1] != highlight
        if max_depth is None or node.depth <= max_depth or is_beside_way:
            nodes.append(node)
        else:
            n_hidden[nodes[-1].path] += 1  # in pre-order, the last node shown is the one it hangs from
    return Excerpt(nodes, dict(n_hidden), way, met)
