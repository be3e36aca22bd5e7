"""Immutable trees: their conditions, tests and nodes, prediction, and rules in plain words."""

from trepan_core.tree.conditions import Condition, Op, Test
from trepan_core.tree.nodes import Node, Stop
from trepan_core.tree.tree import Tree

__all__ = ["Condition", "Node", "Op", "Stop", "Test", "Tree"]
