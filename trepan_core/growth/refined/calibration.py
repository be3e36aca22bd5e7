"""How far to trust the synthetic rows, judged on real rows set aside.

Where the data obey hard constraints, as boards do, synthetic rows break them, and the model may answer
quite differently there. A tree grown from such rows would describe the model where no real row ever is.
"""

from functools import cache

import numpy as np

from trepan_core.growth.refined.moves import Moves
from trepan_core.growth.search.objective import Objective, representatives
from trepan_core.growth.search.tree import Leaf
from trepan_core.sampling.evidence import Evidence

_FOLDS = 3
_LEAVES = 16
_MOST_ROWS = 4_000
_MOST, _NEARLY_ALL = 0.6, 0.97
_DEVIATIONS = 2


def best_real_share(evidence: Evidence, most_conditions: int, rng: np.random.Generator) -> float | None:
    """More of the weight for the real rows, if quick trees then imitate the model clearly better on them."""
    # Merging copies keeps a row from being judged by a tree that has seen its twin.
    parts = np.split(evidence.everywhere, [evidence.n_real])
    (real, real_costs), (synthetic, synthetic_costs) = (
        representatives(evidence, part, _MOST_ROWS, rng) for part in parts
    )
    rows = np.concatenate([real, synthetic])
    folds = np.concatenate([rng.permutation(len(real)) % _FOLDS, np.full(len(synthetic), -1)])

    @cache
    def losses(share: float, most: int) -> np.ndarray:
        """What each real row costs a tree that has not seen it, when the real rows have this share."""
        weights = real_costs * share / real_costs.sum(), synthetic_costs * (1 - share) / synthetic_costs.sum()
        objective = Objective(
            evidence.target, evidence.binned[rows], evidence.answers[rows], np.concatenate(weights)
        )
        moves = Moves(objective, evidence.bins.layout, most, float(np.square(objective.costs).sum()) / 2, rng)
        unseen = np.zeros(len(rows))
        for fold in range(_FOLDS):
            seen = folds != fold
            unseen += objective.losses(moves.grow(Leaf(objective.best_answer(seen)), seen, _LEAVES)) * ~seen
        return unseen[: len(real)] * real_costs

    usual = float(evidence.weights[: evidence.n_real].sum())
    # Single conditions are quick, and clear most tables. Longer tests gain more from synthetic rows.
    if all(_clearly_less(losses(_NEARLY_ALL, most), losses(usual, most)) for most in (1, most_conditions)):
        shares = (max(share, usual) for share in (_MOST, _NEARLY_ALL))
        return min(shares, key=lambda share: losses(share, most_conditions).sum())
    return None


def _clearly_less(losses: np.ndarray, others: np.ndarray) -> bool:
    """A sign test, with each row weighted by the difference that it makes."""
    saved = others - losses
    return bool(saved.sum() > _DEVIATIONS * np.sqrt(np.square(saved).sum()))
