"""TREPAN on two columns, where the model, the queries and the tree can all be drawn on one map."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from trepan_core.result import Explanation
from trepan_core.settings import Settings
from trepan_core.study import Study
from trepan_core.tree import Tree

COLUMNS = ("sun", "water")
CLASSES = ("thrives", "wilts")
EXTENT = 10.0
N_REAL, N_HELD_OUT = 60, 2_000
_FINE = 250

Margin = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""A model, as a function of the two columns that is positive where the plant thrives."""
MODELS: dict[str, Margin] = {
    "Wave": lambda sun, water: water - 5 - 2.4 * np.sin(0.85 * sun),
    "Island": lambda sun, water: 10 - (sun - 5.4) ** 2 - (water - 5) ** 2 + 0.6 * (sun - 5.4) * (water - 5),
    "Slope": lambda sun, water: water - 0.8 * sun - 1,
    "Corner": lambda sun, water: np.minimum(sun - 3.5, water - 4),
}


@dataclass(frozen=True, eq=False)
class Lesson:
    margin: Margin
    explanation: Explanation
    queries: pd.DataFrame
    """Every row that growth asked the model about, in order, with its "answer". The real rows come first."""

    def asked(self, step: int) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
        """The real rows, the synthetic rows from before a step, and those drawn for it."""
        this = self.explanation.steps[step]
        end = N_REAL + this.n_queries - self.explanation.steps[0].n_queries
        fresh = end - this.n_drawn
        return self.queries[:N_REAL], self.queries[N_REAL:fresh], self.queries[fresh:end]


def lesson(model: str, settings: Settings) -> Lesson:
    """By the paper method, which draws rows leaf by leaf, unless pairs are wanted."""
    margin, settings = MODELS[model], replace(settings, method="refined" if settings.pairs else "paper")
    asked = []

    def recording_model(rows: pd.DataFrame) -> np.ndarray:
        answers = np.where(margin(*np.asarray(rows, float).T) > 0, *CLASSES)
        asked.append(pd.DataFrame(np.asarray(rows, float), columns=COLUMNS).assign(answer=answers))
        return answers

    points = np.random.default_rng(3).uniform(0, EXTENT, (N_REAL + N_HELD_OUT, 2)).round(1)
    rows = pd.DataFrame(points, columns=COLUMNS)
    study = Study(rows[:N_REAL], recording_model, test=rows[N_REAL:])
    asked[:] = [rows[:N_REAL].assign(answer=study.growth.answers.predictions)]
    return Lesson(margin, study.explain(**vars(settings)), pd.concat(asked, ignore_index=True))


def regions(tree: Tree) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The map cut at every threshold: the edges across, the edges up, and the leaves as [up, across]."""
    conditions = [condition for test in tree.tests for condition in test.conditions]
    # A slanting line is followed on a fine grid.
    grid = np.linspace(0, EXTENT, _FINE + 1 if any(one.pair for one in conditions) else 2)
    across, up = (
        np.unique(
            np.clip([*grid, *(one.threshold for one in conditions if one.subject == (name, None))], 0, EXTENT)
        )
        for name in COLUMNS
    )
    centres = np.meshgrid((across[:-1] + across[1:]) / 2, (up[:-1] + up[1:]) / 2)
    return (
        across,
        up,
        tree.apply(np.column_stack([axis.ravel() for axis in centres])).reshape(centres[0].shape),
    )
