import gc
import weakref

import pytest

from tests import naive
from trepan_core import Study, explain

ROWS = naive.mixed_rows(400)


class Counted:
    def __init__(self):
        self.n_rows = 0

    def predict(self, rows):
        answers = naive.mixed_model(rows.assign(income=rows["income"].abs() + 1))
        self.n_rows += len(rows)
        return answers


@pytest.mark.parametrize("settings", [{"min_examples_per_node": 0}, {"max_nodes": 7}, {"method": "paper"}])
@pytest.mark.parametrize("test", [None, naive.mixed_rows(50, seed=1)], ids=["a quarter", "a test table"])
def test_the_count_of_queries_is_the_model_s_own(settings, test):
    result = explain(ROWS, model := Counted(), test=test, **settings)
    assert result.steps[-1].n_queries == model.n_rows
    assert f"asked about {model.n_rows:,} rows" in result.steps[-1].sentence


def test_no_later_question_asks_about_a_real_row_again():
    study = Study(ROWS, model := Counted(), min_examples_per_node=0)
    before = model.n_rows
    study.explain(max_nodes=5)
    study.explain(max_nodes=9, exclude=["size"])
    study.stability(2)
    assert study.oracle.n_queries == model.n_rows == before


def test_a_tree_does_not_depend_on_what_the_study_was_asked_before():
    def model(rows):
        """No real row has the third class."""
        is_unseen = ~rows["size"].isin(ROWS["size"]) & (rows["count"] > 35)
        return (rows["count"] > 20).astype(int).mask(is_unseen, 2)

    used, fresh = (Study(ROWS, model, inputs="raw") for _ in range(2))
    assert used.explain().tree.classes == (0, 1, 2)
    assert used.explain(min_examples_per_node=0) == fresh.explain(min_examples_per_node=0)


def test_the_study_s_settings_hold_until_a_tree_is_given_others():
    study = Study(ROWS, naive.mixed_model, inputs="raw", max_nodes=3, min_examples_per_node=0)
    assert (study.explain().tree.n_nodes, study.explain(max_nodes=1).tree.n_nodes) == (3, 1)


def test_a_model_is_let_go_without_a_garbage_collection():
    gc.disable()
    try:
        model = weakref.ref(kept := Counted())
        explain(ROWS, kept, max_nodes=7, min_examples_per_node=50)
        del kept
        assert model() is None
    finally:
        gc.enable()
