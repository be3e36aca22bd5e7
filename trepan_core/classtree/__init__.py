"""Binary trees over the classes, and what they show about a model. Only tensors bring in torch."""

from typing import TYPE_CHECKING

from trepan_core.classtree.tree import BinClassTree
from trepan_core.lazy import on_first_use

if TYPE_CHECKING:
    from trepan_core.classtree.head import ClassTreeHead

__all__ = ["BinClassTree", "ClassTreeHead"]

__getattr__ = on_first_use(__name__, head="ClassTreeHead")
