"""TREPAN's best-first loop, which both methods share."""

from collections.abc import Callable, Iterator
from threading import Event
from typing import Protocol

import numpy as np

from trepan_core.binning.masks import MaskTest, Region
from trepan_core.errors import SettingsError
from trepan_core.growth.narration import Narrator
from trepan_core.growth.paper import Paper
from trepan_core.growth.refined.method import Refined
from trepan_core.growth.rule_list.method import find_list
from trepan_core.growth.search.draft import Draft
from trepan_core.growth.search.tidying import readable
from trepan_core.growth.search.tree import Fork, Leaf, Place, Subtree, region
from trepan_core.growth.steps import Step
from trepan_core.limits import MAX_SYNTHETIC_CELLS
from trepan_core.models.answers import RealRows
from trepan_core.models.oracle import Oracle
from trepan_core.sampling.evidence import Evidence
from trepan_core.settings import Settings
from trepan_core.tree import Stop
from trepan_core.tree.nodes import ROOT


class Method(Protocol):
    refines: bool
    """Whether `finish` may replace tests, which the user is then told."""

    def prepare(self) -> None:
        """Gather the evidence that the root needs."""

    def top_up(self, region: Region, rows: np.ndarray) -> np.ndarray:
        """The region's rows, with synthetic ones added until there are MIN_EXAMPLES_PER_NODE."""

    def is_settled(self, rows: np.ndarray) -> bool:
        """Whether the rows already show that their leaf needs no test."""

    def best_test(self, region: Region, rows: np.ndarray, most_conditions: int) -> MaskTest | None: ...

    def finish(self, tree: Subtree, cancel: Event) -> Subtree: ...


METHODS: dict[str, Callable[[Evidence, Settings, np.random.Generator], Method]] = {
    "refined": Refined,
    "paper": Paper,
}


def grow(real: RealRows, oracle: Oracle, settings: Settings, cancel: Event | None = None) -> Iterator[Step]:
    """Split the most promising leaf until the tree is full, no split pays, or `cancel` is set."""
    cancel = cancel or Event()
    refuse_excess(settings, real.rows.shape[1])
    evidence = Evidence(real, oracle, settings)
    rng, narrator = np.random.default_rng(settings.random_state), Narrator(evidence, settings)
    root = Leaf(evidence.best_answer(evidence.everywhere))
    yield narrator.start(root)
    if settings.shape == "list":
        yield from _grow_list(root, evidence, settings, rng, narrator, cancel)
        return

    method = METHODS[settings.method](evidence, settings, rng)
    if not cancel.is_set() and not _limit_reached(root, settings):
        method.prepare()
    draft = Draft(evidence, root, evidence.everywhere)
    while not (cancel.is_set() or _limit_reached(draft.tree, settings)) and (
        leaf := draft.most_promising_leaf()
    ):
        changed = _expand(draft, leaf, evidence, method, settings)
        yield narrator.expansion(draft.tree, changed)
    tree = draft.tree if cancel.is_set() else method.finish(draft.tree, cancel)
    if not cancel.is_set():
        yield from narrator.ending(tree, method.refines, _limit_reached(tree, settings))


def _grow_list(
    root: Leaf,
    evidence: Evidence,
    settings: Settings,
    rng: np.random.Generator,
    narrator: Narrator,
    cancel: Event,
) -> Iterator[Step]:
    """Each rule depends on those above and below it, so all are found first, and then laid down in turn."""
    found = (
        root
        if cancel.is_set() or _limit_reached(root, settings)
        else find_list(evidence, settings, rng, cancel)
    )
    draft = Draft(evidence, root, evidence.everywhere)
    rest, rules = Place(ROOT, root, evidence.everywhere), found
    while isinstance(rules, Fork) and not cancel.is_set():
        changed = draft.split(rest, rules.test)
        yield narrator.next_rule(draft.tree, changed)
        rest, rules = changed[-1], rules.no
    if not cancel.is_set():
        yield from narrator.ending(found, False, _limit_reached(found, settings))


def _expand(draft: Draft, leaf: Place, evidence: Evidence, method: Method, settings: Settings) -> list[Place]:
    # The root is always asked about: the real rows may miss a class.
    if leaf.path and method.is_settled(leaf.rows):
        return draft.close(leaf, Stop.PURE)
    within = region(draft.tree, leaf.path)
    leaf = leaf._replace(rows=method.top_up(within, leaf.rows))
    if len(leaf.rows) < settings.min_examples_per_node:
        return draft.close(leaf, Stop.THIN)
    if method.is_settled(leaf.rows):
        return draft.close(leaf, Stop.PURE)
    test = method.best_test(within, leaf.rows, _conditions_allowed(draft.tree, settings))
    return (
        draft.split(leaf, readable(test, evidence, leaf.rows)[0]) if test else draft.close(leaf, Stop.NO_GAIN)
    )


def _conditions_allowed(tree: Subtree, settings: Settings) -> int:
    """In the next test."""
    most, budget = settings.max_conditions, settings.max_total_conditions
    return most if budget is None else min(most, budget - tree.n_conditions)


def _limit_reached(tree: Subtree, settings: Settings) -> Stop | None:
    if 2 * tree.n_leaves + 1 > settings.max_nodes:
        return Stop.MAX_NODES
    return None if _conditions_allowed(tree, settings) else Stop.MAX_TOTAL_CONDITIONS


def refuse_excess(settings: Settings, n_columns: int) -> None:
    cells = settings.min_examples_per_node * ((settings.max_nodes - 1) // 2) * n_columns
    if cells > MAX_SYNTHETIC_CELLS:
        raise SettingsError(
            f"{settings.max_nodes:,} nodes with {settings.min_examples_per_node:,} rows behind each test "
            f"could take {cells:,} synthetic values in {n_columns:,} columns. "
            f"The limit is {MAX_SYNTHETIC_CELLS:,}. Lower MIN_EXAMPLES_PER_NODE or MAX_NODES."
        )
