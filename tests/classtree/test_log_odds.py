from math import inf, log

import numpy as np
import pandas as pd
import pytest
import torch
from torch.autograd import gradcheck, gradgradcheck
from torch.testing import assert_close

from tests.classtree import naive
from trepan_core import BinClassTree, TrepanError

LOPSIDED = BinClassTree([4, 1, 2, 1, 1], order=[3, 0, 5, 1, 4, 2])


def doubles(*shape):
    return torch.randn(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(0))


def test_four_probabilities_give_the_hand_calculated_log_odds():
    z = BinClassTree([2, 1, 1]).probs_to_log_odds([0.1, 0.2, 0.3, 0.4])
    assert z.tolist() == pytest.approx([-0.8473, -0.6931, -0.2877], abs=1e-4)


def test_a_lopsided_branch_gives_the_hand_calculated_probabilities():
    assert BinClassTree([1, 1]).log_odds_to_probs([0.2, 1]).tolist() == pytest.approx(
        [0.379, 0.454, 0.167], abs=1e-3
    )


def test_certainty_is_infinite_an_empty_branch_is_zero_and_both_come_back_exactly():
    tree = BinClassTree([1, 1])
    z = tree.probs_to_log_odds([1, 0, 0])
    assert z.tolist() == [inf, 0]
    assert tree.log_odds_to_log_probs(z).tolist() == [0, -inf, -inf]


def test_a_subnormal_probability_keeps_its_log_odds():
    assert BinClassTree([1]).probs_to_log_odds(torch.tensor([1, 1e-40])).item() == pytest.approx(
        92.103, abs=1e-3
    )


@pytest.mark.parametrize(("k", "n_shapes"), [(2, 1), (3, 2), (4, 5), (5, 14), (6, 42), (7, 132), (8, 429)])
def test_every_shape_matches_the_recursion_both_ways(k, n_shapes):
    rng = np.random.default_rng(k)
    assert len(naive.shapes(k)) == n_shapes
    for points in naive.shapes(k):
        order, p, z = rng.permutation(k).tolist(), rng.dirichlet(np.ones(k)), rng.normal(0, 3, k - 1)
        tree = BinClassTree(points, order)
        np.testing.assert_allclose(tree.probs_to_log_odds(p), naive.log_odds(points, order, p), atol=1e-12)
        np.testing.assert_allclose(
            tree.log_odds_to_probs(z), naive.probabilities(points, order, z), rtol=1e-12
        )
        np.testing.assert_allclose(tree.log_odds_to_probs(np.zeros(k - 1)), 1 / k, rtol=1e-12)


@pytest.mark.parametrize("k", [9, 16, 17, 33, 100, 257])
def test_larger_random_shapes_match_the_recursion(k):
    rng = np.random.default_rng(k)
    points, order = naive.random_shape(k, rng), rng.permutation(k).tolist()
    tree, p, z = BinClassTree(points, order), rng.dirichlet(np.ones(k)), rng.normal(0, 3, k - 1)
    np.testing.assert_allclose(tree.probs_to_log_odds(p), naive.log_odds(points, order, p), atol=1e-12)
    np.testing.assert_allclose(tree.log_odds_to_probs(z), naive.probabilities(points, order, z), rtol=1e-11)


def test_every_pattern_of_zeros_comes_back_in_every_shape():
    p = ((torch.arange(1, 32)[:, None] >> torch.arange(5)) & 1).double()
    p /= p.sum(1, keepdim=True)
    for points in naive.shapes(5):
        tree = BinClassTree(points)
        assert_close(tree.log_odds_to_log_probs(tree.probs_to_log_odds(p)), p.log())


def test_huge_log_odds_do_not_swamp_small_ones():
    log_p = BinClassTree([2, 1, 1]).log_odds_to_log_probs([-1e30, 1e30, log(3)])
    assert_close(log_p, torch.tensor([-1e30, -2e30, log(0.75), log(0.25)]))


def test_a_nearly_certain_class_keeps_its_tiny_log_probability():
    assert BinClassTree([1]).log_odds_to_log_probs([50.0])[0].item() == pytest.approx(
        -np.exp(-50), rel=1e-5, abs=0
    )


def test_logits_too_far_apart_for_probabilities_keep_their_log_odds():
    z = BinClassTree([2, 1, 1]).log_probs_to_log_odds([5.0, 5.0, -995.0, -997.0])
    assert z.tolist() == pytest.approx([1000 + log(2) - log(1 + np.exp(-2)), 0, 2], abs=1e-3)


def test_counts_serve_as_probabilities():
    assert_close(BinClassTree([1, 1]).probs_to_log_odds([2, 3, 1]), torch.tensor([0, log(3)]))


@pytest.mark.parametrize("points", [[1] * 4_999, range(4_999, 0, -1)], ids=["right", "left"])
def test_a_chain_of_thousands_goes_there_and_back(points):
    tree, log_p = BinClassTree(points), doubles(3, 5_000).log_softmax(-1)
    assert_close(tree.log_odds_to_log_probs(tree.probs_to_log_odds(log_p.exp())), log_p)
    assert_close(
        tree.log_odds_to_probs(torch.zeros(4_999)), torch.full([5_000], 1 / 5_000), rtol=1e-5, atol=0
    )


def test_a_long_chain_keeps_only_a_few_copies_of_the_batch_for_backward():
    z, kept = torch.zeros(64, 999, requires_grad=True), []
    with torch.autograd.graph.saved_tensors_hooks(
        lambda saved: kept.append(saved) or saved, lambda saved: saved
    ):
        BinClassTree.chain(1_000).log_odds_to_log_probs(z)
    storages = {saved.untyped_storage().data_ptr(): saved.untyped_storage().nbytes() for saved in kept}
    assert sum(storages.values()) < 6 * z.nbytes


@pytest.mark.parametrize(
    "z", [doubles(2, 5), torch.tensor([[log(2 / 4), log(3), log(1 / 2), 0, 0]], dtype=torch.float64)]
)
def test_first_and_second_derivatives_are_right_even_where_the_sides_are_level(z):
    z = z.clone().requires_grad_()
    assert gradcheck(LOPSIDED.log_odds_to_log_probs, z, check_forward_ad=True)
    assert gradgradcheck(LOPSIDED.log_odds_to_log_probs, z)


def test_the_way_up_passes_gradcheck():
    assert gradcheck(LOPSIDED.probs_to_log_odds, doubles(2, 6).softmax(-1).requires_grad_())
    assert gradcheck(LOPSIDED.log_probs_to_log_odds, doubles(2, 6).requires_grad_())


def test_gradients_stay_finite_at_the_extremes():
    z = torch.tensor([inf, 0, -inf], requires_grad=True)
    BinClassTree([2, 1, 1]).log_odds_to_log_probs(z)[0].backward()
    assert z.grad.tolist() == [0, 0.5, 0]
    p = torch.tensor([0.5, 0.5, 0, 0], requires_grad=True)
    BinClassTree([2, 1, 1]).probs_to_log_odds(p)[1:].sum().backward()
    assert p.grad.tolist() == [2, -2, 0, 0]


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_the_dtype_is_kept_and_only_its_rounding_is_lost(dtype):
    tree, z = BinClassTree.chain(300), doubles(4, 299).to(dtype)
    log_p = tree.log_odds_to_log_probs(z)
    assert_close(log_p, tree.log_odds_to_log_probs(z.double()).to(dtype))
    assert tree.probs_to_log_odds(log_p.exp()).dtype == tree.log_probs_to_log_odds(log_p).dtype == dtype


def test_the_device_is_kept():
    log_p = LOPSIDED.log_odds_to_log_probs(torch.empty(3, 5, device="meta"))
    assert (log_p.device.type, log_p.shape) == ("meta", (3, 6))


@pytest.mark.parametrize("batch", [(), (0,), (1,), (2, 3), (2, 1, 3)])
def test_leading_dimensions_are_a_batch_and_the_input_is_left_alone(batch):
    z = doubles(*batch, 5)
    log_p = LOPSIDED.log_odds_to_log_probs(z)
    assert log_p.shape == (*batch, 6) and log_p.is_contiguous()
    for row, values in zip(log_p.view(-1, 6), z.view(-1, 5), strict=True):
        assert row.exp().tolist() == pytest.approx(
            naive.probabilities([4, 1, 2, 1, 1], LOPSIDED.order, values)
        )
    assert_close(LOPSIDED.log_probs_to_log_odds(log_p), doubles(*batch, 5))


def test_a_batch_too_large_for_the_cache_gives_the_same_rows_and_gradients():
    tree, z = BinClassTree.balanced(500), doubles(3, 300, 499).requires_grad_()
    whole, by_part = tree.log_odds_to_log_probs(z), torch.stack([*map(tree.log_odds_to_log_probs, z)])
    assert_close(whole, by_part)
    assert_close(*(torch.autograd.grad(log_p[..., 7].sum(), z) for log_p in (whole, by_part)))


def test_vmap_gives_the_batched_answer():
    z = doubles(4, 5)
    assert_close(torch.vmap(LOPSIDED.log_odds_to_log_probs)(z), LOPSIDED.log_odds_to_log_probs(z))


def test_one_class_has_no_log_odds_and_is_certain():
    tree = BinClassTree([])
    assert tree.probs_to_log_odds([[1.0]]).shape == (1, 0)
    assert tree.log_odds_to_probs(torch.empty(2, 0)).tolist() == [[1], [1]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("p", [pd.DataFrame([[0.2, 0.8]]), pd.Series([0.2, 0.8]), np.array([0.8, 0.2])[::-1]])
def test_frames_and_reversed_arrays_are_read(p):
    assert BinClassTree([1]).probs_to_log_odds(p).item() == pytest.approx(log(1 / 4))


@pytest.mark.parametrize(
    ("method", "values", "message"),
    [
        ("probs_to_log_odds", [[0.5, 0.5, 0], [1.2, -0.2, 0]], r"hold -0.2 at \[1, 1\]"),
        ("probs_to_log_odds", [0.5, np.nan, 0.5], r"hold nan at \[1\]"),
        ("probs_to_log_odds", [inf, 0, 0], r"hold inf at \[0\]"),
        ("probs_to_log_odds", [[1, 0, 0], [0, 0, 0]], r"of row \[1\] are all 0"),
        ("probs_to_log_odds", [0, 0, 0], "probabilities are all 0"),
        ("probs_to_log_odds", [0.5, 0.5], r"shape \(2,\), but the last dimension must be 3"),
        ("probs_to_log_odds", 1.0, r"shape \(\)"),
        ("probs_to_log_odds", ["a", "b", "c"], "cannot be read"),
        ("probs_to_log_odds", None, "cannot be read"),
        ("log_probs_to_log_odds", [-inf, -inf, -inf], "are all -inf"),
        ("log_odds_to_log_probs", [[0, 0, 0]], "must be 2: one for each branch"),
        ("log_odds_to_log_probs", [1j, 0], "Give real numbers"),
    ],
)
def test_wrong_values_are_named(method, values, message):
    with pytest.raises(TrepanError, match=message):
        getattr(BinClassTree([1, 1]), method)(values)
