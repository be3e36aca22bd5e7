"""Trees over a grid of MAX_NODES and MIN_EXAMPLES_PER_NODE, and the smallest good one among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from trepan_core.errors import SettingsError
from trepan_core.evaluation.parallel import Progress, grow_many
from trepan_core.evaluation.share import Share
from trepan_core.evaluation.trial import Trial
from trepan_core.models.oracle import Oracle
from trepan_core.sampling.evidence import Evidence
from trepan_core.sampling.nearby import NearbySampler
from trepan_core.settings import DEFAULTS, Settings
from trepan_core.tables.schema import Rows, class_array
from trepan_core.tree import Tree

MAX_NODES = (3, 7, 15, 31, 63)
MIN_EXAMPLES = (0, 100, 1_000)
ABOUT_AS_GOOD = 0.01
_CHOICE_ROWS = 10_000


@dataclass(frozen=True)
class Cell:
    settings: Settings
    tree: Tree
    fidelity: Share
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
    trial: Trial,
    settings: Settings = DEFAULTS,
    max_nodes: Sequence[int] = MAX_NODES,
    min_examples_per_node: Sequence[int] = MIN_EXAMPLES,
    n_jobs: int = -1,
    progress: Progress | None = None,
) -> Sweep:
    """Each cell holds the very tree that its settings give when they are used alone."""
    runs = [
        replace(settings, max_nodes=nodes, min_examples_per_node=examples)
        for nodes, examples in product(max_nodes, min_examples_per_node)
    ]
    if not runs:
        raise SettingsError("The sweep has no cells. Give at least one value of each setting.")
    trees = grow_many(trial, runs, n_jobs, progress)
    rows, answers = _fresh_rows(trial, settings)
    return Sweep(
        tuple(
            Cell(run, tree, Share.of(trial.agrees(tree)), float(np.mean(tree.predict(rows) == answers)))
            for run, tree in zip(runs, trees, strict=True)
        )
    )


def _fresh_rows(trial: Trial, settings: Settings) -> tuple[Rows, np.ndarray]:
    rng = np.random.default_rng([settings.random_state or 0, 1])  # a stream that no tree grew from
    oracle = Oracle(trial.model)
    evidence = Evidence(trial.growth_rows, oracle, settings, rng)
    rows = evidence.coding.decode(NearbySampler(evidence, rng).draw(_CHOICE_ROWS))
    labels = oracle.ask(rows).labels
    return rows, class_array(oracle.classes)[labels]
