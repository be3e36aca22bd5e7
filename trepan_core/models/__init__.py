"""Loading a model, checking it against a table, and asking it questions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trepan_core.models.check import Finding, ModelCheck, check_model
    from trepan_core.models.loading import load_model
    from trepan_core.models.model import Model, as_model

__all__ = ["Finding", "Model", "ModelCheck", "as_model", "check_model", "load_model"]

# Imported on first use: the worker process lives in this package, and starts faster without pandas.
_HOMES = {
    "Finding": "check",
    "Model": "model",
    "ModelCheck": "check",
    "as_model": "model",
    "check_model": "check",
    "load_model": "loading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
