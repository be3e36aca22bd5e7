"""What a tree imitates. Nothing outside this package needs to know whether that is a class or a number."""

from trepan_core.targets.classes import Classes
from trepan_core.targets.target import Target

__all__ = ["Classes", "Target"]
