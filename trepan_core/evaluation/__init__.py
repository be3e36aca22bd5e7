"""How far a tree can be trusted: held-out fidelity, baselines, stability and sweeps."""

from trepan_core.evaluation.scorecard import Scorecard, score
from trepan_core.evaluation.share import Share
from trepan_core.evaluation.stability import Recurrence, Stability, stability
from trepan_core.evaluation.sweep import Cell, Sweep, sweep
from trepan_core.evaluation.trial import Trial

__all__ = [
    "Cell",
    "Recurrence",
    "Scorecard",
    "Share",
    "Stability",
    "Sweep",
    "Trial",
    "score",
    "stability",
    "sweep",
]
