import copy
import io

import numpy as np
import onnxruntime
import pytest
import safetensors.torch
import torch
from torch import nn
from torch.testing import assert_close

from tests.classtree import naive
from trepan_core.classtree import BinClassTree, ClassTreeHead

POINTS, ORDER = [4, 1, 2, 1, 1], [3, 0, 5, 1, 4, 2]
Z = [0.5, -1.0, 2.0, 0.0, -3.0]
LOG_P = torch.tensor(naive.probabilities(POINTS, ORDER, Z), dtype=torch.float64).log()


@pytest.fixture
def head():
    return ClassTreeHead(BinClassTree(POINTS, ORDER))


def test_the_head_follows_to_and_loses_nothing_on_the_way(head):
    assert_close(head.half().double()(torch.tensor(Z).double()), LOG_P, rtol=1e-12, atol=0)
    assert {buffer.device.type for buffer in head.to("meta").buffers()} == {"meta"}
    assert head(torch.empty(7, 5, device="meta")).shape == (7, 6)


def test_the_state_dict_carries_the_shape_and_the_order(head):
    other = copy.deepcopy(nn.Sequential(ClassTreeHead(BinClassTree.chain(6))))
    other.load_state_dict(safetensors.torch.load(safetensors.torch.save(nn.Sequential(head).state_dict())))
    assert other[0].tree == head.tree
    assert_close(other(torch.tensor(Z)), LOG_P.float())


def test_a_state_dict_for_other_classes_is_refused(head):
    with pytest.raises(RuntimeError, match="size mismatch for split_points"):
        head.load_state_dict(ClassTreeHead(BinClassTree.chain(3)).state_dict())


def test_the_head_can_be_saved_whole(head):
    file = io.BytesIO()
    torch.save(head, file)
    assert_close(torch.load(io.BytesIO(file.getvalue()), weights_only=False)(torch.tensor(Z)), LOG_P.float())


def test_nll_loss_teaches_the_head_the_class_frequencies(head):
    labels, z = torch.tensor([0, 1, 1, 2, 3, 3, 3, 4, 5, 5]), torch.zeros(5, requires_grad=True)
    for _ in range(150):
        nn.functional.nll_loss(head(z.expand(10, 5)), labels).backward()
        z = (z - 3 * z.grad).detach().requires_grad_()
    assert head(z).exp().tolist() == pytest.approx([0.1, 0.2, 0.1, 0.3, 0.1, 0.2], abs=1e-4)


@pytest.mark.parametrize("tree", [BinClassTree(POINTS, ORDER), BinClassTree([1])], ids=["lopsided", "two"])
def test_onnx_gives_the_same_answers_for_any_batch_and_at_the_extremes(tree):
    head, width = ClassTreeHead(tree).eval(), tree.n_classes - 1
    program = torch.onnx.export(head, (torch.zeros(2, width),), dynamic_shapes=[{0: "rows"}], verbose=False)
    session = onnxruntime.InferenceSession(program.model_proto.SerializeToString())
    z = np.float32([Z, [200, -200, 30, -30, 0], [np.inf, 0, -np.inf, 0, np.inf]])[:, :width]
    np.testing.assert_allclose(
        session.run(None, {"log_odds": z})[0], head(torch.tensor(z)), rtol=1e-5, atol=1e-6
    )
