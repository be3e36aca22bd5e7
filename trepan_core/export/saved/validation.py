"""Checks that a loaded tree makes sense. Right types are not enough for the compiled prediction loop."""

from collections.abc import Sequence
from math import isclose

import numpy as np

from trepan_core.growth.steps import Step
from trepan_core.limits import MAX_CLASSES, MAX_COLUMNS
from trepan_core.result import Explanation
from trepan_core.settings import SETTINGS
from trepan_core.tables.schema import Schema
from trepan_core.targets import Classes
from trepan_core.targets.scores import Share
from trepan_core.tree import Condition, Node, Op, Test, Tree
from trepan_core.tree.nodes import NO, ROOT, YES

MAX_NODES, _MAX_CONDITIONS = (max(SETTINGS[name].bounds) for name in ("max_nodes", "max_conditions"))
_MAX_COUNT = 2**53
_ROUNDING = 1e-6


class Flaw(Exception):
    """What is wrong with a saved file, as the end of a sentence."""


def require(is_true: object, flaw: str) -> None:
    if not is_true:
        raise Flaw(flaw)


def _are_shares(*numbers: float) -> bool:
    return all(-_ROUNDING <= number <= 1 + _ROUNDING for number in numbers)


def _are_counts(*numbers: int) -> bool:
    return all(0 <= number <= _MAX_COUNT for number in numbers)


def validate_tree(tree: Tree) -> None:
    _validate_schema(tree.schema)
    _validate_classes(tree)
    _validate_shape(tree.nodes)
    for node in tree.nodes:
        _validate_node(node, tree)


def _validate_schema(schema: Schema) -> None:
    require(0 < len(schema.columns) <= MAX_COLUMNS, f"it has {len(schema.columns):,} columns")
    require(len(schema.positions) == len(schema.columns), "two columns have one name")
    for column in schema.columns:
        where = f'the column "{column.name}"'
        require(len(set(column.categories)) == len(column.categories), f"{where} lists a category twice")
        require(column.low <= column.high, f"the range of {where} is backwards")
        require(0 <= (column.decimals or 0) <= 324, f"{where} has {column.decimals} decimals")
        if column.kind == "number":
            is_text = isinstance(column.typical, str)
            require(not (is_text or column.categories), f"{where} holds both numbers and categories")


def _validate_classes(tree: Tree) -> None:
    assert isinstance(tree.target, Classes)
    n_classes, weights = len(tree.classes), tree.target.weights
    require(0 < n_classes <= MAX_CLASSES, f"it has {n_classes:,} classes")
    require(len(set(tree.classes)) == n_classes, "two classes have one name")
    if weights is not None:
        are_usable = len(weights) == n_classes and all(0 <= weight <= _MAX_COUNT for weight in weights)
        require(are_usable, "the class weights do not match the classes")


def _validate_shape(nodes: Sequence[Node]) -> None:
    require(len(nodes) <= MAX_NODES, f"it has {len(nodes):,} nodes")
    expected = [ROOT]
    for node in nodes:
        require(expected and expected.pop() == node.path, f"the node {node.path[:40]!r} is out of place")
        if node.test:
            expected += node.path + NO, node.path + YES
    require(not expected, "some of its nodes are missing")


def _validate_node(node: Node, tree: Tree) -> None:
    where, n_classes = f"the node {node.path!r}", len(tree.classes)
    require(0 <= node.label < n_classes, f"{where} answers an unknown class")
    require(len(node.shares) == len(node.counts) == n_classes, f"{where} does not count each class once")
    require(
        _are_counts(*node.counts, node.n_real, node.n_synthetic), f"the row counts of {where} are impossible"
    )
    is_whole = isclose(sum(node.shares), 1, abs_tol=_ROUNDING)
    require(is_whole and _are_shares(node.reach, *node.shares), f"the shares of {where} are impossible")
    weighted = tree.target.costs(np.arange(n_classes), np.array(node.shares))
    require(weighted.sum() > 0, f"the rows of {where} have no weight")
    if node.probabilities is not None:
        are_usable = len(node.probabilities) == n_classes and _are_shares(*node.probabilities)
        require(are_usable, f"the probabilities of {where} are impossible")
    if node.test:
        _validate_test(node.test, tree.schema, where)


def _validate_test(test: Test, schema: Schema, where: str) -> None:
    require(1 <= test.m <= test.n <= _MAX_CONDITIONS, f"{where} asks for {test.m} of {test.n} conditions")
    for condition in test.conditions:
        require(
            _fits(condition, schema), f'a condition of {where} does not fit the column "{condition.column}"'
        )


def _fits(condition: Condition, schema: Schema) -> bool:
    if condition.column not in schema.positions:
        return False
    column = schema[condition.column]
    if condition.op in (Op.ONE_OF, Op.NOT_ONE_OF):
        return bool(condition.categories) and set(condition.categories) <= set(column.categories)
    return column.kind == "number" or condition.op in (Op.MISSING, Op.KNOWN)


def validate_step(step: Step, changed: Sequence[Node], final: Tree) -> None:
    tree = step.tree
    _validate_classes(tree)
    # A model that gives only labels may show more classes as growth goes on.
    require(tree.classes == final.classes[: len(tree.classes)], "a step has other classes than the tree")
    require(tree.n_nodes <= MAX_NODES, f"a step has {tree.n_nodes:,} nodes")
    require(
        all(len(node.counts) == len(tree.classes) for node in tree.nodes), "a step lacks some class counts"
    )
    require(step.path in tree.positions, "a step acts on a node that is not there")
    counts = step.n_real, step.n_synthetic, step.n_drawn, step.n_queries
    require(
        _are_shares(step.reach, step.fidelity) and _are_counts(*counts), "a step's figures are impossible"
    )
    for node in changed:
        _validate_node(node, tree)
    if step.test:
        _validate_test(step.test, tree.schema, "a step")


def validate_figures(result: Explanation) -> None:
    card, tree = result.held_out, result.tree
    sizes = len(card.by_node), len(card.by_class), len(card.by_step)
    are_complete = sizes == (tree.n_nodes, len(tree.classes), len(result.steps)) and card.cart_by_size
    are_of_tree = all(
        0 <= label < len(tree.classes) for cell in card.confusion for label in cell[:2]
    ) and all(name in tree.schema.positions and _are_shares(abs(loss)) for name, loss in card.importance)
    require(are_complete and are_of_tree, "the held-out figures do not match the tree")

    values = (
        item for value in vars(card).values() for item in (value if isinstance(value, tuple) else [value])
    )
    shares = [value for value in values if isinstance(value, Share)]
    counts = [count for share in shares for count in (share.hits, share.count - share.hits)]
    counts += [count for *_, count in card.confusion]
    are_possible = _are_counts(*counts, result.provenance.n_growth_rows) and card.fidelity.count > 0
    require(are_possible, "the held-out counts are impossible")
