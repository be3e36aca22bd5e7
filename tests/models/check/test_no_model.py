"""A column of predictions as the whole model."""

import numpy as np
import pytest

from tests.models.people import N, agreement, people
from trepan_core import Study, explain
from trepan_core.classtree import BinClassTree
from trepan_core.classtree.question import explain_branch
from trepan_core.errors import ModelError, TableError

ROWS, Y = people()
RISK = 1 / (1 + np.exp((60 - ROWS.age) / 5))


def test_a_column_of_decisions_is_imitated_from_the_real_rows_alone():
    table = ROWS.assign(customer_id=range(N), predicted_risk=(Y == "risk") * 0.9, decision=Y)
    result = explain(table, predictions="decision")
    assert (result.fidelity, agreement(result, ROWS, Y)) == (1, 1)
    assert (result.tree.schema.names, result.steps[-1].n_queries) == (list(ROWS), 0)
    assert "real rows only" in result.to_text()


def test_probabilities_take_a_cut_off_and_the_label_s_names():
    table = ROWS.assign(risk=RISK, outcome=np.where(ROWS.age > 60, "ill", "fit"))
    result = explain(table, label="outcome", predictions="risk", threshold=0.2)
    assert agreement(result, ROWS, np.where(RISK >= 0.2, "ill", "fit")) == 1


def test_prices_make_a_tree_of_numbers():
    result = explain(ROWS.assign(quote=100.5 + 50 * (ROWS.age > 40)), predictions="quote")
    assert "the model's quote" in result.headline
    assert sorted(leaf.amount.value for leaf in result.tree.leaves) == [100.5, 150.5]


def test_rows_without_an_answer_are_left_out_and_a_test_table_needs_its_own():
    table = ROWS.assign(decision=Y.mask(ROWS.index < 200))
    result = explain(table.drop(range(150, 300)), predictions="decision", test=table[150:300])
    assert (result.provenance.n_growth_rows, result.held_out.fidelity.count, result.fidelity) == (
        900,
        100,
        1,
    )
    with pytest.raises(TableError, match='lacks "decision"'):
        explain(table, predictions="decision", test=ROWS)


def test_what_must_ask_a_model_says_why_it_cannot_and_the_rest_works():
    study = Study(ROWS.assign(decision=Y), predictions="decision")
    with pytest.raises(ModelError, match="no model to ask"):
        study.sweep()
    assert study.stability(n_trees=2).agreement == 1
    assert explain_branch(study, BinClassTree.balanced(2, names=["fine", "risk"]), 0).fidelity == 1


def test_neither_a_model_nor_a_column_is_an_error():
    with pytest.raises(ModelError, match="no model"):
        explain(ROWS)
