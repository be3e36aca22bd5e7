"""What holds for every tree, of either method."""

from functools import cache
from itertools import pairwise
from threading import Event

import numba
import numpy as np
import pytest

from tests import naive
from trepan_core import TrepanClassifier
from trepan_core.growth.refined.refinement import Refinement
from trepan_core.growth.search.tree import Leaf
from trepan_core.growth.steps import Action
from trepan_core.sampling.nearby import NearbySampler
from trepan_core.settings import Settings
from trepan_core.tree import Stop


@cache
def random_run(seed):
    rng = np.random.default_rng(seed)
    explainer = TrepanClassifier(
        naive.mixed_model,
        method=["refined", "paper"][seed % 2],
        max_nodes=int(rng.integers(1, 30)),
        min_examples_per_node=int(rng.choice([0, 30, 150])),
        max_conditions=int(rng.integers(1, 7)),
        max_total_conditions=[None, int(rng.integers(0, 15))][rng.integers(2)],
        class_weight=[None, "balanced"][rng.integers(2)],
        exclude=[(), ("size",)][rng.integers(2)],
        random_state=seed,
    )
    rows = naive.mixed_rows(int(rng.choice([8, 60, 400])), seed)
    return explainer, rows, list(explainer.grow(rows))


every_run = pytest.mark.parametrize("seed", range(40))
both_methods = pytest.mark.parametrize("method", ["refined", "paper"])


@every_run
def test_limits_hold_at_every_step(seed):
    explainer, _, steps = random_run(seed)
    assert steps[0].tree.n_nodes == 1
    assert steps[-1].tree is explainer.tree_
    for step in steps:
        assert step.tree.n_nodes <= explainer.max_nodes
        assert all(1 <= test.m <= test.n <= explainer.max_conditions for test in step.tree.tests)
        assert (
            explainer.max_total_conditions is None or step.tree.n_conditions <= explainer.max_total_conditions
        )
        assert not set(explainer.exclude) & set(step.tree.tested_columns)
        if step.action is Action.SPLIT:
            assert step.n_real + step.n_synthetic >= explainer.min_examples_per_node


@every_run
def test_each_row_reaches_the_one_leaf_that_its_conditions_name(seed):
    explainer, rows, _ = random_run(seed)
    tree, fresh = explainer.tree_, naive.mixed_rows(60, seed + 100)
    fresh.loc[:5, "colour"] = "never seen"
    fresh.loc[6:10, "size"] = np.nan
    assert [tree.nodes[at] for at in tree.apply(fresh)] == [
        naive.leaf_of(tree, row) for row in fresh.to_dict("records")
    ]
    # The search saw bins, and the tree sees values: they must agree on every real row.
    reached = np.bincount(tree.apply(rows), minlength=tree.n_nodes)
    assert [reached[tree.positions[leaf.path]] for leaf in tree.leaves] == [
        leaf.n_real for leaf in tree.leaves
    ]


@every_run
def test_the_final_tree_accounts_for_every_query_and_every_leaf(seed):
    explainer, rows, steps = random_run(seed)
    tree = explainer.tree_
    assert sum(tree.root.counts) == explainer.n_queries_ == len(rows) + sum(step.n_drawn for step in steps)
    assert sum(leaf.reach for leaf in tree.leaves) == pytest.approx(1)
    assert all(leaf.stop and leaf.reach > 0 for leaf in tree.leaves)
    for node in tree.nodes:
        if node.test:
            yes, no = tree.children(node)
            assert tuple(np.add(yes.counts, no.counts)) == node.counts
            assert not (yes.is_leaf and no.is_leaf and yes.label == no.label)
            assert explainer.method == "paper" or sum(node.counts) >= explainer.min_examples_per_node


@every_run
def test_no_condition_is_repeated_contradicted_or_implied_by_the_path(seed):
    tree = random_run(seed)[0].tree_
    for node in tree.nodes:
        if node.test:
            settled = [c for test in tree.tests_to(node) if test.m == test.n for c in test.conditions]
            for index, condition in enumerate(node.test.conditions):
                others = {*settled, *node.test.conditions[:index]}
                assert not {condition, condition.negated()} & others


@both_methods
def test_a_seed_gives_one_tree_whatever_the_threads(method, monkeypatch):
    def fit(threads, seed):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        explainer = TrepanClassifier(
            naive.mixed_model, method=method, min_examples_per_node=200, random_state=seed
        )
        return explainer.fit(naive.mixed_rows(300)).tree_

    assert fit(1, 5) == fit(2, 5) != fit(2, 6)


@pytest.mark.parametrize("seed", range(6))
def test_the_search_never_worsens_its_objective(seed):
    rng = np.random.default_rng(seed)
    evidence = naive.evidence_of(naive.mixed_rows(200, seed), naive.mixed_model)
    NearbySampler(evidence, rng).draw_pool(40)
    settings = Settings(max_nodes=9, max_conditions=1 + seed, max_total_conditions=[None, 6][seed % 2])
    refinement = Refinement(evidence, settings, evidence.bins.layout, 1e-3, rng)
    stages = [Leaf(evidence.best_answer(evidence.everywhere))]
    for _ in range(3):
        stages.append(refinement.search(stages[-1], Event()))
    objectives = [refinement.cost(tree) for tree in stages]
    assert objectives[1] < objectives[0]
    assert (np.diff(objectives) <= 1e-7).all()


@both_methods
@pytest.mark.parametrize("limit", [{"max_nodes": 1}, {"max_nodes": 2}, {"max_total_conditions": 0}])
def test_no_query_is_spent_on_a_split_that_cannot_be_made(method, limit):
    explainer = TrepanClassifier(naive.mixed_model, method=method, **limit).fit(naive.mixed_rows(50))
    assert (explainer.n_queries_, explainer.tree_.n_nodes) == (50, 1)
    assert explainer.tree_.root.stop in (Stop.MAX_NODES, Stop.MAX_TOTAL_CONDITIONS)


@both_methods
def test_cancelling_ends_growth_with_the_tree_so_far(method, capfd):
    explainer, cancel, sizes = TrepanClassifier(naive.mixed_model, method=method), Event(), []
    for step in explainer.grow(naive.mixed_rows(100), cancel):
        sizes.append(step.tree.n_nodes)
        if step.tree.n_nodes == 5:
            cancel.set()
    assert sizes[-1] == explainer.tree_.n_nodes == 5
    assert sizes.count(5) == 1
    assert capfd.readouterr() == ("", "")


def test_the_paper_method_splits_the_leaf_with_most_mistakes_and_shares_no_column_between_m_of_n_tests():
    steps = list(TrepanClassifier(naive.mixed_model, method="paper").grow(naive.mixed_rows(300)))
    for before, step in pairwise(steps[1:-1]):
        open_leaves = [leaf for leaf in before.tree.leaves if not leaf.stop]
        assert step.path == max(open_leaves, key=lambda leaf: leaf.reach * (1 - leaf.fidelity)).path
    tree = steps[-1].tree
    for leaf in tree.leaves:
        used = [{c.column for c in test.conditions} for test in tree.tests_to(leaf) if test.n > 1]
        assert sum(map(len, used)) == len(set().union(*used))


def test_a_split_says_what_it_used_and_what_was_drawn_for_it():
    rows = np.arange(100.0)[:, None]
    steps = list(TrepanClassifier(lambda x: x[:, 0] > 30, method="paper").grow(rows))
    assert steps[0].sentence.endswith("differs from the model on 31% of 100 real rows.")
    assert (
        "100 real and 900 synthetic rows; 900 were drawn just now to reach MIN_EXAMPLES_PER_NODE"
        in steps[1].sentence
    )
