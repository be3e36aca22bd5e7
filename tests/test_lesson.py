import numpy as np
import pytest

from trepan_core.lesson import COLUMNS, EXTENT, MODELS, N_REAL, lesson, regions
from trepan_core.settings import Settings


@pytest.fixture(scope="module", params=MODELS)
def taught(request):
    return lesson(request.param, Settings(max_nodes=11, min_examples_per_node=200, max_conditions=3))


def test_each_step_draws_its_queries_inside_the_leaf_that_it_acts_on(taught):
    drawn = 0
    for number, step in enumerate(taught.explanation.steps):
        real, earlier, fresh = taught.asked(number)
        assert (len(real), len(earlier), len(fresh)) == (N_REAL, drawn, step.n_drawn)
        leaves = step.tree.apply(fresh[list(COLUMNS)])
        assert all(step.tree.nodes[leaf].path.startswith(step.path) for leaf in leaves)
        drawn += len(fresh)
    assert drawn == len(taught.queries) - N_REAL > 0


def test_the_regions_give_the_answers_of_the_tree(taught):
    tree = taught.explanation.tree
    across, up, leaves = regions(tree)
    points = np.random.default_rng(0).uniform(0, EXTENT, (500, 2))
    cells = np.searchsorted(up, points[:, 1]) - 1, np.searchsorted(across, points[:, 0]) - 1
    assert leaves[cells].tolist() == tree.apply(points).tolist()


def test_without_a_floor_only_the_real_rows_are_asked_about():
    assert len(lesson("Wave", Settings(min_examples_per_node=0)).queries) == N_REAL
