import numpy as np
import pytest
from scipy.stats import fisher_exact

from benchmarks.planted import QUESTIONS, Planted
from trepan_core.questions.audit.confirmation import chance_of, confirmed


@pytest.mark.parametrize("numbers", [False, True])
@pytest.mark.parametrize("question", QUESTIONS)
def test_a_planted_segment_is_recovered(question, numbers):
    cases = [Planted.of(seed, numbers) for seed in range(2)]
    assert min(case.f1(case.audit(question)) for case in cases) >= 0.9


@pytest.mark.parametrize("question", QUESTIONS)
def test_pure_noise_lies_in_no_clear_place(question):
    audits = [Planted.of(seed, seed % 2 == 1, 1_000).audit(question, 0.1, 0.1) for seed in range(8)]
    assert sum("in no clear place" in audit.text and not audit.segments for audit in audits) >= 7


def test_one_stratum_is_fishers_exact_test():
    rng = np.random.default_rng(0)
    for _ in range(20):
        inside, case = rng.random((2, 60)) < rng.random((2, 1))
        cells = [[(rows & kind).sum() for kind in (case, ~case)] for rows in (inside, ~inside)]
        expected = fisher_exact(cells, alternative="greater").pvalue
        assert chance_of(inside, case, np.zeros(60, int)) == pytest.approx(expected)


def test_a_rule_that_only_picks_out_a_stratum_is_no_finding():
    strata = np.repeat([0, 1], 100)
    case = np.arange(200) < 50
    assert chance_of(strata == 0, case, np.zeros(200, int)) < 1e-9
    assert chance_of(strata == 0, case, strata) == pytest.approx(1)


def test_rows_that_fare_alike_count_for_less():
    inside, case = np.arange(200) < 20, np.isin(np.arange(200) // 10, [0, 1, 5, 9, 13])
    strata = np.zeros(200, int)
    assert chance_of(inside, case, strata) < 1e-9
    assert chance_of(inside, case, strata, design_effect=10) == pytest.approx(5 / 20 * 4 / 19)


def test_the_level_is_shared_among_the_rules_that_were_tried():
    assert confirmed(np.array([0.03, 0.001, 0.02, 0.5]), np.ones(4)) == [1]
    assert confirmed(np.array([0.03, 0.001, 0.02]), np.ones(3)) == [0, 1, 2]
    assert confirmed(np.array([0.04, 0.5]), np.array([9.0, 1.0])) == [0]
