"""A network rebuilt from its weights. The file holds no forward(), so what that does is left as variants."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch.nn import functional

from trepan_core.errors import ModelError
from trepan_core.models.formats.weights.layers import USE_ONNX, Layer, layers_of
from trepan_core.models.formats.weights.skips import AFTER, BEFORE, INSTEAD, Skips, fits, skips_of
from trepan_core.models.formats.weights.stacking import Stack, stacks_of
from trepan_core.models.libraries.networks import network_signature
from trepan_core.models.predictor import Output, Predictor
from trepan_core.phrases import listed, quoted

Function = Callable[[torch.Tensor], torch.Tensor]

ACTIVATIONS: dict[str, Function] = {
    "relu": functional.relu,
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "leaky-relu": functional.leaky_relu,
    "gelu": functional.gelu,
    "elu": functional.elu,
    "selu": functional.selu,
    "silu": functional.silu,
    **{
        f"leaky-relu {slope}": partial(functional.leaky_relu, negative_slope=slope)
        for slope in (0.2, 0.1, 0.3, 0.05, 0.02)
    },
    "mish": functional.mish,
    "softplus": functional.softplus,
    "relu6": functional.relu6,
    "hardswish": functional.hardswish,
    "none": lambda x: x,
}
SAME = "the same"
"""As the first hidden layer's."""
MOST_SEPARATE_ACTIVATIONS = 6


@dataclass(frozen=True)
class Stage:
    """A linear layer, and the norms that go with it."""

    linear: Layer
    opening: Layer | None = None
    """A norm of its input, as at the start of a network or of a block."""
    norm: Layer | None = None


@dataclass(frozen=True)
class Network:
    orders: Mapping[str, Sequence[Stage]]
    skips: Mapping[str, Skips]
    prelus: Sequence[Layer]
    """One for each hidden layer, or none."""
    variants: Mapping[str, Sequence[str]]
    dtype: torch.dtype

    def run(self, rows: np.ndarray, variant: Mapping[str, str] | None = None) -> Output:
        chosen = self._chosen(variant or {})
        *hidden, last = stages = self.orders[chosen.get("layer order") or next(iter(self.orders))]
        spans, added = self.skips[chosen.get("skip connections", "none")]
        linears = [stage.linear for stage in stages]
        sources = {end: start for start, end in spans if fits((start, end), linears)}
        x, inputs = torch.tensor(rows, dtype=self.dtype), []
        for position, stage in enumerate(hidden):
            inputs.append(x)
            norm_is_late = stage.norm is not None and chosen[stage.norm.kind] == AFTER
            early, late = (None, stage.norm) if norm_is_late else (stage.norm, None)
            join = added if position in sources else None
            x = _through(x, stage.opening, stage.linear, early)
            if join in (BEFORE, INSTEAD):
                x = x + inputs[sources[position]]
            if join != INSTEAD:
                x = self._activation(position, chosen)(x)
            x = _through(x, late)
            if join == AFTER:
                x = x + inputs[sources[position]]
        return Output(_through(x, last.opening, last.linear, last.norm).double().numpy())

    def _chosen(self, variant: Mapping[str, str]) -> dict[str, str]:
        chosen = {question: variant.get(question, answers[0]) for question, answers in self.variants.items()}
        for question, answer in chosen.items():
            if answer not in self.variants[question]:
                raise ModelError(
                    f"The network's {question} cannot be {quoted(answer)}. "
                    f"Choose among {listed(self.variants[question], most=10)}."
                )
        return chosen

    def _activation(self, position: int, chosen: Mapping[str, str]) -> Function:
        own = chosen.get(f"activation {position + 1}", SAME)
        name = chosen["activation"] if own == SAME else own
        return self.prelus[position].apply if name == "prelu" else ACTIVATIONS[name]


def rebuild(weights: Mapping[str, torch.Tensor], in_saved_order: bool) -> Predictor:
    is_double = any(tensor.dtype == torch.float64 for tensor in weights.values())
    dtype = torch.float64 if is_double else torch.float32
    layers = layers_of(weights, dtype)
    stacks = stacks_of([layer for layer in layers if layer.kind != "prelu"], in_saved_order)
    orders = {", ".join(layer.name for layer in stack): _stages(stack) for stack in stacks}
    usual = next(iter(orders.values()))
    prelus = _prelus([layer for layer in layers if layer.kind == "prelu"], usual[:-1])
    skips = skips_of([stage.linear for stage in usual])
    questions = {
        **_activations(len(usual) - 1, ["prelu", *ACTIVATIONS] if prelus else list(ACTIVATIONS)),
        **_norm_places([stage for stages in orders.values() for stage in stages[:-1]]),
        "skip connections": list(skips),
        "layer order": list(orders),
    }
    variants = {question: answers for question, answers in questions.items() if len(answers) > 1}
    signature = replace(network_signature(stacks[0][0].n_in), variants=variants)
    return Predictor(signature, Network(orders, skips, prelus, variants, dtype).run)


def _stages(stack: Stack) -> list[Stage]:
    stages: list[Stage] = []
    opening = None
    for layer, following in pairwise([*stack, stack[-1]]):
        if layer.kind == "linear":
            stages.append(Stage(layer, opening))
            opening = None
        elif not stages or (following is not layer and _opens_block(layer, stages[-1].linear, following)):
            opening = layer
        else:
            stages[-1] = replace(stages[-1], norm=layer)
    return stages


def _opens_block(norm: Layer, before: Layer, after: Layer) -> bool:
    return norm.block == after.block and not f"{before.block}.".startswith(norm.block and f"{norm.block}.")


def _prelus(prelus: list[Layer], hidden: Sequence[Stage]) -> list[Layer]:
    """One PReLU may serve every layer."""
    each = prelus * len(hidden) if len(prelus) == 1 else sorted(prelus, key=lambda layer: layer.numbers)
    if prelus and (
        not 0 < len(each) == len(hidden)
        or any(one.n_in not in (1, stage.linear.n_out) for one, stage in zip(each, hidden, strict=True))
    ):
        raise ModelError(
            f"The file does not say where the PReLU {listed(one.name for one in prelus)} belongs. {USE_ONNX}"
        )
    return each


def _activations(n_hidden: int, names: list[str]) -> dict[str, list[str]]:
    later = range(2, n_hidden + 1) if n_hidden <= MOST_SEPARATE_ACTIVATIONS else ()
    return {"activation": names if n_hidden else []} | {f"activation {n}": [SAME, *names] for n in later}


def _norm_places(hidden: Sequence[Stage]) -> dict[str, list[str]]:
    places: dict[str, list[str]] = {}
    for stage in hidden:
        if norm := stage.norm:
            # In a Sequential, a gap in the numbers is the activation, unless it is a Dropout.
            has_gap = norm.stem == stage.linear.stem and norm.numbers[-1] > stage.linear.numbers[-1] + 1
            places.setdefault(norm.kind, [AFTER, BEFORE] if has_gap else [BEFORE, AFTER])
    return places


def _through(x: torch.Tensor, *layers: Layer | None) -> torch.Tensor:
    for layer in filter(None, layers):
        x = layer.apply(x)
    return x
