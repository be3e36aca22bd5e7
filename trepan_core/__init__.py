"""Grow a small decision tree that imitates a classifier."""

from typing import TYPE_CHECKING

from trepan_core.lazy import on_first_use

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

__getattr__ = on_first_use(
    __name__,
    classtree="BinClassTree",
    errors="TrepanError",
    estimator="TrepanClassifier",
    explanation="Explanation explain",
    models="load_model",
    tables="read_table",
    tree="Tree",
)


def __dir__() -> list[str]:
    return __all__
