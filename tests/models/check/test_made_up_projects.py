"""Seeded training scripts, saved as people save them. `benchmarks.feeding` runs many more."""

from functools import cache

import pytest

from benchmarks.feeding import outcomes
from benchmarks.habits import made_up_project

pytestmark = pytest.mark.filterwarnings("ignore")
SEEDS = range(20)


@cache
def outcomes_of(seed):
    return outcomes(made_up_project(seed))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_tree_is_right_or_we_stop_and_after_a_guess_it_is_right_or_marked(seed):
    found = outcomes_of(seed)
    assert found["by default"] in ("right", "stops")
    assert found.get("accepting guesses") != "WRONG"
    assert found["with predictions"] in ("right", "stops")


def test_nine_in_ten_reach_a_right_tree_with_predictions():
    assert sum(outcomes_of(seed)["with predictions"] == "right" for seed in SEEDS) >= 0.9 * len(SEEDS)
