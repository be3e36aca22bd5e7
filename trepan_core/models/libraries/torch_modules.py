"""torch modules. One does not declare what it takes, but its weights suggest a few shapes, which we try."""

import copy
import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice, product
from threading import RLock
from typing import Any

import numpy as np
import torch

from trepan_core.errors import ModelError
from trepan_core.models.libraries.networks import network_signature, only_output
from trepan_core.models.libraries.ports import Port, code_counts, succeeds, tensors_for, width_of, with_codes
from trepan_core.models.predictor import Output, Predictor
from trepan_core.phrases import listed

MOST_TRIES = 20_000
AMOUNTS, CODES = np.dtype(float), np.dtype(np.int64)

_switching_modes = RLock()


def torch_predictor(module: Any) -> Predictor:
    tables = [layer.weight.shape for layer in module.modules() if _kind(layer) == "Embedding"]
    if tables and _like(module).device.type != "cpu":
        module = copy.deepcopy(module).cpu()  # We try codes out of range, which a GPU does not survive.
    ports = _ports(module, tables)
    predictor = Predictor(network_signature(width_of(ports)), partial(_run, module, ports))
    return with_codes(predictor, [n_codes for n_codes, _ in tables])


def run_module(module: Any, arguments: Sequence[np.ndarray]) -> np.ndarray:
    like = _like(module)
    tensors = [
        torch.tensor(one, dtype=like.dtype if one.dtype.kind == "f" else None, device=like.device)
        for one in arguments
    ]
    with _evaluating(module), torch.no_grad():
        returned = only_output(module(*tensors)).cpu()
    return (returned.double() if returned.is_floating_point() else returned).numpy()


def _run(module: Any, ports: Sequence[Port], rows: np.ndarray) -> Output:
    return Output(run_module(module, tensors_for(ports, rows)))


def _like(module: Any) -> torch.Tensor:
    weights = (
        one for kind in (module.parameters, module.buffers) for one in kind() if one.is_floating_point()
    )
    return next(weights, torch.empty(0))


def _kind(layer: Any) -> str:
    """TorchScript keeps only the name of a layer's class."""
    return "Embedding" if isinstance(layer, torch.nn.Embedding) else getattr(layer, "original_name", "")


@contextmanager
def _evaluating(module: Any) -> Iterator[None]:
    """Like `eval()`, but each layer gets its own mode back."""
    with _switching_modes:
        training = [layer for layer in module.modules() if getattr(layer, "training", False)]
        for layer in training:
            layer.training = False
        try:
            yield
        finally:
            for layer in training:
                layer.training = True


def _ports(module: Any, tables: list[torch.Size]) -> Sequence[Port]:
    names, n_required = _arguments(module)
    shapes = _row_shapes(module, tables)
    if n_required <= 1 and (port := _only_port(module, names[0], shapes, bool(tables))):
        return [port]
    for n_given in range(max(n_required, 2), len(names) + 1):
        for ports in islice(_layouts(names[:n_given], shapes), MOST_TRIES):
            if _runs(module, ports):
                return _trimmed(module, list(ports))
    if n_required <= 1:
        return [Port(names[0], AMOUNTS, (-1,))]
    raise ModelError(
        f"The network takes {listed(names[:n_required])}, and its weights do not show how wide each is. "
        "Export it with torch.onnx.export, or wrap it in a function that takes the table's rows."
    )


def _arguments(module: Any) -> tuple[list[str], int]:
    """The names of forward's arguments, and how many of them have no default."""
    if schema := getattr(module.forward, "schema", None):
        optional = {one.name: one.has_default_value() for one in schema.arguments[1:]}
    else:
        parameters = inspect.signature(module.forward).parameters.values()
        optional = {
            one.name: one.default is not one.empty for one in parameters if one.kind < one.VAR_POSITIONAL
        }
    return list(optional) or ["input"], list(optional.values()).count(False)


def _row_shapes(module: Any, tables: list[torch.Size]) -> list[tuple[int, ...]]:
    """What an argument's rows could look like, the most likely first."""
    taken = [one.shape[1] for one in module.parameters() if one.ndim == 2 and one.shape not in tables]
    if not tables:
        return [
            (width,) for width in dict.fromkeys(one.shape[1] for one in module.parameters() if one.ndim == 2)
        ]
    embedded = sum(size for _, size in tables)
    # Offsets into a shared table, or the statistics of a batch norm.
    listed_widths = [len(one) for one in module.buffers() if one.ndim == 1]
    amounts = [width - embedded for width in taken]
    widths = [len(tables) if len(tables) > 1 else 0, *(width + len(tables) for width in amounts), *amounts]
    widths += [*listed_widths, *taken, *(width - n * embedded for n in listed_widths for width in taken)]
    return [*((width,) for width in dict.fromkeys([*widths, 1]) if width > 0), ()]


def _only_port(module: Any, name: str, shapes: list[tuple[int, ...]], has_embeddings: bool) -> Port | None:
    def runs(port: Port, change: int = 0) -> bool:
        return _runs(module, [replace(port, row_shape=(port.row_shape[0] + change,))])

    dtypes = (AMOUNTS, CODES) if has_embeddings else (AMOUNTS,)
    ports = [port for dtype in dtypes for shape in shapes if shape and runs(port := Port(name, dtype, shape))]
    exact = (port for port in ports if not runs(port, +1))
    # A network that picks its columns by position would run with more of them.
    narrowest = (port for port in ports if has_embeddings and not runs(port, -1))
    return next(exact, None) or next(narrowest, None)


def _layouts(names: list[str], shapes: list[tuple[int, ...]]) -> Iterator[list[Port]]:
    # With many arguments, the likely shapes for all come before an unlikely one for any.
    shapes = shapes if len(names) <= 2 else sorted(shapes, key=lambda shape: shape not in ((), (1,)))
    for n_shapes in range(1, len(shapes) + 1):
        for chosen in product(shapes[:n_shapes], repeat=len(names)):
            if shapes[n_shapes - 1] in chosen:
                for dtypes in product((AMOUNTS, CODES), repeat=len(names)):
                    yield list(map(Port, names, dtypes, chosen))


def _runs(module: Any, ports: Sequence[Port]) -> bool:
    return succeeds(partial(_run, module, ports), np.zeros(width_of(ports) or 0))


def _trimmed(module: Any, ports: list[Port]) -> list[Port]:
    """A loop over the embeddings ignores any columns of its argument after the last code."""
    counts = iter(code_counts(partial(_run, module, ports), width_of(ports) or 0))
    for position, port in enumerate(ports):
        codes = np.flatnonzero(list(islice(counts, port.width)))
        if port.row_shape and len(codes):
            trial = [
                *ports[:position],
                replace(port, row_shape=(int(codes[-1]) + 1,)),
                *ports[position + 1 :],
            ]
            ports = trial if _runs(module, trial) else ports
    return ports
