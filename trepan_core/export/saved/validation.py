"""Checks that a loaded tree makes sense. Right types are not enough for the compiled prediction loop."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise
from math import isclose

import numpy as np

from trepan_core.growth.steps import Step
from trepan_core.limits import MAX_CLASSES, MAX_COLUMNS
from trepan_core.result import Explanation
from trepan_core.settings import SETTINGS
from trepan_core.tables.dates import DateStyle, seconds_at
from trepan_core.tables.schema import Column, Schema
from trepan_core.targets import Classes, Numbers, Target
from trepan_core.targets.scores import Explained, Miss, Score, Share
from trepan_core.tree import Condition, Node, Op, Test, Tree
from trepan_core.tree.nodes import NO, ROOT, YES

MAX_NODES, _MAX_CONDITIONS = (max(SETTINGS[name].bounds) for name in ("max_nodes", "max_conditions"))
_MAX_COUNT = 2**53
_MAX_AMOUNT = 1e301
_ROUNDING = 1e-6


class Flaw(Exception):
    """What is wrong with a saved file, as the end of a sentence."""


def require(is_true: object, flaw: str) -> None:
    if not is_true:
        raise Flaw(flaw)


def _are_shares(*numbers: float) -> bool:
    return all(-_ROUNDING <= number <= 1 + _ROUNDING for number in numbers)


def _are_amounts(*numbers: float) -> bool:
    return all(abs(number) < _MAX_AMOUNT for number in numbers)


def _are_counts(*numbers: int) -> bool:
    return all(0 <= number <= _MAX_COUNT for number in numbers)


def validate_tree(tree: Tree) -> None:
    _validate_schema(tree.schema)
    _validate_target(tree.target)
    _validate_shape(tree.nodes)
    is_chain = all(
        node.path.count(YES) == 0 and node.test.m == node.test.n for node in tree.nodes if node.test
    )
    require(tree.shape == "tree" or (tree.is_list and is_chain), "its nodes do not have its shape")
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
        require((column.kind == "date") == bool(column.dates), f"{where} contradicts itself about dates")
        if column.dates:
            require(_has_possible_dates(column, column.dates), f"the dates of {where} are impossible")
        require(_has_possible_spellings(column), f"the spellings of {where} are impossible")


def _are_moments(*seconds: float) -> bool:
    return all(one % 1 == 0 and seconds_at(datetime.min) <= one < seconds_at(datetime.max) for one in seconds)


def _has_possible_dates(column: Column, style: DateStyle) -> bool:
    try:
        typical = datetime.fromisoformat(str(column.typical or "2000-01-01")).replace(tzinfo=style.clock)
        if style.text_format:
            example = datetime(2000, 1, 1, tzinfo=typical.tzinfo or UTC)
            datetime.strptime(example.strftime(style.text_format), style.text_format)
    except (ValueError, KeyError, OSError, re.error):
        return False
    return not column.categories and _are_moments(column.low, column.high)


def _has_possible_spellings(column: Column) -> bool:
    categories = dict(column.spellings)
    return not column.spellings or (
        column.kind == "category"
        and len(categories) == len(column.spellings)
        and categories.keys().isdisjoint([*column.categories, *categories.values()])
    )


def _validate_target(target: Target) -> None:
    require(0 < len(target.legend) <= MAX_CLASSES, f"it has {len(target.legend):,} classes")
    if isinstance(target, Numbers):
        are_in_order = target.spread >= 0 and all(low < high for low, high in pairwise(target.edges))
        require(
            are_in_order and _are_amounts(target.centre, target.spread, *target.edges),
            "its scale is impossible",
        )
    if isinstance(target, Classes):
        names, weights, cut_off = target.names, target.weights, target.cut_off
        require(len(set(names)) == len(names), "two classes have one name")
        if weights is not None:
            are_usable = len(weights) == len(names) and all(0 <= weight <= _MAX_COUNT for weight in weights)
            require(are_usable, "the class weights do not match the classes")
        require(
            not cut_off or (cut_off.positive in names and 0 < cut_off.threshold < 1),
            "its cut-off is impossible",
        )


def _validate_shape(nodes: Sequence[Node]) -> None:
    require(len(nodes) <= MAX_NODES, f"it has {len(nodes):,} nodes")
    expected = [ROOT]
    for node in nodes:
        require(expected and expected.pop() == node.path, f"the node {node.path[:40]!r} is out of place")
        if node.test:
            expected += node.path + NO, node.path + YES
    require(not expected, "some of its nodes are missing")


def _validate_node(node: Node, tree: Tree) -> None:
    where, n_classes = f"the node {node.path!r}", len(tree.target.legend)
    require(0 <= node.label < n_classes, f"{where} answers an unknown class")
    require(len(node.shares) == len(node.counts) == n_classes, f"{where} does not count each class once")
    require(
        _are_counts(*node.counts, node.n_real, node.n_synthetic), f"the row counts of {where} are impossible"
    )
    is_whole = isclose(sum(node.shares), 1, abs_tol=_ROUNDING)
    require(is_whole and _are_shares(node.reach, *node.shares), f"the shares of {where} are impossible")
    weighted = tree.target.costs(np.arange(n_classes), np.array(node.shares))
    require(weighted.sum() > 0, f"the rows of {where} have no weight")
    require(bool(node.amount) != bool(tree.classes), f"{where} gives the wrong kind of answer")
    if amount := node.amount:
        are_in_order = amount.low <= amount.high and node.label == tree.target.labels(amount.value)
        require(are_in_order and _are_amounts(*vars(amount).values()), f"the value of {where} is impossible")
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
    if pair := condition.pair:
        are_numbers = pair.other in schema.positions and column.kind == schema[pair.other].kind == "number"
        if not (are_numbers and pair.other != column.name and pair.factor and abs(pair.decimals) < 100):
            return False
    if condition.op in (Op.ONE_OF, Op.NOT_ONE_OF):
        return bool(condition.categories) and set(condition.categories) <= set(column.categories)
    if column.dates:
        return _are_moments(condition.threshold, condition.threshold + 1)
    return column.kind == "number" or condition.op in (Op.MISSING, Op.KNOWN)


def validate_step(step: Step, changed: Sequence[Node], final: Tree) -> None:
    tree = step.tree
    _validate_target(tree.target)
    # A model that gives only labels may show more classes as growth goes on.
    is_same = (
        tree.classes == final.classes[: len(tree.classes)] if tree.classes else tree.target == final.target
    )
    require(is_same, "a step has another target than the tree")
    require(tree.n_nodes <= MAX_NODES, f"a step has {tree.n_nodes:,} nodes")
    require(
        all(len(node.counts) == len(tree.target.legend) for node in tree.nodes),
        "a step lacks some class counts",
    )
    require(step.path in tree.positions, "a step acts on a node that is not there")
    counts = step.n_real, step.n_synthetic, step.n_drawn, step.n_queries
    require(
        _are_shares(step.reach) and step.fidelity <= 1 + _ROUNDING and _are_counts(*counts),
        "a step's figures are impossible",
    )
    for node in changed:
        _validate_node(node, tree)
    if step.test:
        _validate_test(step.test, tree.schema, "a step")


def validate_figures(result: Explanation) -> None:
    card, tree, n_labels = result.held_out, result.tree, len(result.tree.target.legend)
    is_amount = tree.root.amount is not None
    sizes = len(card.by_node), len(card.by_class), len(card.by_step), len(card.ranges)
    are_complete = sizes == (tree.n_nodes, n_labels, len(result.steps), tree.n_nodes * is_amount)
    are_of_tree = all(0 <= label < n_labels for cell in card.confusion for label in cell[:2]) and all(
        name in tree.schema.positions and _are_amounts(loss) for name, loss in card.importance
    )
    are_complete &= len(card.outcomes) in (0, tree.n_nodes) and len(card.by_split) in (0, tree.n_leaves)
    require(are_complete, "some held-out figures are missing")
    whole = [card.fidelity, card.commonest, card.cart_same_nodes, card.cart_same_conditions]
    whole += [*card.by_step, *card.by_split, *card.cart_by_size]
    whole += [*filter(None, [card.tree_accuracy, card.model_accuracy])]
    local = [*card.by_node, *card.by_class]
    kinds = {type(score) for score in whole}, {type(score) for score in local}
    are_of_kind = kinds == (({Explained}, {Miss}) if is_amount else ({Share}, {Share}))
    require(
        card.cart_by_size and are_of_tree and are_of_kind,
        "the held-out figures do not match the tree",
    )

    counts = [result.provenance.n_growth_rows, *(count for *_, count in card.confusion)]
    counts += [one.count for one in card.outcomes]
    ends = [end for one in card.ranges if one for end in one] + [one.mean for one in card.outcomes]
    are_possible = _are_counts(*counts) and _are_amounts(*ends) and all(map(_is_possible, whole + local))
    has_rows = card.fidelity.count and (not is_amount or card.leaf_ranges(tree))
    require(are_possible and has_rows, "the held-out counts are impossible")


def _is_possible(score: Score) -> bool:
    match score:
        case Share(hits, count, effect):
            return _are_counts(hits, count - hits) and (effect is None or 1 <= effect <= _MAX_COUNT)
        case Explained(missed, margin, count):
            return 0 <= missed < 1e100 and 0 <= margin < 100 and _are_counts(count)
        case Miss(median, low, high, count):
            return 0 <= low <= median <= (median if high is None else high) < _MAX_AMOUNT and _are_counts(
                count
            )
    return False
