"""What the worker sends back: a line of JSON, then the bytes of any arrays. Never a pickle."""

import json
import math
from dataclasses import asdict
from typing import IO, Any

import numpy as np

from trepan_core.errors import Fix, FixableError, ModelError
from trepan_core.limits import MAX_UNPACKED_BYTES
from trepan_core.models.predictor import Output, Part, Signature

LONGEST_HEADER = 100_000_000
Reply = Signature | Output | list[np.ndarray] | ModelError
"""A list holds the columns that a transformer made."""


def send(stream: IO[bytes], reply: Reply) -> None:
    arrays = []
    header: dict[str, Any]
    if isinstance(reply, Signature):
        header = {"signature": asdict(reply)}
    elif isinstance(reply, Output):
        arrays = [np.array(one.tolist()) if one.dtype == object else one for one in reply if one is not None]
        arrays = [one.astype(str) if one.dtype == object else one for one in arrays]
        header = {"arrays": [(one.dtype.str, one.shape) for one in arrays]}
    elif isinstance(reply, list):
        arrays = [one for one in reply if one.dtype != object]
        header = {
            "columns": [
                {"cells": one.tolist()} if one.dtype == object else (one.dtype.str, one.shape)
                for one in reply
            ]
        }
    elif isinstance(reply, FixableError):
        header = {"error": reply.problem, "fixes": [asdict(fix) for fix in reply.fixes]}
    else:
        header = {"error": str(reply)}
    stream.write(json.dumps(header, default=str).encode() + b"\n")
    stream.writelines(one.tobytes() for one in arrays)
    stream.flush()


def receive(stream: IO[bytes]) -> Reply:
    """Raises some other exception if the reply is cut short or malformed."""
    header = json.loads(stream.readline(LONGEST_HEADER))
    if "signature" in header:
        return _signature(header["signature"])
    if "columns" in header:
        return [
            np.array(one["cells"], object)
            if isinstance(one, dict)
            else _array(stream, np.dtype(one[0]), one[1])
            for one in header["columns"]
        ]
    if "arrays" in header:
        return Output(*(_array(stream, np.dtype(dtype), shape) for dtype, shape in header["arrays"]))
    if "fixes" in header:
        return FixableError(header["error"], [Fix(**fix) for fix in header["fixes"]])
    return ModelError(header["error"])


def _signature(fields: dict[str, Any]) -> Signature:
    fields["parts"] = [
        Part(**part | {"signature": _signature(part["signature"])}) for part in fields["parts"]
    ]
    return Signature(**fields)


def _array(stream: IO[bytes], dtype: np.dtype, shape: list[int]) -> np.ndarray:
    n_bytes = math.prod(shape) * dtype.itemsize
    if not 0 <= n_bytes <= MAX_UNPACKED_BYTES:
        raise ValueError("The array is too large.")
    # frombuffer refuses arrays of objects.
    return np.frombuffer(stream.read(n_bytes), dtype).reshape(shape)
