"""Grow a small decision tree that imitates a classifier."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trepan_core.classtree import BinClassTree
    from trepan_core.errors import TrepanError
    from trepan_core.estimator import TrepanClassifier
    from trepan_core.explanation import Explanation, explain
    from trepan_core.models import load_model
    from trepan_core.tables import read_table
    from trepan_core.tree import Tree

__all__ = [
    "BinClassTree",
    "Explanation",
    "Tree",
    "TrepanClassifier",
    "TrepanError",
    "explain",
    "load_model",
    "read_table",
]

# Imported on first use: torch, numba and scikit-learn take seconds, and `--help` needs none of them.
_HOMES = {
    "BinClassTree": "classtree",
    "Explanation": "explanation",
    "Tree": "tree",
    "TrepanClassifier": "estimator",
    "TrepanError": "errors",
    "explain": "explanation",
    "load_model": "models",
    "read_table": "tables",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
