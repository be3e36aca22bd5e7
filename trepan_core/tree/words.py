"""Conditions, tests and figures in plain words, in the table's own names and units."""

import re
from decimal import Decimal

from trepan_core.phrases import joined
from trepan_core.tables.schema import Category, Column, Schema
from trepan_core.tree.conditions import Condition, Op, Test

# These would end a line, reverse the text around them, or make an XML or UTF-8 file invalid.
_BREAKS = re.compile(r"\r\n|[\t-\r\x85\u2028\u2029]")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_READS_AS_GRAMMAR = re.compile(r"^\s|\s$|^$|,|;|\b(and|or|nor)\b|^(not|neither)\b|^(missing|known)$")


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", _BREAKS.sub(" ", text))


def number_words(number: float) -> str:
    """The shortest text that reads back as exactly this number."""
    if number == 0:
        return "0"
    if not 1e-6 <= abs(number) < 1e15:
        return repr(float(number))
    # Separators start at five digits, so that a year stays a year.
    return format(Decimal(repr(float(number))).normalize(), ",f" if abs(number) >= 10_000 else "f")


def percent(share: float) -> str:
    """A whole percentage that never passes off "nearly" as "all" or "none"."""
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def value_words(value: Category) -> str:
    """A class or a category, as the table spells it."""
    return one_line(str(value).removesuffix(".0") if isinstance(value, float) else str(value))


def category_words(category: Category) -> str:
    """A category inside a sentence: in quotes if it could be taken for a part of that sentence."""
    words = value_words(category)
    return f'"{words}"' if _READS_AS_GRAMMAR.search(words) else words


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
