"""Improves a whole tree."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
from numba import config

from trepan_core.growth.ascent import HARD, ascend, thin
from trepan_core.growth.proposal import propose
from trepan_core.growth.subtrees import Fork, Judge, Leaf, Subtree, grafted, walk
from trepan_core.sampling.evidence import Evidence
from trepan_core.settings import Settings
from trepan_core.tables.masks import MaskTest
from trepan_core.tree.nodes import NO, YES

ROWS = 3000
FINAL_ROWS = 20000
ROUNDS = 2
LANES = 2
OVER = 1.5
SOFT = ((1.5, HARD),)
CUT = 0.5
GAINFIRST = 1


class Refinement:
    def __init__(self, evidence: Evidence, settings: Settings, price: float, cancel: Event) -> None:
        self.evidence, self.settings, self.price, self.cancel = evidence, settings, price, cancel
        self.judge = Judge(evidence)
        self.most_leaves = (settings.max_nodes + 1) // 2

    def objective(self, tree: Subtree) -> float:
        return self.judge.weigh(tree.wrong, self.judge.everywhere) + self.price * tree.n_conditions

    def run(self, tests: dict[str, MaskTest], rng: np.random.Generator) -> dict[str, MaskTest]:
        best = self.judge.build(tests)
        with ThreadPoolExecutor(min(LANES, config.NUMBA_NUM_THREADS)) as pool:
            for round in range(ROUNDS):
                attempts = pool.map(
                    self.attempt, [best] * LANES, rng.spawn(LANES), range(round * LANES, (round + 1) * LANES)
                )
                best = min([best, *attempts], key=self.objective)
        return self.settle(best, rng)

    def settle(self, best, rng):
        best = self.prune(
            self.tune(best, self.judge.everywhere, rng, ((HARD,),), FINAL_ROWS), self.most_leaves
        )
        return {
            path: node.test for path, node, _ in walk(best, self.judge.everywhere) if isinstance(node, Fork)
        }

    def attempt(self, tree: Subtree, rng: np.random.Generator, number) -> Subtree:
        everywhere = self.judge.everywhere
        if number:
            tree = self.prune(tree, max(1, int(self.most_leaves * CUT)))
        tree = self.tune(tree, everywhere, rng, SOFT, ROWS)
        tree = self.grow(tree, int(self.most_leaves * OVER) + 1, rng)
        tree = self.tune(tree, everywhere, rng, SOFT, ROWS)
        tree = self.prune(tree, self.most_leaves)
        return self.tune(tree, everywhere, rng, SOFT, ROWS)

    def tune(self, node: Subtree, reach: np.ndarray, rng: np.random.Generator, stages, n_rows) -> Subtree:
        judge = self.judge
        if isinstance(node, Leaf):
            return judge.leaf(reach)
        most = self.settings.max_conditions
        for softness in stages if most > 1 else ((HARD,),):
            rows, weights = thin(
                np.flatnonzero(reach & (node.yes.wrong ^ node.no.wrong)), judge.costs, n_rows, rng.random()
            )
            preferences = np.where(node.no.wrong[rows], weights, -weights)
            test = ascend(
                node.test,
                self.evidence.binned,
                rows,
                preferences,
                self.evidence.bins.layout,
                most,
                self.price,
                softness,
            )
            if test != node.test:
                trial = Fork(test, judge.passes(test), node.yes, node.no)
                if self.cost(trial, reach) < self.cost(node, reach):
                    node = trial
        return node.over(
            self.tune(node.yes, reach & node.passes, rng, stages, n_rows),
            self.tune(node.no, reach & ~node.passes, rng, stages, n_rows),
        )

    def cost(self, node: Subtree, reach: np.ndarray) -> float:
        return self.judge.weigh(node.wrong, reach) + self.price * node.n_conditions

    def grow(self, tree: Subtree, n_leaves: int, rng: np.random.Generator) -> Subtree:
        judge = self.judge
        plans = {}

        def plan(path, leaf, reach):
            error = judge.weigh(leaf.wrong, reach)
            if error > 2 * self.price:
                gain, test = propose(
                    self.evidence,
                    judge.costs,
                    np.flatnonzero(reach),
                    self.settings.max_conditions,
                    self.price,
                    rng,
                )
                if test:
                    plans[path] = gain if GAINFIRST else error, test, reach

        for path, node, reach in walk(tree, judge.everywhere):
            if isinstance(node, Leaf):
                plan(path, node, reach)
        while plans and tree.n_leaves < n_leaves:
            path = max(plans, key=lambda path: plans[path][0])
            _, test, reach = plans.pop(path)
            passes = judge.passes(test)
            sides = reach & passes, reach & ~passes
            yes, no = map(judge.leaf, sides)
            tree = grafted(tree, path, Fork(test, passes, yes, no))
            if tree.n_leaves < n_leaves:
                plan(path + YES, yes, sides[0])
                plan(path + NO, no, sides[1])
        return tree

    def prune(self, tree: Subtree, n_leaves: int) -> Subtree:
        while isinstance(tree, Fork):
            options = []
            for path, node, reach in walk(tree, self.judge.everywhere):
                if isinstance(node, Fork):
                    cost = self.cost(node, reach)
                    for stay in node.yes, node.no:
                        options.append(
                            ((self.cost(stay, reach) - cost) / (node.n_leaves - stay.n_leaves), path, stay)
                        )
            loss, path, stay = min(options, key=lambda option: option[0])
            if loss > 0 and tree.n_leaves <= n_leaves:
                break
            tree = grafted(tree, path, stay)
        return tree
