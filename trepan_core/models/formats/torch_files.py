"""What torch.save, torch.jit.save, torch.export.save and safetensors write."""

import pickle
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import safetensors.torch
import torch

from trepan_core.errors import ModelError
from trepan_core.models.formats import File
from trepan_core.models.formats.checkpoints import unpacked
from trepan_core.models.formats.saved_arrays import STAND_INS
from trepan_core.models.libraries.networks import network_signature
from trepan_core.models.libraries.ports import Port, tensors_for, width_of, with_codes
from trepan_core.models.libraries.torch_modules import run_module, torch_predictor
from trepan_core.models.messages import needs_trust
from trepan_core.models.options import ModelOptions
from trepan_core.models.predictor import Output, Predictor, in_fixed_batches

LAYER_NAMES = """
    Sequential Linear Identity Flatten Unflatten BatchNorm1d BatchNorm2d LayerNorm Dropout AlphaDropout
    Conv1d Conv2d MaxPool1d MaxPool2d AvgPool1d AvgPool2d
    ReLU ReLU6 LeakyReLU PReLU ELU SELU CELU GELU SiLU Mish Softplus Tanh Hardtanh Hardswish
    Sigmoid LogSigmoid Softmax LogSoftmax
"""
SAFE_LAYERS = [getattr(torch.nn, name) for name in LAYER_NAMES.split()]


def read_saved(file: File, options: ModelOptions) -> Any:
    return unpacked(_load(file, options.trust), file)


def _load(file: File, trust: bool) -> Any:
    try:
        with torch.serialization.safe_globals([*SAFE_LAYERS, *STAND_INS]):
            return torch.load(file.open(), map_location="cpu", weights_only=not trust)
    except pickle.UnpicklingError:
        if trust:
            raise
        raise needs_trust(
            {file.name: "a torch file with more in it than weights, arrays and standard layers"}
        ) from None


def read_safetensors(file: File, _: ModelOptions) -> Any:
    return unpacked(safetensors.torch.load(file.content), file, in_saved_order=False)


def read_script(file: File, _: ModelOptions) -> Predictor:
    return torch_predictor(torch.jit.load(file.open(), map_location="cpu"))


def read_exported(file: File, _: ModelOptions) -> Predictor:
    program = torch.export.load(file.open())
    examples = {node.name: node.meta.get("val") for node in program.graph.nodes}
    inputs = {name: examples.get(name) for name in program.graph_signature.user_inputs}
    in_order, by_keyword = program.call_spec.in_spec.unflatten(list(inputs.values()))
    if by_keyword or not all(torch.is_tensor(one) and one.ndim for one in in_order):
        raise ModelError(
            f"{file.name} takes more than tensors of rows. Export it with those alone, and without keywords."
        )
    ports = [_port(name, example) for name, example in inputs.items()]
    batch_size = in_order[0].shape[0]
    run = partial(_run_exported, program.module(), batch_size if isinstance(batch_size, int) else None, ports)
    lookups = [node for node in program.graph.nodes if node.target is torch.ops.aten.embedding.default]
    sizes = [len(table.meta["val"]) for table in {node.args[0] for node in lookups}]
    return with_codes(Predictor(network_signature(width_of(ports)), run), sizes)


def _port(name: str, example: Any) -> Port:
    dtype = "float64" if example.is_floating_point() else str(example.dtype).removeprefix("torch.")
    return Port(name, np.dtype(dtype), tuple(map(int, example.shape[1:])))


def _run_exported(module: Any, batch_size: int | None, ports: Sequence[Port], rows: np.ndarray) -> Output:
    arguments = tensors_for(ports, rows)
    if batch_size is None:
        return Output(run_module(module, arguments))
    return Output(*in_fixed_batches(lambda batch: [run_module(module, batch)], arguments, batch_size))
