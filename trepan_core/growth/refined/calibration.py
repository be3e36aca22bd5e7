"""How far to trust the synthetic rows, judged on real rows set aside.

Where the data obey hard constraints, as boards do, synthetic rows break them, and the model may answer
quite differently there. A tree grown from such rows would describe the model where no real row ever is.
"""

from functools import cache

import numpy as np

from trepan_core.growth.refined.moves import Moves
from trepan_core.growth.search.subtrees import Objective, representatives
from trepan_core.sampling.evidence import Evidence

_FOLDS = 3
_LEAVES = 16
_MOST_ROWS = 4_000
_MOST, _NEARLY_ALL = 0.6, 0.97
_DEVIATIONS = 2


def calibrate(evidence: Evidence, most_conditions: int, rng: np.random.Generator) -> None:
    """Give the real rows more of the weight, if quick trees then imitate the model clearly better on them."""
    # Merging copies keeps a row from being judged by a tree that has seen its twin.
    parts = np.split(np.arange(len(evidence)), [evidence.n_real])
    (real, real_costs), (synthetic, synthetic_costs) = (
        representatives(evidence, part, _MOST_ROWS, rng) for part in parts
    )
    rows = np.concatenate([real, synthetic])
    folds = np.concatenate([rng.permutation(len(real)) % _FOLDS, np.full(len(synthetic), -1)])

    @cache
    def mistakes(share: float, most: int) -> np.ndarray:
        """What each real row costs a tree that has not seen it, when the real rows have this share."""
        weights = real_costs * share / real_costs.sum(), synthetic_costs * (1 - share) / synthetic_costs.sum()
        objective = Objective(evidence.binned[rows], evidence.labels[rows], np.concatenate(weights))
        moves = Moves(objective, evidence.bins.layout, most, float(np.square(objective.costs).sum()) / 2, rng)
        wrong = np.zeros(len(rows), bool)
        for fold in range(_FOLDS):
            seen = folds != fold
            wrong |= moves.grow(objective.leaf(seen), seen, _LEAVES).wrong & ~seen
        return wrong[: len(real)] * real_costs

    usual = evidence.real_share
    # Single conditions are quick, and clear most tables. Longer tests gain more from synthetic rows.
    if all(
        _clearly_fewer(mistakes(_NEARLY_ALL, most), mistakes(usual, most)) for most in (1, most_conditions)
    ):
        shares = (max(share, usual) for share in (_MOST, _NEARLY_ALL))
        evidence.real_share = min(shares, key=lambda share: mistakes(share, most_conditions).sum())


def _clearly_fewer(mistakes: np.ndarray, others: np.ndarray) -> bool:
    """A weighted sign test on the rows that only one of the two gets wrong."""
    saved = others - mistakes
    return bool(saved.sum() > _DEVIATIONS * np.sqrt(np.square(saved).sum()))
