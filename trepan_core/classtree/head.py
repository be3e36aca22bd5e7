"""The class tree as the last layer of a network."""

from typing import Any

import torch
from torch import Tensor, nn

from trepan_core.classtree.paths import Paths
from trepan_core.classtree.tensors import log_odds_to_log_probs
from trepan_core.classtree.tree import BinClassTree


class ClassTreeHead(nn.Module):
    """Turns K − 1 outputs into K log probabilities, in place of `nn.LogSoftmax`. Train with `nll_loss`.

    The shape and the class order are saved in `state_dict`, as the weights before mean nothing without them.
    """

    split_points: Tensor
    order: Tensor

    def __init__(self, tree: BinClassTree) -> None:
        super().__init__()
        self._adopt(tree, torch.get_default_device())
        self.register_load_state_dict_post_hook(ClassTreeHead._adopt_loaded)

    def forward(self, log_odds: Tensor) -> Tensor:
        return log_odds_to_log_probs(log_odds, Paths(*(getattr(self, name) for name in Paths._fields)))

    def extra_repr(self) -> str:
        return repr(self.tree)

    def _adopt(self, tree: BinClassTree, device: torch.device) -> None:
        self.tree = tree
        # All are whole numbers, so they follow the module's device and lose nothing to `.half()`.
        for name, indices in {"split_points": tree.split_points, **tree.paths._asdict()}.items():
            buffer = torch.tensor(indices, dtype=torch.long, device=device)
            self.register_buffer(name, buffer, persistent=name in ("split_points", "order"))

    def _adopt_loaded(self, _: Any) -> None:
        self._adopt(BinClassTree(self.split_points, self.order, self.tree.names), self.order.device)
