"""ONNX's message classes, without the rest of its package, whose import would treble a worker's start."""

import runpy
from importlib.metadata import distribution
from typing import Any

import numpy as np

_messages = runpy.run_path(str(distribution("onnx").locate_file("onnx/onnx_ml_pb2.py")))
ModelProto: Any = _messages["ModelProto"]
TensorProto: Any = _messages["TensorProto"]
AttributeProto: Any = _messages["AttributeProto"]


def dtype_of(element_type: int) -> np.dtype:
    name = TensorProto.DataType.Name(element_type).lower()
    return np.dtype({"float": "float32", "string": "object"}.get(name, name))


def values_of(tensor: Any) -> list[Any]:
    """The flat contents of a tensor of numbers or text."""
    if tensor.raw_data:
        return np.frombuffer(tensor.raw_data, dtype_of(tensor.data_type)).tolist()
    texts = (text.decode() for text in tensor.string_data)
    return [*texts, *tensor.int32_data, *tensor.int64_data, *tensor.float_data, *tensor.double_data]
