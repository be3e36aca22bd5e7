"""Binary trees over the classes, and what they show about a model. Only tensors bring in torch."""

from typing import TYPE_CHECKING, Any

from trepan_core.classtree.tree import BinClassTree

if TYPE_CHECKING:
    from trepan_core.classtree.head import ClassTreeHead

__all__ = ["BinClassTree", "ClassTreeHead"]


def __getattr__(name: str) -> Any:
    if name != "ClassTreeHead":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from trepan_core.classtree.head import ClassTreeHead

    return ClassTreeHead
