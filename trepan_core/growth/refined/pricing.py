"""What an item must save in loss to be worth reading."""

import numpy as np

from trepan_core.sampling.evidence import Evidence
from trepan_core.settings import Settings

_LEAST = 5e-5
_IN_ROWS = 0.6
_SHARE, _LARGEST_SHARE = 6.0, 0.015


def least_price(evidence: Evidence) -> float:
    """Few rows cannot vouch for a small gain."""
    return max(_LEAST, _IN_ROWS * float(np.square(evidence.weights).sum()))


def item_price(evidence: Evidence, settings: Settings, loss: float) -> float:
    """A share of the tree's loss, which is the larger the smaller the tree that was asked for."""
    room = max(1, (settings.max_nodes - 1) // 2) * (settings.max_conditions + 2)
    return max(least_price(evidence), min(_SHARE / room**2, _LARGEST_SHARE) * loss)
