import joblib
import numpy as np
import pytest
from sklearn.metrics import r2_score

from tests import naive
from trepan_core import Study, TrepanClassifier, load_model, read_table
from trepan_core.evaluation import stability, sweep
from trepan_core.evaluation.stability import recurring_conditions
from trepan_core.settings import Settings
from trepan_core.targets.scores import Share

ROWS, HELD_OUT = naive.mixed_rows(300), naive.mixed_rows(200, seed=1)
GRID = {"max_nodes": (1, 5, 15), "min_examples_per_node": (0, 50)}


def test_each_cell_is_the_tree_that_its_settings_give_alone():
    shares = []
    for cell in sweep(Study(ROWS, naive.mixed_model, test=HELD_OUT), progress=shares.append, **GRID).cells:
        alone = TrepanClassifier(
            naive.mixed_model, cell.settings.max_nodes, cell.settings.min_examples_per_node
        ).fit(ROWS)
        assert (cell.tree, cell.fidelity.value) == (alone.tree_, alone.fidelity(HELD_OUT))
    assert shares == pytest.approx(np.arange(1, 7) / 6)


def test_the_suggestion_is_the_smallest_good_tree_whatever_the_held_out_rows_say():
    def model(rows):
        return np.digitize(rows["count"], [10, 30])

    for held_out in HELD_OUT, HELD_OUT.assign(count=20):
        assert sweep(Study(ROWS, model, test=held_out), **GRID).suggestion.tree.n_nodes == 5


def test_stability_is_the_same_when_it_is_handed_its_first_tree():
    study = Study(ROWS, naive.mixed_model, test=HELD_OUT, max_nodes=7, min_examples_per_node=30)
    assert study.stability(3, first=study.explain().tree) == stability(study, 3)


def test_stability_counts_agreement_between_seeds():
    settings = Settings(max_nodes=7, min_examples_per_node=30)
    found = stability(Study(ROWS, naive.mixed_model, test=HELD_OUT), n_trees=3, **vars(settings))
    alone = (TrepanClassifier(naive.mixed_model, 7, 30, random_state=seed) for seed in range(3))
    a, b, c = (explainer.fit(ROWS).predict(HELD_OUT) for explainer in alone)
    assert found.agreement == pytest.approx(np.mean([a == b, a == c, b == c]))
    assert found.unanimous == Share.of((a == b) & (b == c))
    assert dict(found.columns)["size"] == sum("size" in tree.tested_columns for tree in found.trees)


def test_nearby_thresholds_count_as_one_recurring_condition():
    def stump(threshold):
        return TrepanClassifier(lambda x: x["count"] > threshold, min_examples_per_node=0).fit(ROWS).tree_

    found = recurring_conditions([stump(20), stump(21), stump(3)], ROWS)
    assert [(recurrence.condition.threshold, recurrence.n_trees) for recurrence in found] == [(20, 2), (3, 1)]


def test_a_dask_cluster_grows_the_same_trees(demos):
    from distributed import Client

    rows = read_table(demos / "heart.csv").drop(columns="diagnosis")
    study = Study(rows[:200], load_model(demos / "heart.onnx"), test=rows[200:])
    cluster = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with Client(**cluster) as client, joblib.parallel_config(backend="dask"):
        remote = sweep(study, **GRID)
        assert all(
            client.run(lambda: "trepan_core.growth.refined.refinement" in __import__("sys").modules).values()
        )
    assert remote == sweep(study, **GRID)


def test_stability_and_sweeps_of_numbers_go_by_the_variation_explained():
    def model(rows):
        return rows["size"] * 2 + rows["count"]

    study = Study(ROWS, model, test=HELD_OUT, outputs="number")
    found = study.stability(2, max_nodes=7, min_examples_per_node=30)
    first, second = (tree.predict(HELD_OUT) for tree in found.trees)
    assert found.agreement == pytest.approx(r2_score(first, second))
    assert found.unanimous.value == pytest.approx(np.median(np.abs(first - second)))
    grid = study.sweep(**GRID)
    assert grid.suggestion.tree.n_nodes == 15
    assert [cell.fidelity.value for cell in grid.cells] == pytest.approx(
        [r2_score(model(HELD_OUT), cell.tree.predict(HELD_OUT)) for cell in grid.cells]
    )
