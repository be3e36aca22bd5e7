"""What a tree imitates: a class or a number. No search needs to know which."""

from trepan_core.targets.classes import Classes
from trepan_core.targets.numbers import Numbers
from trepan_core.targets.target import Target

__all__ = ["Classes", "Numbers", "Target"]
