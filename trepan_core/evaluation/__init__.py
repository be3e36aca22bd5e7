"""How far a tree can be trusted: held-out fidelity, baselines, stability and sweeps."""

from trepan_core.evaluation.importance import model_importance
from trepan_core.evaluation.scorecard import Scorecard, score
from trepan_core.evaluation.stability import Stability, stability
from trepan_core.evaluation.sweep import Cell, Sweep, sweep

__all__ = ["Cell", "Scorecard", "Stability", "Sweep", "model_importance", "score", "stability", "sweep"]
