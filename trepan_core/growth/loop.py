"""TREPAN's best-first loop, which both methods share."""

from collections.abc import Callable, Iterator
from threading import Event
from typing import Any, Protocol

import numpy as np

from trepan_core.binning.masks import MaskTest, Region
from trepan_core.errors import SettingsError
from trepan_core.growth.draft import Draft, Sampler
from trepan_core.growth.paper import Paper
from trepan_core.growth.refined.method import Refined
from trepan_core.growth.steps import Step
from trepan_core.limits import MAX_SYNTHETIC_CELLS
from trepan_core.models.oracle import Oracle
from trepan_core.sampling.evidence import Evidence
from trepan_core.settings import Settings
from trepan_core.tables.coding import checked_rows
from trepan_core.tree import Stop


class Method(Sampler, Protocol):
    def is_settled(self, rows: np.ndarray) -> bool:
        """Whether the rows already show that their leaf needs no test."""

    def best_test(self, region: Region, rows: np.ndarray, most_conditions: int) -> MaskTest | None: ...

    def finish(self, draft: Draft, cancel: Event) -> Iterator[Step]: ...


METHODS: dict[str, Callable[[Evidence, Settings, np.random.Generator], Method]] = {
    "refined": Refined,
    "paper": Paper,
}


def grow(given: Any, oracle: Oracle, settings: Settings, cancel: Event | None = None) -> Iterator[Step]:
    """Split the most promising leaf until the tree is full, no split pays, or `cancel` is set."""
    cancel = cancel or Event()
    rows = checked_rows(given)
    _refuse_excess(settings, rows.shape[1])
    rng = np.random.default_rng(settings.random_state)
    evidence = Evidence(rows, oracle, settings, rng)
    method = METHODS[settings.method](evidence, settings, rng)
    draft = Draft(evidence, method, settings)

    yield draft.start()
    while (
        not cancel.is_set() and not draft.limit_reached and (path := draft.most_promising_leaf()) is not None
    ):
        yield _expand(draft, method, path)
    if not cancel.is_set():
        yield from method.finish(draft, cancel)
    if not cancel.is_set():
        yield draft.finish()


def _expand(draft: Draft, method: Method, path: str) -> Step:
    # The root is always asked about: the real rows may miss a class.
    if path and method.is_settled(draft.rows[path]):
        return draft.close(path, Stop.PURE)
    if not draft.top_up(path):
        return draft.close(path, Stop.THIN)
    if method.is_settled(draft.rows[path]):
        return draft.close(path, Stop.PURE)
    test = method.best_test(draft.region(path), draft.rows[path], draft.conditions_allowed)
    return draft.split(path, test) if test else draft.close(path, Stop.NO_GAIN)


def _refuse_excess(settings: Settings, n_columns: int) -> None:
    cells = settings.min_examples_per_node * ((settings.max_nodes - 1) // 2) * n_columns
    if cells > MAX_SYNTHETIC_CELLS:
        raise SettingsError(
            f"{settings.max_nodes:,} nodes with {settings.min_examples_per_node:,} rows behind each test "
            f"could take {cells:,} synthetic values in {n_columns:,} columns. "
            f"The limit is {MAX_SYNTHETIC_CELLS:,}. Lower MIN_EXAMPLES_PER_NODE or MAX_NODES."
        )
