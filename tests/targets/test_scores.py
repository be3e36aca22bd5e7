import numpy as np
import pytest
from scipy.stats import binom
from sklearn.metrics import median_absolute_error, r2_score

from trepan_core.targets.rounding import leaf_range, leaf_value
from trepan_core.targets.scores import Explained, Miss


def test_the_figures_are_scikit_learn_s():
    answers, given = np.random.default_rng(0).lognormal(size=(2, 200))
    assert Explained.of(answers, given).value == pytest.approx(r2_score(answers, given))
    assert Miss.of(answers, given).value == pytest.approx(median_absolute_error(answers, given))


@pytest.mark.parametrize("n_rows", [30, 500])
@pytest.mark.parametrize(("draw", "least"), [("normal", 0.92), ("exponential", 0.88)])
def test_the_interval_of_the_variation_explained_covers_the_truth(n_rows, draw, least):
    """Both parts have a variance of 1, so the first explains 4 of 5."""
    rng = np.random.default_rng(0)
    signal, noise = getattr(rng, draw)(size=(2, 600, n_rows))
    noise -= draw == "exponential"
    intervals = np.array(
        [Explained.of(2 * one + other, 2 * one).interval for one, other in zip(signal, noise, strict=True)]
    )
    assert least < np.mean((intervals[:, 0] < 0.8) & (intervals[:, 1] > 0.8)) < 0.985


@pytest.mark.parametrize("n_rows", [8, 9, 20, 101, 2_000])
def test_the_interval_of_the_typical_miss_has_its_95_percent_whatever_the_tails(n_rows):
    low, high = Miss.of(np.arange(1.0, n_rows + 1), 0).interval
    assert binom.cdf(high - 1, n_rows, 0.5) - binom.cdf(low - 1, n_rows, 0.5) >= 0.95


def test_few_rows_do_not_vouch_for_much():
    assert str(Miss.of(np.arange(5.0), 0)) == "2 (5 rows; 95% interval unknown)"
    assert Explained.of(np.arange(10.0), np.arange(10.0)).interval == pytest.approx((0.722, 1), abs=0.001)


@pytest.mark.parametrize(
    ("mean", "inside", "overall", "value"),
    [
        (181_234.5, 20_000, 80_000, 181_000),
        (0.13472, 0.16, 0.26, 0.13),
        (3.2719, 400, 5_000, 3),
        (30.25, 0, 8, 30.25),
        (2.004, 0, 1e6, 2.004),
        (1e12 + 12.34, 5, 20, 1e12 + 12),
        (2.345e-9, 5e-10, 1e-9, 2.3e-9),
    ],
)
def test_a_leaf_keeps_the_digits_that_its_spread_vouches_for(mean, inside, overall, value):
    assert leaf_value(mean, inside, overall) == value


def test_a_range_is_rounded_outwards_and_keeps_a_small_end():
    assert leaf_range(326.4, 18_823.0, 4_000, 4_000) == (320, 19_000)
    assert leaf_range(0.3, 0.7, 0.5, 1) == (0.3, 0.7)
