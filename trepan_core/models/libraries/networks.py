"""What torch modules and Keras models share: both take one matrix of numbers."""

from collections.abc import Mapping
from typing import Any

from trepan_core.errors import ModelError
from trepan_core.models.predictor import Signature


def network_signature(width: int | None, scales_itself: bool = False) -> Signature:
    return Signature("matrix", width=width, text_inputs=(), scaling="inside" if scales_itself else "likely")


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
