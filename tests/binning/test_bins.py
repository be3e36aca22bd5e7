import numpy as np
import pytest

from tests import naive
from trepan_core.tree import Condition, Op, Test


def bins_of(values):
    evidence = naive.evidence_of(np.asarray(values)[:, None], lambda rows: np.zeros(len(rows), int))
    thresholds = evidence.bins.thresholds[0]
    return thresholds[np.isfinite(thresholds)], evidence.binned[:, 0]


@pytest.mark.parametrize("seed", range(20))
def test_every_value_lies_in_the_bin_that_searchsorted_gives(seed):
    rng = np.random.default_rng(seed)
    values = (rng.standard_cauchy(rng.integers(2, 500)) * 10.0 ** rng.integers(-9, 12)).round(
        rng.integers(12)
    )
    values[2::7] = np.nan
    thresholds, bins = bins_of(values)
    assert (np.diff(thresholds) > 0).all()
    assert np.array_equal(bins, np.where(np.isnan(values), 0, 1 + np.searchsorted(thresholds, values)))


def test_thresholds_have_about_three_digits():
    thresholds, _ = bins_of(np.random.default_rng(0).normal(14, 3.5, 2_000))
    assert len(thresholds) > 50
    assert np.array_equal(thresholds, thresholds.round(1))


def test_thresholds_are_no_finer_than_the_column_is_recorded():
    thresholds, _ = bins_of(np.random.default_rng(0).exponential(30, 2_000).round())
    assert np.array_equal(thresholds, thresholds.round())


def test_few_levels_are_all_parted():
    assert bins_of([12, 24, 60] * 9)[0].tolist() == [12, 24]


def test_not_m_of_n_is_n_minus_m_plus_1_of_the_negations():
    conditions = (
        Condition("a", Op.AT_MOST, 3),
        Condition("b", Op.ONE_OF, categories=("x",)),
        Condition("c", Op.MISSING),
    )
    negations = (
        Condition("a", Op.ABOVE, 3, if_missing=True),
        Condition("b", Op.NOT_ONE_OF, categories=("x",), if_missing=True),
        Condition("c", Op.KNOWN),
    )
    assert Test(1, conditions).negated() == Test(3, negations)
    assert Test(2, conditions).negated() == Test(2, negations)
