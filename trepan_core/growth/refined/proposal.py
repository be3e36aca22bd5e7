"""The refined method's test for a leaf: the best single condition, improved while information gain rises."""

from trepan_core.binning.bins import Layout
from trepan_core.binning.masks import MaskTest
from trepan_core.growth.search.ascent import HARD, SOFT, ascend
from trepan_core.growth.search.gain import EMPTY, SplitSearch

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
    for softness in _STAGES if most > 1 else ():
        preferences = search.target.preferences(search.statistics, search.passes(test))
        trial = ascend(
            test, search.binned, search.rows, preferences, layout, most, _PRICE_FACTOR * price, softness
        )
        if trial != test and (trial_gain := search.gain(trial)) > gain + 1e-9:
            gain, test = trial_gain, trial
    return test
