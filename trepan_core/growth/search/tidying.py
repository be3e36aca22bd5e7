"""From a test over bins to the shortest test that a person can read for it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from trepan_core.binning.bins import EVERY_BIN, FIRST_NAMED, KNOWN_BINS, MISSING, OTHER, Bins
from trepan_core.binning.masks import Mask, MaskTest, Region
from trepan_core.growth.search.items import shortest
from trepan_core.growth.search.tree import Fork, Leaf, Subtree
from trepan_core.sampling.evidence import Evidence
from trepan_core.tree import Condition, Op, Stop, Test

_FEW_ROWS = 1_000

TopUp = Callable[[Region, np.ndarray], np.ndarray]


def tidied(
    node: Subtree,
    evidence: Evidence,
    top_up: TopUp | None = None,
    floor: int = 0,
    may_turn: bool = False,
    at: tuple[Region, np.ndarray] | None = None,
) -> Subtree:
    """From the root down, top up each node with a test, and tidy that test for the rows that now reach it.

    A node that cannot be brought up to `floor` rows loses its test.
    """
    if isinstance(node, Leaf):
        return node
    region, rows = at or ((), evidence.everywhere)
    rows = top_up(region, rows) if top_up else rows
    if len(rows) < floor:
        return Leaf(evidence.best_answer(rows), Stop.THIN)
    test, is_turned = (
        readable(node.test, evidence, rows) if may_turn else (tidy(node.test, evidence, rows), False)
    )
    passing, failing = evidence.divide(test, rows)
    yes, no = (node.no, node.yes) if is_turned else (node.yes, node.no)
    below = partial(tidied, evidence=evidence, top_up=top_up, floor=floor, may_turn=may_turn)
    return Fork(
        test, below(yes, at=((*region, test), passing)), below(no, at=((*region, test.negated()), failing))
    )


def tidy(test: MaskTest, evidence: Evidence, rows: np.ndarray) -> MaskTest:
    """The same division of a node's rows, without what is redundant or implied by the path to the node."""
    shorter = test.shorter()
    # A few of the rows rule out nearly all of them.
    for some in rows[:: len(rows) // _FEW_ROWS + 1], rows:
        if shorter:
            passes = test.passes(evidence.binned, some)
            shorter = [one for one in shorter if np.array_equal(one.passes(evidence.binned, some), passes)]
    if shorter:
        return tidy(shorter[0], evidence, rows)
    return MaskTest(
        test.m,
        tuple(sorted(shortest(mask, evidence.bins.layout, evidence.binned, rows) for mask in test.masks)),
    )


def readable(test: MaskTest, evidence: Evidence, rows: np.ndarray) -> tuple[MaskTest, bool]:
    """The test, tidied, and whether it was negated as that leaves fewer "is not" and "or missing"."""

    def awkwardness(one: MaskTest) -> int:
        conditions = as_test(one, evidence.bins).conditions
        return sum((condition.op is Op.NOT_ONE_OF) + condition.if_missing for condition in conditions)

    ways = (tidy(test, evidence, rows), False), (tidy(test.negated(), evidence, rows), True)
    return min(ways, key=lambda way: awkwardness(way[0]))


def as_test(test: MaskTest, bins: Bins) -> Test:
    return Test(test.m, tuple(_as_condition(mask, bins) for mask in test.masks))


def _as_condition(mask: Mask, bins: Bins) -> Condition:
    column = bins.schema.columns[paired.own if (paired := bins.pairs.get(mask.column)) else mask.column]
    pair = paired.pair if paired else None
    known, if_missing = mask.bits & KNOWN_BINS, bool(mask.bits >> MISSING & 1)
    if not known:
        return Condition(column.name, Op.MISSING, pair=pair)
    if known == KNOWN_BINS:
        return Condition(column.name, Op.KNOWN, pair=pair)
    if column.kind == "category":
        if known >> OTHER & 1:
            return _as_condition(Mask(mask.column, EVERY_BIN ^ mask.bits), bins).negated()
        named = tuple(
            column.categories[bin - FIRST_NAMED]
            for bin in bins.commonest_first[mask.column]
            if known >> bin & 1
        )
        return Condition(column.name, Op.ONE_OF, categories=named, if_missing=if_missing)
    threshold = float(bins.thresholds[mask.column, mask.cut])
    return Condition(
        column.name, Op.AT_MOST if known >> 1 & 1 else Op.ABOVE, threshold, if_missing=if_missing, pair=pair
    )
