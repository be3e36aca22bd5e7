"""Rebuilding a stack of linear and batch-norm layers from its weights. The file holds no forward()."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, pairwise

import torch
from torch import nn

from trepan_core.errors import Fix, FixableError, ModelError
from trepan_core.models.options import MODEL_OPTIONS
from trepan_core.phrases import listed

ACTIVATIONS = {
    "relu": nn.ReLU,
    "tanh": nn.Tanh,
    "sigmoid": nn.Sigmoid,
    "leaky-relu": nn.LeakyReLU,
    "gelu": nn.GELU,
    "elu": nn.ELU,
    "selu": nn.SELU,
    "silu": nn.SiLU,
}
USE_ONNX = "Export the network with torch.onnx.export, which saves its structure too."


@dataclass(frozen=True, eq=False)
class Layer:
    name: str
    module: nn.Module
    n_in: int
    n_out: int

    @property
    def stem(self) -> str:
        return re.sub(r"\d+", "#", self.name)

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", self.name)))


def rebuild(
    weights: Mapping[str, torch.Tensor], activation: str | None, in_saved_order: bool
) -> tuple[nn.Sequential, list[str]]:
    """The network, and notes on what had to be assumed."""
    groups: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
    for key, tensor in weights.items():
        name, _, part = key.rpartition(".")
        groups[name][part] = tensor
    layers = [_layer(name, tensors) for name, tensors in groups.items()]
    linears = _chain([layer for layer in layers if isinstance(layer.module, nn.Linear)], in_saved_order)
    norms = _place([layer for layer in layers if layer not in linears], linears)
    if activation is None and len(linears) > 1:
        raise FixableError(
            "The file holds only weights, which do not say what activation stands between the layers.",
            [Fix(f"It uses {name}", {"activation": name}) for name in MODEL_OPTIONS["activation"].choices],
        )

    stack = [norms[0].module] if 0 in norms else []
    assumed = []
    for position, linear in enumerate(linears, start=1):
        block = [ACTIVATIONS[str(activation)]()] if position < len(linears) else []
        if norm := norms.get(position):
            numbered_together = norm.stem == linear.stem
            after_activation = numbered_together and norm.numbers[-1] > linear.numbers[-1] + 1
            assumed += [norm.name] if block and not numbered_together else []
            block.insert(len(block) if after_activation else 0, norm.module)
        stack += [linear.module, *block]
    doubts = [f"The batch norm {listed(assumed)} is taken to come before its activation."] if assumed else []
    if any(linear.n_in == linear.n_out and not linear.name.isdigit() for linear in linears[1:-1]):
        doubts.append("The layers are taken to form a plain stack, with no skip connections.")
    notes = [" ".join([*doubts, "Weights alone do not say.", USE_ONNX])] if doubts else []
    return nn.Sequential(*stack), notes


def _layer(name: str, tensors: dict[str, torch.Tensor]) -> Layer:
    module: nn.Module
    if "running_mean" in tensors:
        n_in = n_out = len(tensors["running_mean"])
        module = nn.BatchNorm1d(n_in, affine="weight" in tensors)
    elif (
        tensors.keys() in ({"weight"}, {"weight", "bias"})
        and tensors["weight"].ndim == 2
        and "embed" not in name.lower()
    ):
        n_out, n_in = tensors["weight"].shape
        module = nn.Linear(n_in, n_out, bias="bias" in tensors)
    else:
        raise ModelError(
            f"The weights of {listed([name or min(tensors)])} belong to neither a linear nor a batch-norm "
            f"layer, so the network cannot be rebuilt from them. {USE_ONNX}"
        )
    module.load_state_dict(tensors, assign=True)
    return Layer(name, module, n_in, n_out)


def _chain(linears: list[Layer], in_saved_order: bool) -> list[Layer]:
    """The layers in the order that rows pass through them. safetensors does not keep it."""
    if linears and in_saved_order and all(a.n_out == b.n_in for a, b in pairwise(linears)):
        return linears
    chains = list(islice(_chains([], linears), 2)) if linears else []
    if len(chains) != 1:
        problem = "could be stacked in more than one order" if chains else "do not form one stack"
        raise ModelError(f"The layers {listed(layer.name for layer in linears)} {problem}. {USE_ONNX}")
    return chains[0]


def _chains(start: list[Layer], rest: list[Layer]) -> Iterator[list[Layer]]:
    if not rest:
        yield start
    for layer in rest:
        waits = any(other.stem == layer.stem and other.numbers < layer.numbers for other in rest)
        if not waits and (not start or start[-1].n_out == layer.n_in):
            yield from _chains([*start, layer], [other for other in rest if other is not layer])


def _place(norms: list[Layer], linears: list[Layer]) -> dict[int, Layer]:
    """Each batch norm, by the number of linear layers before it."""
    widths = [linears[0].n_in, *(linear.n_out for linear in linears)]
    placed = {}
    for norm in norms:
        fitting = [slot for slot, width in enumerate(widths) if width == norm.n_in]
        if all(linear.stem == norm.stem for linear in linears):
            slots = [sum(linear.numbers < norm.numbers for linear in linears)]
        elif len(fitting) > 1:
            # bn2 goes with fc2.
            slots = [slot for slot in fitting if slot and linears[slot - 1].numbers == norm.numbers]
        else:
            slots = fitting
        if len(slots) != 1 or slots[0] not in fitting or slots[0] in placed:
            raise ModelError(f'The file does not say where the batch norm "{norm.name}" belongs. {USE_ONNX}')
        placed[slots[0]] = norm
    return placed
