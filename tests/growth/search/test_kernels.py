import numpy as np
import pytest

from tests import naive
from trepan_core.binning.bins import KNOWN_BINS, WIDTH, Layout
from trepan_core.binning.masks import Mask, MaskTest
from trepan_core.growth.search.ascent import HARD, SOFT, ascend, thin
from trepan_core.growth.search.compatibility import may_join
from trepan_core.growth.search.condition import ANY_NUMBER, best_condition
from trepan_core.growth.search.gain import EMPTY, SplitSearch
from trepan_core.growth.search.objective import Objective, row_keys
from trepan_core.growth.search.shortlist import best_sums
from trepan_core.growth.search.thresholds import leaves_reached
from trepan_core.growth.search.tree import Fork, Leaf
from trepan_core.growth.stopping import is_pure
from trepan_core.targets import Classes

LAYOUT = Layout(np.array([7, 5, 6, 3, 6]), np.array([False, True, False, False, True]), np.zeros(5))
CLASSES = Classes((0, 1, 2))
SEEDS = range(12)


def random_bins(rng, n_rows=120):
    return rng.integers(0, LAYOUT.sizes, (n_rows, len(LAYOUT.sizes))).astype(np.uint8)


def candidates(columns=range(5)):
    return [
        Mask(column, bits)
        for column in columns
        for bits in naive.every_mask(*(part[column] for part in LAYOUT[:2]))
    ]


def search_tree(tests, path=""):
    return (
        Fork(tests[path], *(search_tree(tests, path + turn) for turn in "yn")) if path in tests else Leaf(0)
    )


def random_test(rng, columns=(0, 1, 2)):
    masks = [candidates([column]) for column in columns]
    return MaskTest(
        int(rng.integers(1, len(masks) + 1)), tuple(options[rng.integers(2, 8)] for options in masks)
    )


@pytest.mark.parametrize(
    ("x", "y", "bits"),
    [
        ([1, 2, 3, 4], [0, 0, 1, 1], 1.0),
        ([1, 2, 3, 4, 5], [0, 0, 1, 0, 0], 0.171),
        ([2, 2, 1, 1], [0, 1, 0, 1], 0.0),
    ],
)
def test_the_best_gain_is_the_hand_calculated_one(x, y, bits):
    evidence = naive.evidence_of(np.array(x)[:, None], lambda rows: np.array(y))
    split = SplitSearch(
        evidence.target, evidence.binned, evidence.answers, np.arange(len(x)), evidence.weights
    )
    assert split.extended(EMPTY, 1, evidence.bins.layout)[0] == pytest.approx(bits, abs=5e-4)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_best_single_condition_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    binned, labels, weights = random_bins(rng), rng.integers(2, size=120), rng.random(120)
    gain, test = SplitSearch(CLASSES, binned, labels, np.arange(120), weights).extended(EMPTY, 1, LAYOUT)
    gains = [naive.gain(labels, weights, naive.passes(binned, MaskTest(1, (mask,)))) for mask in candidates()]
    assert gain == pytest.approx(max(gains))
    assert gain == pytest.approx(naive.gain(labels, weights, naive.passes(binned, test)))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("raise_m", [0, 1])
def test_the_best_added_threshold_is_the_best_of_all(seed, raise_m):
    rng = np.random.default_rng(seed)
    binned, labels, weights = random_bins(rng), rng.integers(3, size=120), rng.random(120)
    start = random_test(rng, (1, 4))
    m = start.m + raise_m
    gain, _ = SplitSearch(CLASSES, binned, labels, np.arange(120), weights).extended(
        start, m, LAYOUT.without([1, 4])
    )
    constant = [naive.passes(binned, MaskTest(m - held, start.masks)) for held in (0, 1)]
    sides = [naive.passes(binned, MaskTest(m, (*start.masks, mask))) for mask in candidates([0, 2, 3])]
    sides = [side for side in sides if not any(np.array_equal(side, other) for other in constant)]
    assert gain == pytest.approx(max(naive.gain(labels, weights, side) for side in sides))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_condition_that_collects_most_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    histogram = (rng.normal(size=(5, WIDTH)) * (np.arange(WIDTH) < LAYOUT.sizes[:, None])).astype(np.float32)
    total, column, bits = best_condition(
        histogram, np.zeros(5, np.int64), False, 0.0, ANY_NUMBER, *LAYOUT[:3]
    )

    def collected(mask):
        return sum(histogram[mask.column, bin] for bin in range(8) if mask.bits >> bin & 1)

    assert total == pytest.approx(max(map(collected, candidates())), abs=1e-5)
    assert total == pytest.approx(collected(Mask(column, bits)), abs=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_hard_ascent_never_loses_and_ends_where_no_new_column_helps(seed):
    rng = np.random.default_rng(seed)
    binned, preferences, start = random_bins(rng), rng.normal(size=120), random_test(rng)
    found = ascend(start, binned, np.arange(120), preferences, LAYOUT, 3, 0.0, [HARD] * 3)

    def value(test):
        return preferences[naive.passes(binned, test)].sum()

    unused = set(range(5)) - {mask.column for mask in found.masks}
    swaps = [
        MaskTest(found.m, (*found.masks[:slot], mask, *found.masks[slot + 1 :]))
        for slot in range(found.n)
        for mask in candidates(unused)
    ]
    assert 1 <= found.m <= found.n <= 3
    assert value(found) >= max(map(value, [start, *swaps])) - 1e-4


@pytest.mark.parametrize("width", [10, 1_000])
def test_ascent_finds_three_of_five_from_one_condition(width):
    binned, hidden = (
        np.random.default_rng(0).integers(1, 3, (2_000, width)).astype(np.uint8),
        range(0, width, width // 5),
    )
    preferences = np.where((binned[:, hidden] == 2).sum(axis=1) >= 3, 1.0, -1.0)
    layout, is_set = Layout(np.full(width, 3), np.zeros(width, bool), np.zeros(width)), KNOWN_BINS ^ 2
    found = ascend(
        MaskTest(1, (Mask(0, is_set),)), binned, np.arange(2_000), preferences, layout, 7, 1.0, [SOFT, HARD]
    )
    assert (found.m, sorted(found.masks)) == (3, [(column, is_set) for column in hidden])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_column_s_place_on_the_shortlist_goes_by_its_best_condition(seed):
    rng = np.random.default_rng(seed)
    binned, stakes = random_bins(rng), rng.normal(size=120).astype(np.float32)
    sums = [
        [stakes[naive.passes(binned, MaskTest(1, (mask,)))].sum() for mask in candidates([column])]
        for column in range(5)
    ]
    # The shortlist lets a condition hold nowhere or everywhere.
    best = [max(0, stakes.sum(), *column) for column in sums]
    assert best_sums(binned, stakes, LAYOUT.is_category) == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("seed", SEEDS)
def test_polishing_routes_each_row_to_the_leaf_of_its_answers(seed):
    rng = np.random.default_rng(seed)
    binned, tests = random_bins(rng), {"n": random_test(rng, (2, 3, 4)), "": random_test(rng)}
    ends = {"y": 0, "ny": 1, "nn": 2}
    expected = np.where(
        naive.passes(binned, tests[""]), "y", np.where(naive.passes(binned, tests["n"]), "ny", "nn")
    )
    assert np.array([*ends])[leaves_reached(search_tree(tests), ends, binned)].tolist() == expected.tolist()


@pytest.mark.parametrize("seed", SEEDS)
def test_masks_and_their_negation_match_the_naive_count(seed):
    rng = np.random.default_rng(seed)
    binned, test = random_bins(rng), random_test(rng)
    assert np.array_equal(test.passes(binned, np.arange(120)), naive.passes(binned, test))
    assert np.array_equal(test.negated().passes(binned, np.arange(120)), ~naive.passes(binned, test))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_objective_weighs_the_mistakes_of_majority_leaves(seed):
    rng = np.random.default_rng(seed)
    binned, labels, costs = random_bins(rng), rng.integers(3, size=120), rng.random(120)
    tests = {"": random_test(rng), "n": random_test(rng, (2, 3, 4))}
    leaves = np.where(naive.passes(binned, tests[""]), 0, 1 + naive.passes(binned, tests["n"]))
    right = sum(np.bincount(labels[leaves == leaf], costs[leaves == leaf], 1).max() for leaf in range(3))
    objective = Objective(CLASSES, binned, labels, costs)
    assert objective.loss(
        objective.refitted(search_tree(tests), objective.everywhere), objective.everywhere
    ) == pytest.approx(costs.sum() - right)


def test_row_keys_are_equal_exactly_for_equal_rows():
    rng = np.random.default_rng(0)
    binned, labels = random_bins(rng, 20_000), rng.integers(3, size=20_000)
    table, keys = np.column_stack([binned, labels]), row_keys(binned, labels)
    n_distinct = len(np.unique(table, axis=0))
    assert len(set(keys)) == len(np.unique(np.column_stack([table, keys]), axis=0)) == n_distinct < 20_000


def test_thinning_keeps_heavy_rows_and_the_total_weight():
    weights = np.append(np.random.default_rng(0).random(10_000), 500.0)
    rows, kept = thin(np.arange(10_001), weights, 200, 0.5)
    assert 150 < len(rows) <= 201
    assert (rows[-1], kept[-1]) == (10_000, 500.0)
    assert kept.sum() == pytest.approx(weights.sum(), rel=0.01)


def test_a_second_bound_must_stand_apart_and_face_the_way_that_suits_the_test():
    def at_most(bin):
        return (2 << bin) - 2

    for is_counting in True, False:
        assert may_join(at_most(20), at_most(40), at_most(60), is_counting) == is_counting
        assert may_join(KNOWN_BINS ^ at_most(20), at_most(40), at_most(60), is_counting) != is_counting
        assert not may_join(at_most(39), at_most(40), at_most(60), is_counting)
        assert not may_join(KNOWN_BINS ^ at_most(40), at_most(40), at_most(60), is_counting)


def test_each_further_category_must_pay_its_price_and_a_cap_keeps_the_best():
    histogram, free = np.zeros((1, WIDTH), np.float32), np.zeros(1, np.int64)
    histogram[0, 1:8] = -50, 9, 0.5, 7, 5, 3, -50
    layout = np.array([8]), np.array([True]), np.zeros(1)
    assert best_condition(histogram, free, False, 1.0, ANY_NUMBER, *layout) == (9 + 6 + 4 + 2, 0, 0b1110100)
    assert best_condition(histogram, free, False, 1.0, 3, *layout) == (9 + 6 + 4, 0, 0b0110100)


def test_a_pair_must_beat_one_column_by_its_surcharge():
    histogram, free = np.zeros((2, WIDTH), np.float32), np.zeros(2, np.int64)
    histogram[:, 1:3] = (10, -50), (13, -50)
    layout = np.array([3, 3]), np.zeros(2, bool), np.array([0.0, 2.0])
    assert best_condition(histogram, free, False, 1.0, ANY_NUMBER, *layout) == (13 - 2, 1, 0b10)
    assert best_condition(histogram, free, False, 2.0, ANY_NUMBER, *layout) == (10, 0, 0b10)


def test_59_unanimous_rows_make_a_leaf_and_58_do_not():
    assert is_pure(1.0, 59)
    assert not is_pure(1.0, 58)
    assert not is_pure(58 / 59, 59)
    assert is_pure(0.97, 1_000)
