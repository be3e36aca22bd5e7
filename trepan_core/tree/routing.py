"""Sends rows down a tree, fast: the nodes become flat arrays for one compiled loop."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import njit

from trepan_core.tables.schema import Column, Schema, as_frame
from trepan_core.tree.conditions import Condition, Op, Subject, Test, columns_in
from trepan_core.tree.nodes import NO, ROOT, YES, Node

_NODE = np.dtype([("first", "i4"), ("last", "i4"), ("m", "i4"), ("no", "i4")])
_CONDITION = np.dtype(
    [("threshold", "f8"), ("column", "i4"), ("members", "i4"), ("negated", "?"), ("if_missing", "?")],
    align=True,
)
_BY_THRESHOLD = -1


def route(nodes: Sequence[Node], schema: Schema, rows: Any) -> np.ndarray:
    """The position in `nodes` of the leaf that each row reaches."""
    conditions = _conditions(nodes)
    if _is_encoded(rows, schema) and not any(condition.pair for condition in conditions):
        return route_encoded(nodes, schema, rows, schema.names)
    names = columns_in(conditions)
    return route_encoded(nodes, schema, schema.encode(rows, names), names)


def meet_all(conditions: tuple[Condition, ...], schema: Schema, rows: Any) -> np.ndarray:
    """Whether each row does."""
    if not conditions:
        return np.ones(len(as_frame(rows)), bool)
    tests = {ROOT: Test(len(conditions), conditions), YES: None, NO: None}
    return route([Node(path, 0, 1, (), (), 0, test=test) for path, test in tests.items()], schema, rows) == 1


def route_encoded(
    nodes: Sequence[Node], schema: Schema, values: np.ndarray, names: Sequence[str]
) -> np.ndarray:
    """The same for `schema.encode(rows, names)`, which many trees can share."""
    conditions = _conditions(nodes)
    values, places = _with_differences(values, names, conditions)
    flat = np.empty(len(conditions), _CONDITION)
    members: list[bool] = []
    for index, condition in enumerate(conditions):
        own = _members(condition, schema[condition.column])
        flat[index] = (
            np.inf if condition.op in (Op.KNOWN, Op.MISSING) else condition.threshold,
            places[condition.subject],
            len(members) if own else _BY_THRESHOLD,
            condition.op in (Op.ABOVE, Op.NOT_ONE_OF, Op.MISSING),
            condition.if_missing,
        )
        members += own
    # A float32 14.8 must meet "≤ 14.8".
    flat["threshold"] = flat["threshold"].astype(values.dtype)
    return _descend(values, _flat_nodes(nodes), flat, np.array(members, bool))


def _with_differences(
    values: np.ndarray, names: Sequence[str], conditions: Sequence[Condition]
) -> tuple[np.ndarray, dict[Subject, int]]:
    """A further column for each pair, and where each subject is."""
    cells = dict(zip(names, values.T, strict=True))
    pairs = {
        one.subject: one.pair.difference(cells[one.column], cells[one.pair.other])
        for one in conditions
        if one.pair
    }
    places = {subject: index for index, subject in enumerate([*map(Subject, names), *pairs])}
    return np.array([*cells.values(), *pairs.values()]).T if pairs else values, places


def _conditions(nodes: Sequence[Node]) -> list[Condition]:
    return [condition for node in nodes if node.test for condition in node.test.conditions]


def _is_encoded(rows: Any, schema: Schema) -> bool:
    """A float array of numbers is read where it lies: picking columns out of it costs more than the tree."""
    return (
        type(rows) is np.ndarray
        and rows.dtype in (np.float32, np.float64)
        and rows.shape[1:] == (len(schema.columns),)
        and all(column.kind == "number" for column in schema.columns)
    )


def _members(condition: Condition, column: Column) -> list[bool]:
    """Whether each code is in the condition's set, starting with the code of an unseen category."""
    if condition.op not in (Op.ONE_OF, Op.NOT_ONE_OF):
        return []
    return [False, *(category in condition.categories for category in column.categories)]


def _flat_nodes(nodes: Sequence[Node]) -> np.ndarray:
    positions = {node.path: index for index, node in enumerate(nodes)}
    flat = np.zeros(len(nodes), _NODE)
    first = 0
    for index, node in enumerate(nodes):
        if node.test:
            flat[index] = first, first + node.test.n, node.test.m, positions[node.path + NO]
            first += node.test.n
    return flat


@njit(nogil=True, cache=True)
def _descend(
    values: np.ndarray, nodes: np.ndarray, conditions: np.ndarray, members: np.ndarray
) -> np.ndarray:
    leaves = np.empty(len(values), np.intp)
    for row in range(len(values)):
        at = 0
        while nodes[at].m:
            node = nodes[at]
            met = 0
            for index in range(node.first, node.last):
                condition = conditions[np.uintp(index)]
                value = values[row, np.uintp(condition.column)]
                if np.isnan(value):
                    met += condition.if_missing
                elif condition.members == _BY_THRESHOLD:
                    met += (value <= condition.threshold) != condition.negated
                else:
                    met += members[condition.members + int(value) + 1] != condition.negated
            at = at + 1 if met >= node.m else node.no
        leaves[row] = at
    return leaves
