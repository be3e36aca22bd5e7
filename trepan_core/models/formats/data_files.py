"""Small files that are saved beside a model, such as its threshold, its names or its scaler's means."""

import json
from typing import Any

import numpy as np

from trepan_core.models.formats import File
from trepan_core.models.messages import needs_trust
from trepan_core.models.options import ModelOptions


def read_json(file: File, _: ModelOptions) -> Any:
    return json.loads(file.content)


def read_numpy(file: File, options: ModelOptions) -> Any:
    try:
        saved = np.load(file.open(), allow_pickle=options.trust)
        return (
            _unwrapped(saved)
            if isinstance(saved, np.ndarray)
            else {key: _unwrapped(saved[key]) for key in saved}
        )
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise needs_trust({file.name: "a numpy file with pickled objects in it"}) from None


def _unwrapped(values: np.ndarray) -> Any:
    """numpy saves a single number, or a dict, as an array of no dimensions."""
    return values if values.ndim else values.item()
