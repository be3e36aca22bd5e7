"""Conditions and tests in plain words, in the table's names or else the audience's."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any

from trepan_core.phrases import joined, number_words, value_words, with_unit
from trepan_core.tables.dates import moment_at
from trepan_core.tables.pairs import Pair
from trepan_core.tables.schema import Category, Column, Schema, as_category
from trepan_core.tree.conditions import Condition, Op, Test

_READS_AS_GRAMMAR = re.compile(r"^\s|\s$|^$|,|;|\b(and|or|nor)\b|^(not|neither)\b|^(missing|known)$")


_MOST_LISTED, _LISTED_IN_BRIEF = 5, 3


def category_words(category: Category, column: Column) -> str:
    """A category inside a sentence: in quotes if it could be taken for a part of that sentence."""
    words = column.words_for(category)
    return f'"{words}"' if _READS_AS_GRAMMAR.search(words) else words


def number_in(number: float, column: Column) -> str:
    """With the column's unit. The 0 or 1 of a flag may have words of its own."""
    if is_flag(column) and number in dict(column.display_categories):
        return category_words(number, column)
    return with_unit(number_words(number), column.unit)


def cell_words(cell: Any) -> str:
    """A date shows its time only if it has one."""
    words = value_words(as_category(cell))
    return words.removesuffix(" 00:00:00") if isinstance(cell, datetime) else words


def plain_words(cell: Any, column: Column, will_do: Callable[[float], bool] | None = None) -> str:
    """A cell as `Column.plain` gives it. A number loses the decimals without which it `will_do`."""
    if cell is None:
        return "missing"
    if column.kind != "number":
        return cell_words(cell) if column.dates else category_words(cell, column)
    return number_in(next(filter(will_do, shortened(cell)), cell) if will_do else cell, column)


def shortened(number: float) -> Iterator[float]:
    """With three digits or all its whole ones, and then with one more each time."""
    return (float(f"{number:.{digits}g}") for digits in range(max(3, len(f"{abs(number):.0f}")), 17))


def bound_words(op: Op, threshold: float, column: Column) -> str:
    """Such as "above 54" or "after 2022-03-01". The last second of a day or a minute stands for all of it."""
    if not column.dates:
        return f"{'above' if op is Op.ABOVE else 'at most'} {number_in(threshold, column)}"
    moment = re.sub("( 23:59)?:59$", "", str(moment_at(threshold)))
    return f"{'after' if op is Op.ABOVE else 'on or before'} {moment}"


def condition_words(condition: Condition, schema: Schema, brief: bool = False) -> str:
    """Such as "age ≤ 54", "sex is female" or "income > 30,000 or missing"."""
    if condition.pair:
        return _pair_words(condition, condition.pair, schema)
    column = schema[condition.column]
    name = column.title
    if condition.op in (Op.MISSING, Op.KNOWN):
        return f"{name} is {condition.op}"
    if condition.op in (Op.AT_MOST, Op.ABOVE):
        return f"{name} {_threshold_words(condition, column)}{or_missing(condition.if_missing, column)}"
    return f"{name} {_membership_words(condition, column, brief)}"


def _pair_words(condition: Condition, pair: Pair, schema: Schema) -> str:
    """Such as "Amount > 0.8 × Price", "Amount ≤ 0.8 × Price + 50" or "Debt + Amount > 2000"."""
    own, other, both = schema[condition.column], schema[pair.other], condition.subject.in_schema(schema)
    if condition.op in (Op.MISSING, Op.KNOWN):
        joint, state = ("or", "is missing") if condition.op is Op.MISSING else ("and", "are known")
        return f"{own.title} {joint} {other.title} {state}"
    sign, threshold = ">" if condition.op is Op.ABOVE else "≤", condition.threshold
    if pair.factor < 0 or (pair.factor == 1 and threshold > 0):
        words = f"{both.title} {sign} {number_in(threshold, both)}"
    else:
        offset = f" {'+' if threshold > 0 else '−'} {number_in(abs(threshold), both)}" if threshold else ""
        words = f"{own.title} {sign} {pair.term(other)}{offset}"
    return words + or_missing(condition.if_missing, both)


def or_missing(if_missing: bool, column: Column) -> str:
    return " or missing" if if_missing and column.has_missing else ""


def is_flag(column: Column) -> bool:
    """Whether a number column holds only 0 and 1."""
    return (column.low, column.high, column.decimals) == (0, 1, 0)


def _threshold_words(condition: Condition, column: Column) -> str:
    if column.dates:
        return f"is {bound_words(condition.op, condition.threshold, column)}"
    if is_flag(column) and 0 <= condition.threshold < 1:
        return f"is {number_in(int(condition.op is Op.ABOVE), column)}"
    if condition.op is Op.AT_MOST and condition.threshold == column.low == 0:
        return f"is {number_in(0, column)}"
    return f"{'>' if condition.op is Op.ABOVE else '≤'} {number_in(condition.threshold, column)}"


def _membership_words(condition: Condition, column: Column, brief: bool) -> str:
    names = [category_words(category, column) for category in condition.categories]
    if brief and len(names) > _MOST_LISTED:
        names[_LISTED_IN_BRIEF:] = [f"{len(names) - _LISTED_IN_BRIEF} others*"]
    ending = or_missing(condition.if_missing, column)
    if condition.op is Op.ONE_OF:
        return f"is {joined(names, 'or')}{ending}"
    others = [category for category in column.categories if category not in condition.categories]
    if len(column.categories) == 2 and len(others) == 1:
        return f"is {category_words(others[0], column)}{ending}"
    denial = f"not {names[0]}" if len(names) == 1 else f"neither {joined(names, 'nor')}"
    # "is not red or missing" would read as if it ruled missing values out.
    return f"is missing, or is {denial}" if ending else f"is {denial}"


def heading(test: Test) -> str:
    """What stands above a test's conditions. A single condition needs nothing."""
    if test.n == 1:
        return ""
    return {test.n: "All of", 1: "Any of"}.get(test.m, f"At least {test.m} of these {test.n}")


def condition_lines(test: Test, schema: Schema, brief: bool = False) -> list[str]:
    """The stricter of two conditions on a column says why it is there, or it would read as a slip."""
    return [
        condition_words(one, schema, brief)
        + " (counts extra)" * any(map(one.is_stricter_than, test.conditions))
        for one in test.conditions
    ]


def footnotes(conditions: Iterable[Condition], schema: Schema) -> list[str]:
    """In full, each list that `brief` cuts short."""
    long = (one for one in conditions if len(one.categories) > _MOST_LISTED)
    return list(dict.fromkeys(f"* {condition_words(one, schema)}" for one in long))


def inline_words(test: Test, schema: Schema, brief: bool = False) -> str:
    """A test for use inside a sentence, such as "any of (age > 54; sex is male)"."""
    conditions = "; ".join(condition_lines(test, schema, brief))
    return f"{heading(test).lower()} ({conditions})" if test.n > 1 else conditions
