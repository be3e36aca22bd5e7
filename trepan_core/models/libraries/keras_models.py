"""Keras models, with one input or several."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from trepan_core.errors import ModelError
from trepan_core.models.libraries.networks import network_signature, only_output
from trepan_core.models.libraries.ports import Port, tensors_for, width_of, with_codes
from trepan_core.models.predictor import Output, Predictor
from trepan_core.phrases import listed


def keras_predictor(model: Any) -> Predictor:
    # A subclass of Model does not declare its inputs.
    declared = getattr(model, "inputs", None) or []
    inputs = model.input if len(declared) > 1 else next(iter(declared), None)
    ports = _ports(inputs)
    if len(ports) > 1 and not width_of(ports):
        raise ModelError(
            f"The Keras model's inputs {listed(port.name for port in ports)} have no fixed widths. "
            "Wrap it in a function that takes the table's rows."
        )
    layers = list(_layers(model))
    scales_itself = any(type(layer).__name__ in ("Normalization", "Rescaling") for layer in layers)
    is_named = len(ports) > 1 and all(
        port.width == 1 and not re.fullmatch(r"input(_layer)?(_\d+)?", port.name) for port in ports
    )
    signature = replace(
        network_signature(width_of(ports), scales_itself),
        names=[port.name for port in ports] if is_named else None,
    )
    sizes = [layer.input_dim for layer in layers if type(layer).__name__ == "Embedding"]
    keys = list(inputs) if isinstance(inputs, dict) else None
    return with_codes(Predictor(signature, partial(_run, model, ports, keys)), sizes)


def _ports(inputs: Any) -> list[Port]:
    if inputs is None:
        return [Port("input", np.dtype(float), (-1,))]
    tensors = inputs if isinstance(inputs, list | tuple) else [inputs]
    named = inputs if isinstance(inputs, dict) else {tensor.name: tensor for tensor in tensors}
    if text := [name for name, tensor in named.items() if tensor.dtype == "string"]:
        raise ModelError(
            f"The Keras model takes text in {listed(text)}, which only TensorFlow can run. "
            "Wrap it in a function that takes the table's rows."
        )
    return [
        Port(
            name,
            np.dtype(float if "float" in tensor.dtype else tensor.dtype),
            (-1,) if None in tensor.shape[1:] else tuple(tensor.shape[1:]),
        )
        for name, tensor in named.items()
    ]


def _layers(model: Any) -> Iterator[Any]:
    for layer in getattr(model, "layers", ()):
        yield layer
        yield from _layers(layer)


def _run(model: Any, ports: list[Port], keys: list[str] | None, rows: np.ndarray) -> Output:
    tensors = tensors_for(ports, rows)
    inputs = dict(zip(keys, tensors, strict=True)) if keys else tensors if len(ports) > 1 else tensors[0]
    return Output(np.asarray(only_output(model.predict_on_batch(inputs))))
