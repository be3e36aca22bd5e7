"""How far to trust the synthetic rows, judged on the real ones.

Where the data obey hard rules, as boards do, synthetic rows break them, and the model may answer quite
differently there. A tree grown from such rows would describe the model where no real row ever is.
"""

import numpy as np

from trepan_core.growth.refined.moves import Moves
from trepan_core.growth.search.objective import Objective, representatives
from trepan_core.growth.search.tree import Leaf, Subtree
from trepan_core.sampling.evidence import Evidence
from trepan_core.tables.subsets import sample_of

_LEAVES, _MOST_CONDITIONS = 16, 5
_FEW_ROWS = 1_000
"""With fewer real rows a tree is quick but chancy, so there are more folds and a longer look."""
_REAL_ROWS, _SYNTHETIC_ROWS = 2_000, 4_000
_STEEPNESS, _LEAST_TRUST = 24, 0.003


def synthetic_trust(evidence: Evidence, most_conditions: int, rng: np.random.Generator) -> float:
    """The share of their weight that the synthetic rows should keep.

    Quick trees grow from each kind of row alone, and are judged on real rows that they have not seen.
    """

    def objective(rows: np.ndarray, most: int) -> Objective:
        # Merging copies keeps a row from being judged by a tree that has seen its twin.
        some, costs = representatives(evidence, rows, most, rng)
        return Objective(evidence.target, evidence.binned[some], evidence.answers[some], costs / costs.sum())

    def quick_tree(sample: Objective, rows: np.ndarray) -> Subtree:
        price = float(np.square(sample.costs).sum()) / 2
        moves = Moves(sample, evidence.bins.layout, min(most_conditions, _MOST_CONDITIONS), price, rng)
        return moves.tune(moves.grow(Leaf(sample.best_answer(rows)), rows, _LEAVES), rows)

    real = objective(np.arange(evidence.n_real), _REAL_ROWS)
    synthetic = objective(
        sample_of(np.arange(evidence.n_real, len(evidence)), _SYNTHETIC_ROWS), _SYNTHETIC_ROWS
    )
    by_synthetic = real.losses(quick_tree(synthetic, synthetic.everywhere)) * real.costs
    n_folds, standard_errors = (8, 2.0) if len(real.costs) < _FEW_ROWS else (4, 1.2)
    by_real, folds = np.zeros(len(real.costs)), rng.permutation(len(real.costs)) % n_folds
    for fold in range(n_folds):
        by_real += real.losses(quick_tree(real, folds != fold)) * real.costs * (folds == fold)
        extra = (by_real - by_synthetic)[folds <= fold]
        error = float(np.sqrt(np.square(extra).sum()))
        if extra.sum() > standard_errors * error:
            return 1.0  # Most tables end here, after a fold or two.
    ratio = (by_real.sum() + error) / (by_synthetic.sum() + error) if error else 1.0
    return max(min(float(ratio), 1.0) ** _STEEPNESS, _LEAST_TRUST)
