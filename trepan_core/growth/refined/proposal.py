"""The refined method's test for a leaf: the best single condition, improved while information gain rises."""

from trepan_core.binning.bins import Layout
from trepan_core.binning.masks import MaskTest
from trepan_core.growth.search.ascent import HARD, SOFT, ascend
from trepan_core.growth.search.gain import EMPTY, SplitSearch
from trepan_core.growth.search.items import reading_cost

_STAGES = ((SOFT,), (SOFT, HARD))
_PRICE_FACTOR = 2
"""Information is gained more easily than fidelity, so a condition costs more in it."""


def propose(
    search: SplitSearch, layout: Layout, most: int, price: float, first: Layout | None = None
) -> MaskTest | None:
    """`first` narrows the columns that the starting condition may use."""
    gain, test = search.extended(EMPTY, 1, first or layout)
    if not test.n or len(search.total) == 1:
        return None
    price *= _PRICE_FACTOR
    worth = gain - price * reading_cost(test, layout)
    # With one condition there is nothing to add, but a list of categories may not pay for its length.
    for softness in _STAGES if most > 1 else ((HARD,),) * (reading_cost(test, layout) > 1):
        preferences = search.target.preferences(search.statistics, search.passes(test))
        trial = ascend(test, search.binned, search.rows, preferences, layout, most, price, softness)
        gain = 0.0 if trial == test else search.gain(trial)
        if gain > 1e-9 and (trial_worth := gain - price * reading_cost(trial, layout)) > worth + 1e-9:
            worth, test = trial_worth, trial
    return test
