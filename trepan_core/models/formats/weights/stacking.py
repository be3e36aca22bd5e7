"""The orders in which rows could pass through the layers. At best, a file keeps that of __init__."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from trepan_core.errors import ModelError
from trepan_core.models.formats.weights.layers import USE_ONNX, Layer
from trepan_core.phrases import listed

Stack = Sequence[Layer]

MOST_STACKS = 24
# Layers of one width can be stacked in factorially many ways, all of which may be dead ends.
MOST_STEPS = 20_000


def stacks_of(layers: list[Layer], in_saved_order: bool) -> Sequence[Stack]:
    """Those that the widths and the numbering allow, the most likely first."""
    layers = layers if in_saved_order else sorted(layers, key=_place_by_name)
    found = [stack for stack in islice(_starts([], layers), MOST_STEPS) if len(stack) == len(layers)]
    if not found:
        raise ModelError(
            f"The layers {listed(layer.name for layer in layers)} do not form one stack. {USE_ONNX}"
        )
    found.sort(key=lambda stack: (not (in_saved_order and stack == layers), stack[-1].n_out, -_pairs(stack)))
    return [stack for stack in found if stack[0].n_in == found[0][0].n_in][:MOST_STACKS]


def _place_by_name(layer: Layer) -> tuple[int, tuple[int, ...], str]:
    is_first = re.search(r"(?i)(\b|_)(in|input|first|stem)(\b|_)", layer.name)
    is_last = re.search(r"(?i)out|head|classif|last|final", layer.name)
    return bool(is_last) - bool(is_first), layer.numbers, layer.name


def _starts(start: list[Layer], rest: list[Layer]) -> Iterator[list[Layer]]:
    yield start
    for layer in rest:
        if (not start or _follows(start[-1], layer)) and not _waits(layer, rest):
            yield from _starts([*start, layer], [other for other in rest if other is not layer])


def _follows(last: Layer, layer: Layer) -> bool:
    return last.n_out == layer.n_in and "linear" in (last.kind, layer.kind)


def _waits(layer: Layer, rest: list[Layer]) -> bool:
    """fc2 comes after fc1, and all of blocks.1 after all of blocks.0."""
    stem, numbers = layer.stem, layer.numbers
    return any(
        (other.stem == stem and other.numbers < numbers)
        or (
            "#" in (block := stem.rpartition(".")[0])
            and other.stem.startswith(f"{block}.")
            and other.numbers[: block.count("#")] < numbers[: block.count("#")]
        )
        for other in rest
    )


def _pairs(stack: Stack) -> int:
    """bn2 usually follows fc2."""
    return sum(b.kind != "linear" and a.numbers == b.numbers for a, b in pairwise(stack))
