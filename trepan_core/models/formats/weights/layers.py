"""Telling each layer's kind from the names and shapes of its tensors."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

import torch
from torch.nn import functional

from trepan_core.errors import ModelError
from trepan_core.phrases import quoted

USE_ONNX = "Export the network with torch.onnx.export, which saves its structure too."


@dataclass(frozen=True, eq=False)
class Layer:
    name: str
    kind: Literal["linear", "batch norm", "layer norm", "prelu"]
    apply: Callable[[torch.Tensor], torch.Tensor]
    n_in: int
    n_out: int

    @property
    def stem(self) -> str:
        return re.sub(r"\d+", "#", self.name)

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", self.name)))

    @property
    def block(self) -> str:
        """The module that holds it."""
        return self.name.rpartition(".")[0]


def layers_of(weights: Mapping[str, torch.Tensor], dtype: torch.dtype) -> list[Layer]:
    groups: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
    for key, tensor in weights.items():
        name, _, part = key.rpartition(".")
        if part != "num_batches_tracked":
            groups[name][part] = tensor.detach().to(dtype)
    return [_layer(name, tensors) for name, tensors in groups.items()]


def _layer(name: str, tensors: dict[str, torch.Tensor]) -> Layer:
    ranks = {part: tensor.ndim for part, tensor in tensors.items()}
    if ranks.get("running_mean") == ranks.get("running_var") == 1:
        size = len(tensors["running_mean"])
        return Layer(name, "batch norm", partial(functional.batch_norm, **tensors), size, size)  # type: ignore[arg-type]
    if ranks == {"weight": 2} and "emb" in name.lower():
        raise ModelError(
            f"{quoted(name)} is an embedding, and weights alone do not say which column it reads. "
            f"{USE_ONNX} Or pass the module itself to explain()."
        )
    if ranks in ({"weight": 2}, {"weight": 2, "bias": 1}):
        n_out, n_in = tensors["weight"].shape
        return Layer(name, "linear", partial(functional.linear, **tensors), n_in, n_out)
    if ranks == {"weight": 1, "bias": 1}:
        size = len(tensors["weight"])
        normalise = partial(functional.layer_norm, normalized_shape=(size,), **tensors)  # type: ignore[arg-type]
        return Layer(name, "layer norm", normalise, size, size)
    # PReLU's slopes start at 0.25, and the gains of a norm without a bias at 1.
    if ranks == {"weight": 1} and ((size := len(tensors["weight"])) == 1 or tensors["weight"].mean() < 0.6):
        return Layer(name, "prelu", partial(functional.prelu, **tensors), size, size)
    raise ModelError(
        f"The weights of {quoted(name or min(tensors))} belong to no linear, batch-norm, layer-norm or PReLU "
        f"layer, so the network cannot be rebuilt from them. {USE_ONNX}"
    )
