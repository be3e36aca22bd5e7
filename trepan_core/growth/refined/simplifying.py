"""The last changes, made for the reader: no padding in a test, and the main rule above its exceptions."""

import numpy as np

from trepan_core.binning.masks import MaskTest
from trepan_core.growth.refined.moves import Moves
from trepan_core.growth.search.items import is_readable, with_fewer_items
from trepan_core.growth.search.tree import Fork, Leaf, Subtree

_LOPSIDED, _PADDING = 0.05, 0.005
"""Shares of a node's rows. A condition that holds, or fails, for fewer is dearer; or may not be counted."""
_DEARER, _DEARER_IF_COUNTED = 2, 8
"""The further items that it costs, each time that its share falls by a factor of e."""
_EXCEPTION = 0.15


def without_padding(moves: Moves, node: Subtree, reach: np.ndarray) -> Subtree:
    """From the top, take each test's cheapest simpler form for as long as there is one."""
    if isinstance(node, Leaf):
        return node

    def cost(fork: Fork) -> tuple[int, float]:
        test, rarer = fork.test, _rarer_sides(moves, fork.test, reach)
        n_faults = int((rarer < _PADDING).sum()) * test.is_counting + (not is_readable(test))
        lopsidedness = float(np.log(_LOPSIDED / rarer.clip(1e-6, _LOPSIDED)).sum()) * (test.n > 1)
        further_items = lopsidedness * (_DEARER_IF_COUNTED if test.is_counting else _DEARER)
        return n_faults, moves.cost(fork, reach) + moves.price * further_items

    while True:
        test = node.test
        uncounted = [test._replace(m=m) for m in (1, test.n) if test.is_counting]
        others = (
            Fork(other, node.yes, node.no) for other in (*with_fewer_items(test, moves.layout), *uncounted)
        )
        if (best := min([node, *others], key=cost)) is node:
            break
        node = best
    yes, no = moves.objective.divide(node.test, reach)
    return node.over(without_padding(moves, node.yes, yes), without_padding(moves, node.no, no))


def _rarer_sides(moves: Moves, test: MaskTest, reach: np.ndarray) -> np.ndarray:
    return np.array([_smaller_side(moves, MaskTest(1, (mask,)), reach) for mask in test.masks])


def main_rule_first(moves: Moves, node: Subtree, reach: np.ndarray) -> Subtree:
    """A test that sets few rows apart moves below the next one, if that costs no more than an item."""
    if isinstance(node, Leaf):
        return node
    objective = moves.objective
    yes, no = objective.divide(node.test, reach)
    node = node.over(main_rule_first(moves, node.yes, yes), main_rule_first(moves, node.no, no))
    share = _smaller_side(moves, node.test, reach)
    is_yes_few = objective.weight(yes) < objective.weight(no)
    few, main = (node.yes, node.no) if is_yes_few else (node.no, node.yes)
    if share >= _EXCEPTION or isinstance(main, Leaf):
        return node
    exception = node.test if is_yes_few else node.test.negated()
    rotated = Fork(main.test, Fork(exception, few, main.yes), Fork(exception, few, main.no))
    pruned = moves.tune(moves.prune(rotated, reach, node.n_leaves), reach)
    is_better = isinstance(pruned, Fork) and _smaller_side(moves, pruned.test, reach) > 2 * share
    return (
        pruned if is_better and moves.cost(pruned, reach) <= moves.cost(node, reach) + moves.price else node
    )


def joined_up(moves: Moves, node: Subtree) -> Subtree:
    """Two tests in a row that both lead off to one answer become one "all of"."""
    if isinstance(node, Leaf):
        return node
    node = node.over(joined_up(moves, node.yes), joined_up(moves, node.no))
    for first, below, off in _both_ways(node):
        for second, rest, other_off in _both_ways(below):
            masks = first.masks + second.masks
            are_alike = (
                isinstance(off, Leaf) and isinstance(other_off, Leaf) and off.answer == other_off.answer
            )
            is_short = (
                first.m + second.m
                == len({mask.column for mask in masks})
                == len(masks)
                <= moves.most_conditions
            )
            if are_alike and is_short:
                return Fork(MaskTest(len(masks), masks), rest, off)
    return node


def _both_ways(node: Subtree) -> list[tuple[MaskTest, Subtree, Subtree]]:
    if isinstance(node, Leaf):
        return []
    return [(node.test, node.yes, node.no), (node.test.negated(), node.no, node.yes)]


def _smaller_side(moves: Moves, test: MaskTest, reach: np.ndarray) -> float:
    sides = [moves.objective.weight(rows) for rows in moves.objective.divide(test, reach)]
    return min(sides) / (sum(sides) or 1.0)
