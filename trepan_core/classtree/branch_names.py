"""Sides and branches by the names of their classes."""

from trepan_core.classtree.shape import Branch, Side
from trepan_core.classtree.tree import BinClassTree
from trepan_core.phrases import one_line


def side_words(tree: BinClassTree, side: Side, room: int = 30) -> str:
    """As many names as fit in about `room` characters, such as "cat, dog +3 more"."""
    names = (one_line(tree.names[position]) for position in tree.classes_on(side))
    words = cut_short(next(names), room)
    for n_named, name in enumerate(names, 1):
        if len(words) + len(name) + 2 > room:
            return f"{words} +{side.stop - side.start - n_named:,} more"
        words += f", {name}"
    return words


def cut_short(name: str, room: int) -> str:
    """The middle goes, as long names often differ only at the end."""
    tail = (room - 1) // 3
    return name if len(name) <= room else f"{name[: room - 1 - tail]}…{name[len(name) - tail :]}"


def branch_words(tree: BinClassTree, branch: Branch, room: int = 30) -> str:
    return " vs ".join(side_words(tree, side, room) for side in branch.sides)
