"""Trees over a grid of MAX_NODES and MIN_EXAMPLES_PER_NODE, and the smallest good one among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from trepan_core.errors import ModelError, SettingsError
from trepan_core.evaluation.parallel import Progress, StudyLike, grow_many
from trepan_core.models.oracle import NO_MODEL
from trepan_core.sampling.evidence import Evidence
from trepan_core.sampling.nearby import NearbySampler
from trepan_core.settings import Settings
from trepan_core.targets.scores import Score
from trepan_core.tree import Tree

MAX_NODES = (3, 7, 15, 31, 63)
MIN_EXAMPLES = (0, 100, 1_000)
ABOUT_AS_GOOD = 0.01
_CHOICE_ROWS = 10_000


@dataclass(frozen=True)
class Cell:
    settings: Settings
    tree: Tree
    fidelity: Score
    """On the held-out rows, which play no part in the suggestion."""
    choice_fidelity: float
    """On fresh synthetic rows near the rows that the trees grew from."""


@dataclass(frozen=True)
class Sweep:
    cells: tuple[Cell, ...]

    @property
    def suggestion(self) -> Cell:
        """The smallest tree within a point of the best, by `choice_fidelity`."""
        bar = max(cell.choice_fidelity for cell in self.cells) - ABOUT_AS_GOOD
        good = (cell for cell in self.cells if cell.choice_fidelity >= bar)
        return min(good, key=lambda cell: (cell.tree.n_nodes, -cell.choice_fidelity))


def sweep(
    study: StudyLike,
    max_nodes: Sequence[int] = MAX_NODES,
    min_examples_per_node: Sequence[int] = MIN_EXAMPLES,
    *,
    n_jobs: int = -1,
    progress: Progress | None = None,
    **settings: Any,
) -> Sweep:
    """Grow a tree for each pair. Each is the very tree that its settings give when they are used alone."""
    if not study.oracle.can_ask:
        raise ModelError(f"A sweep chooses by synthetic rows. {NO_MODEL} Give the model as well.")
    runs = [
        study.settings(max_nodes=nodes, min_examples_per_node=examples, **settings)
        for nodes, examples in product(max_nodes, min_examples_per_node)
    ]
    if not runs:
        raise SettingsError("The sweep has no cells. Give at least one value of each setting.")
    runs = list(dict.fromkeys(runs))  # A slow model may get the same examples in several.
    trees, held_out = grow_many(study, runs, n_jobs, progress), study.held_out
    rng = np.random.default_rng([runs[0].random_state or 0, 1])  # a stream that no tree grew from
    evidence = Evidence(study.growth, study.oracle, runs[0])
    rows = evidence.coding.decode(
        NearbySampler(evidence, rng).draw(min(_CHOICE_ROWS, study.oracle.affordable or _CHOICE_ROWS))
    )
    answers = study.oracle.ask_made_up(rows)
    return Sweep(
        tuple(
            Cell(
                run, tree, tree.fidelity(held_out.rows, held_out.answers), tree.fidelity(rows, answers).value
            )
            for run, tree in zip(runs, trees, strict=True)
        )
    )
