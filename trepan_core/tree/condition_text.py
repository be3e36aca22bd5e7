"""Conditions and tests in plain words, in the table's own names and units."""

import re
from datetime import datetime
from typing import Any

from trepan_core.phrases import joined, number_words, one_line, value_words
from trepan_core.tables.dates import moment_at
from trepan_core.tables.schema import Category, Column, Schema, as_category
from trepan_core.tree.conditions import Condition, Op, Test

_READS_AS_GRAMMAR = re.compile(r"^\s|\s$|^$|,|;|\b(and|or|nor)\b|^(not|neither)\b|^(missing|known)$")


def category_words(category: Category) -> str:
    """A category inside a sentence: in quotes if it could be taken for a part of that sentence."""
    words = value_words(category)
    return f'"{words}"' if _READS_AS_GRAMMAR.search(words) else words


def cell_words(cell: Any) -> str:
    """A date shows its time only if it has one."""
    words = value_words(as_category(cell))
    return words.removesuffix(" 00:00:00") if isinstance(cell, datetime) else words


def bound_words(op: Op, threshold: float, column: Column) -> str:
    """Such as "above 54" or "after 2022-03-01". The last second of a day or a minute stands for all of it."""
    if not column.dates:
        return f"{'above' if op is Op.ABOVE else 'at most'} {number_words(threshold)}"
    moment = re.sub("( 23:59)?:59$", "", str(moment_at(threshold)))
    return f"{'after' if op is Op.ABOVE else 'on or before'} {moment}"


def condition_words(condition: Condition, schema: Schema) -> str:
    """Such as "age ≤ 54", "sex is female" or "income > 30,000 or missing"."""
    column = schema[condition.column]
    name = one_line(column.name)
    if condition.op in (Op.MISSING, Op.KNOWN):
        return f"{name} is {condition.op}"
    if condition.op in (Op.AT_MOST, Op.ABOVE):
        return f"{name} {_threshold_words(condition, column)}{or_missing(condition.if_missing, column)}"
    return f"{name} {_membership_words(condition, column)}"


def or_missing(if_missing: bool, column: Column) -> str:
    return " or missing" if if_missing and column.has_missing else ""


def is_flag(column: Column) -> bool:
    """Whether a number column holds only 0 and 1."""
    return (column.low, column.high, column.decimals) == (0, 1, 0)


def _threshold_words(condition: Condition, column: Column) -> str:
    if column.dates:
        return f"is {bound_words(condition.op, condition.threshold, column)}"
    if is_flag(column) and 0 <= condition.threshold < 1:
        return f"is {int(condition.op is Op.ABOVE)}"
    if condition.op is Op.AT_MOST and condition.threshold == column.low == 0:
        return "is 0"
    return f"{'>' if condition.op is Op.ABOVE else '≤'} {number_words(condition.threshold)}"


def _membership_words(condition: Condition, column: Column) -> str:
    names = [category_words(category) for category in condition.categories]
    ending = or_missing(condition.if_missing, column)
    if condition.op is Op.ONE_OF:
        return f"is {joined(names, 'or')}{ending}"
    others = [category for category in column.categories if category not in condition.categories]
    if len(column.categories) == 2 and len(others) == 1:
        return f"is {category_words(others[0])}{ending}"
    denial = f"not {names[0]}" if len(names) == 1 else f"neither {joined(names, 'nor')}"
    if not column.has_missing:
        return f"is {denial}"
    # A bare "is not red or missing" would read as if it ruled missing values out.
    return f"is missing, or is {denial}" if condition.if_missing else f"is known and {denial}"


def heading(test: Test) -> str:
    """What stands above a test's conditions. A single condition needs nothing."""
    if test.n == 1:
        return ""
    return {test.n: "All of", 1: "Any of"}.get(test.m, f"At least {test.m} of these {test.n}")


def condition_lines(test: Test, schema: Schema) -> list[str]:
    """The stricter of two conditions on a column says why it is there, or it would read as a slip."""
    return [
        condition_words(one, schema) + " (counts extra)" * any(map(one.is_stricter_than, test.conditions))
        for one in test.conditions
    ]


def inline_words(test: Test, schema: Schema) -> str:
    """A test for use inside a sentence, such as "any of (age > 54; sex is male)"."""
    conditions = "; ".join(condition_lines(test, schema))
    return f"{heading(test).lower()} ({conditions})" if test.n > 1 else conditions
