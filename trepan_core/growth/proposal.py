"""The refined method's test for a leaf."""

import numpy as np

from trepan_core.growth.ascent import HARD, ascend, thin
from trepan_core.growth.information import EMPTY, Split
from trepan_core.sampling.evidence import Evidence
from trepan_core.tables.masks import MaskTest

ROWS = 3000
STAGES = ((1.5, HARD), (HARD,))
SMOOTH = 0.02
PRICE = 2


def propose(
    evidence: Evidence,
    costs: np.ndarray,
    rows: np.ndarray,
    most: int,
    price: float,
    rng: np.random.Generator,
    layout=None,
) -> tuple[float, MaskTest | None]:
    """A test and its information gain times the leaf's weight: the best single condition, then improved."""
    split = Split(evidence, *thin(rows, costs, ROWS, rng.random()))
    gain, test = split.extended(EMPTY, 1, layout or evidence.bins.layout)
    if not test.n or len(split.masses) == 1:
        return 0.0, None
    weight = split.masses.sum() * np.log(2)
    for softness in STAGES if most > 1 else ():
        # A row prefers the side on which its class is likelier.
        yes = split.passing(test)
        no = split.masses - yes
        odds = (yes / yes.sum() + SMOOTH) / (no / no.sum() + SMOOTH)
        preferences = split.weights * np.log(odds)[split.labels]
        trial = ascend(
            test, split.binned, split.rows, preferences, evidence.bins.layout, most, PRICE * price, softness
        )
        if (trial_gain := split.gain(trial)) > gain + 1e-9:
            gain, test = trial_gain, trial
    return gain * weight, test
