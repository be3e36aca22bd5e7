"""Many fits at once, through joblib: threads by default, or a cluster under `joblib.parallel_config`."""

from collections.abc import Callable, Sequence

from joblib import Parallel, delayed

from trepan_core.evaluation.trial import Trial
from trepan_core.settings import Settings
from trepan_core.tree import Tree

Progress = Callable[[float], object]
"""Told the share of the work that is done. It may raise an exception to stop the work."""


def grow_many(trial: Trial, runs: Sequence[Settings], n_jobs: int, progress: Progress | None) -> list[Tree]:
    trees = []
    parallel = Parallel(n_jobs, prefer="threads", return_as="generator", pre_dispatch="n_jobs")
    for tree in parallel(delayed(trial.tree)(settings) for settings in runs):
        trees.append(tree)
        if progress:
            progress(len(trees) / len(runs))
    return trees
