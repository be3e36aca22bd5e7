"""What growth reports as it goes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from trepan_core.targets import Classes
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


def worded(steps: Sequence[Step], last: Tree) -> tuple[Step, ...]:
    """All the steps in the words of `last`, which is the last one's tree."""
    reworded = []
    for step in steps:
        # A model that gives only labels may show more classes as growth goes on.
        target = step.tree.target
        target = (
            replace(target, display_classes=last.target.display_classes)
            if isinstance(target, Classes)
            else last.target
        )
        tree = replace(step.tree, schema=last.schema, target=target)
        old, new = (f"answers {one.quoted(one.root)}" for one in (step.tree, tree))
        reworded.append(replace(step, tree=tree, sentence=step.sentence.replace(old, new)))
    return tuple(reworded)
