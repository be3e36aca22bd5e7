"""One condition in SQL. Nothing is ever negated around it, so a NULL result counts as false."""

import re
from collections.abc import Mapping
from decimal import Decimal

from trepan_core.export.code.cells import as_written, float32_exception
from trepan_core.export.code.dialects import STANDARD, Dialect
from trepan_core.export.code.sql_dates import date_comparison
from trepan_core.export.code.sql_values import cast, literal
from trepan_core.phrases import value_words
from trepan_core.tables.schema import Category, Column
from trepan_core.tree import Condition, Op

_NUMERAL = re.compile(r"-?[0-9]+(\.0*)?")


def condition_sql(
    identifiers: Mapping[str, str], condition: Condition, column: Column, dialect: Dialect
) -> str:
    condition, cell = as_written(condition, column), identifiers[column.name]
    if pair := condition.pair:
        own, other = (cast(identifiers[name], "DOUBLE", dialect) for name in condition.subject.columns)
        factor = "" if abs(pair.factor) == 1 else f"{literal(abs(pair.factor), dialect)} * "
        cell = f"({own} {'-' if pair.factor > 0 else '+'} {factor}{other})"
    match condition.op:
        case Op.MISSING:
            return f"{cell} IS NULL"
        case Op.KNOWN:
            return f"{cell} IS NOT NULL"
        case Op.AT_MOST | Op.ABOVE if pair:
            # Databases round each in their own way, and half a step on the threshold does the same.
            limit = Decimal(repr(condition.threshold)) + Decimal(5).scaleb(-pair.decimals - 1)
            comparison = f"{cell} {condition.op} {literal(float(limit), dialect)}"
        case Op.AT_MOST | Op.ABOVE if column.dates:
            comparison = date_comparison(cell, condition, column.dates, dialect)
        case Op.AT_MOST | Op.ABOVE:
            comparison = _number_comparison(cell, condition, column, dialect)
        case _:
            comparison = _membership(cell, condition, column, dialect)
    return f"({comparison} OR {cell} IS NULL)" if condition.if_missing else comparison


def _number_comparison(cell: str, condition: Condition, column: Column, dialect: Dialect) -> str:
    # The cell may be text, or a float32, which each database compares with a decimal in its own way.
    number = cast(cell, "DOUBLE", dialect)
    comparison = f"{number} {condition.op} {literal(float(condition.threshold), dialect)}"
    if (exception := float32_exception(condition, column)) is None:
        return comparison
    joint, sign = ("AND", "<>") if condition.holds(exception) else ("OR", "=")
    return f"({comparison} {joint} {number} {sign} {literal(exception, dialect)})"


def _membership(cell: str, condition: Condition, column: Column, dialect: Dialect) -> str:
    """Text and numbers never share a list, which a database would refuse, or cast to numbers."""
    if not condition.categories:
        return f"{cell} IS NOT NULL" if condition.op is Op.NOT_ONE_OF else "1 = 0"
    written = [*column.categories, *(one for one, _ in column.spellings if one is not None)]
    all_texts = [one for one in written if isinstance(one, str)]
    listed: list[Category] = [one for one in condition.categories if isinstance(one, str)]
    numbers = [one for one in condition.categories if not isinstance(one, str)]
    wrapping = "{}"
    if not all_texts:
        listed += numbers
    elif all(map(_NUMERAL.fullmatch, all_texts)) and not any(isinstance(one, bool) for one in written):
        # Beside a column of numbers, a database reads '04124' as 4124.
        covered = set(map(float, listed))
        listed += [value_words(number) for number in numbers if number not in covered]
    else:
        listed += [text for number in numbers for text in _when_cast(number)]
        cell, wrapping = dialect.exact_cell.format(cell), dialect.exact_literal
        if dialect is STANDARD and len(all_texts) < len(written):
            cell = cast(cell, "VARCHAR", dialect)
    items = ", ".join(wrapping.format(literal(one, dialect)) for one in dict.fromkeys(listed))
    return f"{cell} {condition.op.upper()} ({items})"


def _when_cast(number: float) -> list[str]:
    """The text that it becomes, which depends on the column's type."""
    if isinstance(number, bool):
        return [str(number).lower(), str(int(number))]
    return [value_words(number), str(float(number))]
