"""Slow and fussy models. The clock is ours, so no test waits."""

import numpy as np
import pandas as pd
import pytest

from tests.models.people import agreement, people
from trepan_core import explain
from trepan_core.errors import FixableError
from trepan_core.models.pace import reporting_to

ROWS = pd.concat([people()[0]] * 10, ignore_index=True)


def is_old(rows):
    return np.where(rows.age > 60, "old", "young")


@pytest.fixture
def slow(monkeypatch):
    def model(rows):
        model.calls.append(model.overhead + model.seconds_per_row * len(rows))
        return is_old(rows)

    model.calls, model.overhead, model.seconds_per_row = [], 0, 0.02
    monkeypatch.setattr("trepan_core.models.pace.perf_counter", lambda: sum(model.calls))
    return model


@pytest.mark.parametrize("seconds_per_row", [0.002, 0.02, 0.2])
def test_a_slow_model_is_asked_for_about_a_minute_in_short_calls(slow, seconds_per_row):
    slow.seconds_per_row, shares = seconds_per_row, []
    with reporting_to(lambda share, _: shares.append(share)):
        result = explain(ROWS, slow)
    assert 20 < sum(slow.calls) < 90
    assert max(slow.calls) < 15
    assert f"about {1000 * seconds_per_row:g} ms a row" in result.to_text()
    assert agreement(result, ROWS, is_old(ROWS)) > 0.97
    assert (shares[0] < 1, shares[-1]) == (True, 1)


def test_more_seconds_buy_more_examples(slow):
    brief, patient = (explain(ROWS, slow, seconds=seconds).settings for seconds in (45, 450))
    assert (brief.min_examples_per_node, patient.min_examples_per_node) == (20, 200)


def test_a_model_that_is_slow_only_to_start_each_call_is_not_rationed(slow):
    slow.overhead, slow.seconds_per_row = 0.5, 1e-6
    assert explain(ROWS, slow).settings.min_examples_per_node == 1_000


def test_a_model_that_rejects_made_up_rows_is_offered_real_ones_only():
    known = set(zip(ROWS.age, ROWS.income, strict=True))

    def look_up(rows):
        if not known.issuperset(zip(rows.age, rows.income, strict=True)):
            raise KeyError("no such customer")
        return is_old(rows)

    with pytest.raises(FixableError, match=r"rejects rows that we made up.*no such customer") as stop:
        explain(ROWS, look_up)
    assert explain(ROWS, look_up, **stop.value.fixes[0].options).fidelity == 1
