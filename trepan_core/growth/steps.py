"""What growth reports as it goes."""

from dataclasses import dataclass
from enum import StrEnum

from trepan_core.tree import Test, Tree


class Action(StrEnum):
    START = "start"
    SPLIT = "split"
    CLOSE = "close"
    REFINE = "refine"
    FINISH = "finish"


@dataclass(frozen=True)
class Step:
    """One thing that growth did, and the tree after it. Its figures are on the rows that it grew from."""

    action: Action
    tree: Tree
    path: str
    """The node acted on; the root for a step that concerns the whole tree."""
    reach: float
    fidelity: float
    """That of the node, or of the whole tree, before the step."""
    n_real: int
    n_synthetic: int
    n_drawn: int
    """How many of the synthetic rows were drawn for this step."""
    n_queries: int
    """The rows that the model has been asked about so far."""
    sentence: str
    """What happened and why this leaf came next, in plain words."""
    test: Test | None = None
