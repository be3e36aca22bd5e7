"""The refined method's test for a leaf: the best single condition, improved while information gain rises."""

import numpy as np

from trepan_core.binning.bins import Layout
from trepan_core.binning.masks import MaskTest
from trepan_core.growth.search.ascent import HARD, SOFT, ascend
from trepan_core.growth.search.gain import EMPTY, SplitSearch

_STAGES = ((SOFT,), (SOFT, HARD))
_SMOOTHING = 0.02
_PRICE_FACTOR = 2
"""Information is gained more easily than fidelity, so a condition costs more in it."""


def propose(
    split: SplitSearch, layout: Layout, most: int, price: float, first: Layout | None = None
) -> MaskTest | None:
    """`first` narrows the columns that the starting condition may use."""
    gain, test = split.extended(EMPTY, 1, first or layout)
    if not test.n or len(split.masses) == 1:
        return None
    for softness in _STAGES if most > 1 else ():
        # A row prefers the side on which its class is likelier.
        yes = split.passing(test)
        no = (split.masses - yes).clip(1e-300)
        odds = (yes / yes.sum() + _SMOOTHING) / (no / no.sum() + _SMOOTHING)
        preferences = split.weights * np.log(odds)[split.labels]
        trial = ascend(
            test, split.binned, split.rows, preferences, layout, most, _PRICE_FACTOR * price, softness
        )
        if trial != test and (trial_gain := split.gain(trial)) > gain + 1e-9:
            gain, test = trial_gain, trial
    return test
