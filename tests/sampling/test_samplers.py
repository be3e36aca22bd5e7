import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests import naive
from trepan_core import TrepanClassifier
from trepan_core.binning.bins import KNOWN_BINS
from trepan_core.binning.masks import Mask, MaskTest
from trepan_core.sampling.independent import IndependentSampler, chi_squared, draw_within, kolmogorov_smirnov
from trepan_core.sampling.nearby import NearbySampler
from trepan_core.sampling.neighbours import distance_keys

IS_ONE = KNOWN_BINS ^ 2
FAIR_COINS = np.array([[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)] * 5)


def draws(rows, region, count=30_000):
    evidence = naive.evidence_of(rows, lambda asked: np.zeros(len(asked), int))
    marginals = IndependentSampler(evidence, np.random.default_rng(0)).model(()).marginals
    return draw_within(region, marginals, count, np.random.default_rng(1))


def test_under_one_of_two_fair_coins_both_hold_a_third_of_the_time():
    values = draws(FAIR_COINS, (MaskTest(1, (Mask(0, IS_ONE), Mask(1, IS_ONE))),))
    heads = values[:, :2].sum(axis=1)
    assert heads.min() == 1
    assert np.mean(heads == 2) == pytest.approx(1 / 3, abs=0.01)


def test_a_single_condition_and_a_failed_m_of_n_test_on_one_column_combine_exactly():
    two_of_three = MaskTest(2, tuple(Mask(column, IS_ONE) for column in range(3)))
    values = draws(FAIR_COINS, (two_of_three.negated(), MaskTest(1, (Mask(0, 2),))))
    patterns, counts = np.unique(values, axis=0, return_counts=True)
    assert patterns.tolist() == [[0, 0, 0], [0, 0, 1], [0, 1, 0]]
    assert counts / 30_000 == pytest.approx([1 / 3] * 3, abs=0.01)


def test_at_most_5_then_above_2_is_the_region_from_2_to_5():
    rows = np.arange(0.0, 31)[:, None]
    at_most_5, above_2 = (MaskTest(1, (Mask(0, (4 << threshold) - 2),)) for threshold in (5, 2))
    assert set(draws(rows, (at_most_5, above_2.negated()))[:, 0]) == {3, 4, 5}
    assert set(draws(rows, ())[:, 0]) == set(range(31))
    assert draws(rows, (at_most_5.negated(), above_2)) is None


def test_a_continuous_column_follows_its_truncated_kernel_density():
    rng = np.random.default_rng(0)
    real = rng.beta(2, 5, 100)
    expected = rng.choice(real, 40_000) + rng.normal(0, np.ptp(real) / 10, 40_000)
    expected = expected[(real.min() <= expected) & (expected <= real.max())]
    assert stats.ks_2samp(draws(real[:, None], ())[:, 0], expected).statistic < 0.015


@pytest.mark.parametrize(("shift", "is_local"), [(0, False), (3, True)])
def test_a_node_fits_its_own_model_only_if_its_rows_differ(shift, is_local):
    flags = np.arange(400) % 2
    rows = np.column_stack([flags, np.random.default_rng(0).normal(size=400) + shift * flags])
    sampler = IndependentSampler(naive.evidence_of(rows, lambda x: x[:, 1] > 0), np.random.default_rng(0))
    assert (sampler.model((MaskTest(1, (Mask(0, IS_ONE),)),)) is not sampler.model(())) == is_local


def test_the_two_statistical_tests_match_scipy():
    counts = np.array([[30, 50, 0, 20], [45, 40, 0, 35]])
    assert chi_squared(counts) == pytest.approx(stats.chi2_contingency(counts[:, [0, 1, 3]]).pvalue)
    distance = stats.ks_2samp(*(np.repeat(np.arange(4), line) for line in counts)).statistic
    assert kolmogorov_smirnov(counts) == pytest.approx(
        stats.kstwobign.sf(distance * np.sqrt(100 * 120 / 220))
    )


def test_distance_keys_order_by_distance_and_then_by_number():
    points = np.random.default_rng(0).integers(-32, 33, (40, 5)).astype(np.int16)
    is_flag = np.array([False, True, False, False, True])
    gaps = points[:, None].astype(int) - points
    distances = np.where(is_flag, 128 * (gaps != 0), gaps**2).sum(axis=2)
    keys = distance_keys(points, np.ascontiguousarray(points.T), is_flag)
    assert np.array_equal(keys.argsort(), distances.argsort(kind="stable"))


def test_nearby_rows_keep_linear_relations_and_point_masses():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 500))
    rows = np.column_stack([a, b, a + b, np.where(rng.random(500) < 0.6, 0, rng.normal(size=500))])
    drawn = NearbySampler(naive.evidence_of(rows, lambda x: x[:, 0] > 0), rng).draw(5_000)
    assert np.mean(np.isclose(drawn[:, 0] + drawn[:, 1], drawn[:, 2])) > 0.97
    assert np.mean(drawn[:, 3] == 0) == pytest.approx(0.6, abs=0.08)
    assert not np.isin(drawn[:, 0], a).mean() > 0.05


@pytest.mark.parametrize(("sampler", "n_rows"), [(IndependentSampler, 500), (NearbySampler, 1_500)])
def test_a_top_up_stays_in_its_region_and_leaves_its_reach_alone(sampler, n_rows):
    evidence = naive.evidence_of(naive.mixed_rows(200), naive.mixed_model)
    test = MaskTest(2, (Mask(0, 2**12 - 2), Mask(1, 2**12 - 2), Mask(2, 0b100)))
    real = np.flatnonzero(naive.passes(evidence.binned, test))
    rows = sampler(evidence, np.random.default_rng(0)).top_up((test,), real, 500)
    assert len(rows) == n_rows
    assert np.array_equal(np.flatnonzero(naive.passes(evidence.binned, test)), np.sort(rows))
    assert evidence.weights[rows].sum() == pytest.approx(len(real) / 200)
    assert evidence.weights.sum() == pytest.approx(1)


def table_of_every_dtype():
    rng = np.random.default_rng(0)
    numbers, words = rng.integers(100, size=150), rng.choice(["a", "b", "None"], 150)
    gaps = rng.random(150) < 0.15
    rows = pd.DataFrame(
        {
            "int8": numbers.astype("int8"),
            "float32": rng.normal(size=150).astype("float32"),
            "nullable": pd.Series(rng.permutation(numbers), dtype="Int64").mask(gaps),
            "arrow": pd.Series(rng.permutation(numbers), dtype="int64[pyarrow]").mask(gaps[::-1]),
            "arrow float": pd.Series(rng.random(150), dtype="float[pyarrow]"),
            "boolean": pd.Series(rng.random(150) < 0.5, dtype="boolean").mask(gaps),
            "category": pd.Categorical(words, categories=["b", "unused", "a", "None"], ordered=True),
            "object": pd.Series(rng.permutation(words), dtype=object).mask(gaps, None),
            "年齢": pd.Series(rng.permutation(words), dtype="string[pyarrow]").mask(gaps),
            "as text": (numbers / 4).astype(str),
            "months": rng.choice([12, 24, 60], 150),
            "date": pd.to_datetime(rng.integers(5, size=150), unit="D"),
        }
    )
    hot = pd.get_dummies(rng.integers(4, size=150), prefix="hot", dtype=int)
    dropped = pd.get_dummies(rng.integers(4, size=150), prefix="dropped", drop_first=True)
    return pd.concat([hot.iloc[:, :2], rows, hot.iloc[:, 2:], dropped], axis=1)


@pytest.mark.parametrize("method", ["refined", "paper"])
def test_the_model_is_only_asked_about_plausible_rows_in_its_own_dtypes(method):
    real, batches = table_of_every_dtype(), []

    def model(rows):
        batches.append(rows)
        return (rows["as text"].astype(float) > 9).to_numpy() * 2 + (
            rows["float32"] > rows["hot_1"]
        ).to_numpy()

    explainer = TrepanClassifier(model, method=method, min_examples_per_node=300).fit(real)
    assert all(batch.dtypes.equals(real.dtypes) for batch in batches)
    asked = pd.concat(batches)
    assert len(asked) == explainer.n_queries_ > 3 * len(real)
    assert asked.isna().any().equals(real.isna().any())
    assert (asked.filter(like="hot_").sum(axis=1) == 1).all()
    assert (asked.filter(like="dropped_").sum(axis=1) <= 1).all()
    for name in "int8", "float32", "nullable", "arrow", "arrow float":
        assert (asked[name].min(), asked[name].max()) == (real[name].min(), real[name].max())
    for name in "category", "object", "年齢", "as text", "months", "date":
        assert set(asked[name].dropna()) == set(real[name].dropna())
    assert explainer.tree_.schema["as text"].kind == "number"
    assert explainer.fidelity(real) > 0.97
