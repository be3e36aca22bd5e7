"""What a test costs to read. A condition is one item, and each further category that it names is one more."""

import numpy as np

from trepan_core.binning.bins import KNOWN_BINS, MISSING, OTHER, Layout
from trepan_core.binning.masks import Mask, MaskTest, occupied_bins
from trepan_core.growth.search.compatibility import may_stay
from trepan_core.growth.search.tree import Fork, Subtree

SHORT_TEST = 3
"""Conditions. A test of no more is meant to be read aloud."""
COUNTING = 1.0
"""What "at least 2 of these 3" costs beyond its items, where "all of" and "any of" cost nothing."""


def reading_cost(test: MaskTest, layout: Layout) -> float:
    """In items."""
    further = sum(max(named_bins(mask, layout).bit_count() - 1, 0) for mask in test.masks)
    surcharge = sum(layout.surcharges.item(mask.column) for mask in test.masks)
    return test.n + further + surcharge + COUNTING * test.is_counting


def total_reading_cost(node: Subtree, layout: Layout) -> float:
    if not isinstance(node, Fork):
        return 0.0
    if node.reading_cost is None:
        below = total_reading_cost(node.yes, layout) + total_reading_cost(node.no, layout)
        node.reading_cost = reading_cost(node.test, layout) + below
    return node.reading_cost


def is_readable(test: MaskTest) -> bool:
    return may_stay(test.as_array(), -1, test.is_counting)


def named_bins(mask: Mask, layout: Layout) -> int:
    """The categories that it lists, after "is" or "is not"."""
    if not layout.is_category[mask.column]:
        return 0
    return (~mask.bits if mask.bits >> OTHER & 1 else mask.bits) & KNOWN_BINS


def with_fewer_items(test: MaskTest, layout: Layout) -> list[MaskTest]:
    """Every test that drops one condition, or one category from a list."""
    fewer = test.shorter()
    for index, mask in enumerate(test.masks):
        named = named_bins(mask, layout)
        for bin in range(named.bit_length() if named.bit_count() > 1 else 0):
            if named >> bin & 1:
                shorter = Mask(mask.column, mask.bits ^ 1 << bin)
                fewer.append(MaskTest(test.m, (*test.masks[:index], shorter, *test.masks[index + 1 :])))
    return fewer


def shortest(mask: Mask, layout: Layout, binned: np.ndarray, rows: np.ndarray) -> Mask:
    """Settle the bins that none of the rows is in, so that the condition names as little as it can."""
    is_category = layout.is_category[mask.column]
    if not is_category and not mask.bits >> MISSING & 1:
        return mask
    present = occupied_bins(binned, rows, mask.column)
    missing = mask.bits & present & (1 << MISSING)
    if not is_category:
        return Mask(mask.column, mask.bits & KNOWN_BINS | missing)
    inside, outside = mask.bits & present & KNOWN_BINS, ~mask.bits & present & KNOWN_BINS
    names_outside = inside >> OTHER & 1 if present >> OTHER & 1 else outside.bit_count() < inside.bit_count()
    return Mask(mask.column, (KNOWN_BINS ^ outside if names_outside else inside) | missing)
