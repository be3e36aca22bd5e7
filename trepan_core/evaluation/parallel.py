"""Many fits at once, through joblib: threads by default, or a cluster under `joblib.parallel_config`."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import pandas as pd
from joblib import Parallel, delayed

from trepan_core.growth.loop import grow
from trepan_core.models.answers import RealRows
from trepan_core.models.oracle import Oracle
from trepan_core.settings import Settings
from trepan_core.tree import Tree

Progress = Callable[[float], object]
"""Told the share of the work that is done. It may raise an exception to stop the work."""


class StudyLike(Protocol):
    """What this package needs of a `Study`, which builds on it."""

    oracle: Oracle
    growth: RealRows
    held_out: RealRows
    tables: list[pd.DataFrame]
    """The model's columns of the whole table, and of any test table."""

    def settings(self, **changes: Any) -> Settings: ...


def grow_many(
    study: StudyLike, runs: Sequence[Settings], n_jobs: int, progress: Progress | None
) -> list[Tree]:
    trees = []
    parallel = Parallel(n_jobs, prefer="threads", return_as="generator", pre_dispatch="n_jobs")
    for tree in parallel(delayed(_final_tree)(study.growth, study.oracle, settings) for settings in runs):
        trees.append(tree)
        if progress:
            progress(len(trees) / len(runs))
    return trees


def _final_tree(real: RealRows, oracle: Oracle, settings: Settings) -> Tree:
    return deque(grow(real, oracle, settings), maxlen=1)[0].tree
