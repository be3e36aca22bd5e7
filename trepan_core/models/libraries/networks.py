"""torch modules and Keras models. Both take one matrix of numbers, and know nothing of names."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from threading import RLock
from typing import Any

import numpy as np

from trepan_core.errors import ModelError
from trepan_core.models.predictor import Output, Predictor, Signature

_switching_modes = RLock()


def network_signature(width: int | None, scales_itself: bool = False) -> Signature:
    return Signature("matrix", width=width, text_inputs=(), scaling="inside" if scales_itself else "likely")


def keras_predictor(model: Any) -> Predictor:
    shape = getattr(model, "input_shape", (None, None))
    if not isinstance(shape, tuple):
        raise ModelError(
            "The Keras model has several inputs. Wrap it in a function that takes the table's rows."
        )
    row_shape = (-1,) if None in shape[1:] else shape[1:]
    scales_itself = any(type(layer).__name__ in ("Normalization", "Rescaling") for layer in model.layers)
    width = None if -1 in row_shape else math.prod(row_shape)
    return Predictor(network_signature(width, scales_itself), partial(_run_keras, model, row_shape))


def _run_keras(model: Any, row_shape: tuple[int, ...], rows: np.ndarray) -> Output:
    return Output(np.asarray(only_output(model.predict_on_batch(rows.reshape(len(rows), *row_shape)))))


def torch_predictor(module: Any) -> Predictor:
    return Predictor(network_signature(_width(module)), partial(run_module, module))


def run_module(module: Any, rows: np.ndarray) -> Output:
    import torch

    weights = (
        tensor
        for tensor in module.state_dict().values()
        if torch.is_tensor(tensor) and tensor.is_floating_point()
    )
    like = next(weights, torch.empty(0))
    with _evaluating(module), torch.no_grad():
        returned = only_output(module(torch.tensor(rows, dtype=like.dtype, device=like.device))).cpu()
    return Output((returned.double() if returned.is_floating_point() else returned).numpy())


def only_output(returned: Any) -> Any:
    if not isinstance(returned, Mapping | tuple | list):
        return returned
    if isinstance(returned, Mapping) and "logits" in returned:
        return returned["logits"]
    if len(returned) != 1:
        raise ModelError(
            f"The network has {len(returned)} outputs, and nothing says which holds the answer. "
            "Wrap it so that it returns only that one."
        )
    return next(iter(returned.values() if isinstance(returned, Mapping) else returned))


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


def _width(module: Any) -> int | None:
    """A module does not declare its width, but its weights suggest a few, and only the right one runs."""

    def runs(width: int) -> bool:
        try:
            run_module(module, np.zeros((2, width)))
        except ModelError:
            raise
        except Exception:
            return False
        return True

    widths = dict.fromkeys(weight.shape[1] for weight in module.parameters() if weight.ndim == 2)
    return next((width for width in widths if runs(width) and not runs(width + 1)), None)
