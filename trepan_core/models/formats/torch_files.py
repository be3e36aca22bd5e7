"""What torch.save, torch.jit.save, torch.export.save and safetensors write."""

import math
import pickle
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import safetensors.torch
import torch

from trepan_core.errors import ModelError
from trepan_core.models.formats import File
from trepan_core.models.formats.weights import rebuild
from trepan_core.models.libraries.networks import network_signature, run_module, torch_predictor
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
CHECKPOINT_KEYS = ("state_dict", "model_state_dict", "model_state", "model", "net")


def read_saved(file: File, options: ModelOptions) -> Any:
    return _unpacked(_load(file, options.trust), file, options)


def _unpacked(saved: Any, file: File, options: ModelOptions) -> Any:
    """A checkpoint keeps its other entries, among which may be a scaler or names."""
    if isinstance(saved, Mapping) and (key := next((key for key in CHECKPOINT_KEYS if key in saved), None)):
        others = {name: entry for name, entry in saved.items() if name not in CHECKPOINT_KEYS}
        return {key: _unpacked(saved[key], file, options)} | {
            name: entry
            for name, entry in others.items()
            if not isinstance(entry, Mapping) and not callable(entry)
        }
    if isinstance(saved, torch.nn.Module):
        return torch_predictor(saved)
    if not isinstance(saved, Mapping) or not all(map(torch.is_tensor, saved.values())):
        raise ModelError(
            f"{file.name} holds neither a network nor its weights. Use torch.save(model.state_dict(), path)."
        )
    return _from_weights(saved, file, options, in_saved_order=True)


def _load(file: File, trust: bool) -> Any:
    try:
        with torch.serialization.safe_globals(SAFE_LAYERS):
            return torch.load(file.open(), map_location="cpu", weights_only=not trust)
    except pickle.UnpicklingError:
        if trust:
            raise
        raise needs_trust(
            {file.name: "a torch file with more in it than weights and standard layers"}
        ) from None


def read_safetensors(file: File, options: ModelOptions) -> Predictor:
    return _from_weights(safetensors.torch.load(file.content), file, options, in_saved_order=False)


def _from_weights(
    weights: Mapping[str, torch.Tensor], file: File, options: ModelOptions, in_saved_order: bool
) -> Predictor:
    network, notes = rebuild(weights, options.activation, in_saved_order)
    file.notes.extend(notes)
    return torch_predictor(network)


def read_script(file: File, _: ModelOptions) -> Predictor:
    return torch_predictor(torch.jit.load(file.open(), map_location="cpu"))


def read_exported(file: File, _: ModelOptions) -> Predictor:
    program = torch.export.load(file.open())
    inputs = [node for node in program.graph.nodes if node.name in program.graph_signature.user_inputs]
    if len(inputs) != 1:
        raise ModelError(
            f"{file.name} takes {len(inputs)} inputs. Export a network that takes one matrix of rows."
        )
    batch_size, *row_shape = inputs[0].meta["val"].shape
    run = partial(
        _run_exported, program.module(), batch_size if isinstance(batch_size, int) else None, row_shape
    )
    return Predictor(network_signature(int(math.prod(row_shape))), run)


def _run_exported(module: Any, batch_size: int | None, row_shape: list[int], rows: np.ndarray) -> Output:
    rows = rows.reshape(len(rows), *row_shape)
    if batch_size is None:
        return run_module(module, rows)
    return Output(*in_fixed_batches(lambda batch: [run_module(module, *batch).values], [rows], batch_size))
