"""The tree as one CASE expression in standard SQL. A missing value is NULL."""

import re
from collections.abc import Iterator

from trepan_core.errors import TrepanError
from trepan_core.export.code.cells import as_written, first_moment_after
from trepan_core.export.code.nesting import Chain, chain_of
from trepan_core.phrases import number_words, quoted, value_words
from trepan_core.tables.dates import DateStyle
from trepan_core.tables.schema import Category, Column, Schema
from trepan_core.tree import Condition, Op, Test, Tree

_SAFE_DIGITS = 15
_NUMERAL = re.compile(r"-?[0-9]+(\.0*)?")


def to_sql(tree: Tree) -> str:
    _check_names(tree)
    chain = chain_of(tree)
    # All the results of a CASE must have one type.
    as_text = any(isinstance(name, str) for name in tree.classes)
    sql = "\n".join(_lines(chain, tree.schema, as_text)) if chain.branches else _answer(chain, as_text)
    if "\0" in sql:
        raise TrepanError("A name in this tree holds a NUL character, which SQL cannot spell. Rename it.")
    note = tree.target.note.replace("*/", "* /").replace("/*", "/ *")  # a name must not end the comment
    return f"/* {note} */\n{sql}\n" if note else f"{sql}\n"


def _check_names(tree: Tree) -> None:
    spellings: dict[bytes, list[str]] = {}
    for name in tree.schema.names:
        spellings.setdefault(name.encode().lower(), []).append(name)  # databases fold only ASCII letters
    for name in tree.tested_columns:
        if len(alike := spellings[name.encode().lower()]) > 1:
            raise TrepanError(
                f'The columns "{alike[0]}" and "{alike[1]}" differ only by case, so a database may take '
                "one for the other. Rename one of them and grow the tree again, or export it as Python."
            )


def _lines(chain: Chain, schema: Schema, as_text: bool, indent: str = "") -> Iterator[str]:
    yield f"{indent}CASE"
    for test, then in chain.branches:
        when = f"{indent}  WHEN {_test(test, schema, indent + ' ' * 4)} THEN"
        if then.branches:
            yield when
            yield from _lines(then, schema, as_text, indent + "    ")
        else:
            yield f"{when} {_answer(then, as_text)}"
    yield f"{indent}  ELSE {_answer(chain, as_text)}"
    yield f"{indent}END"


def _answer(chain: Chain, as_text: bool) -> str:
    answer = str(chain.otherwise) if as_text else chain.otherwise
    return _double(answer) if isinstance(answer, float) else _literal(answer)


def _test(test: Test, schema: Schema, indent: str) -> str:
    conditions = [_condition(condition, schema[condition.column]) for condition in test.conditions]
    if test.m in (1, test.n):
        return f"\n{indent}{'OR' if test.m == 1 else 'AND'} ".join(conditions)
    counts = (f"CASE WHEN {condition} THEN 1 ELSE 0 END" for condition in conditions)
    return f"\n{indent} + ".join(counts) + f" >= {test.m}"


def _condition(condition: Condition, column: Column) -> str:
    """Nothing is ever negated around this, so a NULL result counts as false."""
    condition, name = as_written(condition, column), _quoted(column.name, '"')
    match condition.op:
        case Op.MISSING:
            return f"{name} IS NULL"
        case Op.KNOWN:
            return f"{name} IS NOT NULL"
        case Op.AT_MOST | Op.ABOVE if column.dates:
            comparison = f"{name} {_date_comparison(condition, column.dates)}"
        case Op.AT_MOST | Op.ABOVE:
            comparison = f"{name} {condition.op} {_literal(float(condition.threshold))}"
        case _:
            comparison = _membership(name, condition, column)
    return f"({comparison} OR {name} IS NULL)" if condition.if_missing else comparison


def _date_comparison(condition: Condition, style: DateStyle) -> str:
    """A bare literal takes the column's type where there are date types, and is text in SQLite."""
    if not style.sorts_as_text:
        raise TrepanError(
            f"The dates in {quoted(condition.column)} are text that SQL would not compare in order of time. "
            "Write them all as 2021-04-03, in one time zone, and grow the tree again; or export it as Python."
        )
    limit = first_moment_after(condition, style, "T" if "T" in (style.text_format or "") else " ")
    return f"{'>=' if condition.op is Op.ABOVE else '<'} {_literal(limit)}"


def _membership(name: str, condition: Condition, column: Column) -> str:
    """Text and numbers never share a list, which a database would refuse, or cast to numbers."""
    listed = list(condition.categories)
    if not listed:
        return f"{name} IS NOT NULL" if condition.op is Op.NOT_ONE_OF else "1 = 0"
    cells = [*column.categories, *(cell for cell, _ in column.spellings if cell is not None)]
    texts = [cell for cell in cells if isinstance(cell, str)]
    if 0 < len(texts) < len(cells):
        numbers = [cell for cell in listed if not isinstance(cell, str)]
        listed = [cell for cell in listed if isinstance(cell, str)]
        if all(map(_NUMERAL.fullmatch, texts)) and not any(isinstance(cell, bool) for cell in cells):
            # Beside a column of numbers, a database reads '04124' as 4124.
            covered = set(map(float, listed))
            listed += [value_words(number) for number in numbers if number not in covered]
        else:
            name = f"CAST({name} AS VARCHAR)"
            listed += [text for number in numbers for text in _when_cast(number)]
    return f"{name} {condition.op.upper()} ({', '.join(map(_literal, dict.fromkeys(listed)))})"


def _when_cast(number: float) -> list[str]:
    """The text that it becomes, which depends on the column's type."""
    if isinstance(number, bool):
        return [str(number).lower(), str(int(number))]
    return [value_words(number), str(float(number))]


def _literal(value: Category) -> str:
    if isinstance(value, str):
        return _quoted(value, "'")
    if not isinstance(value, float):
        return str(value).upper()
    # A plain 14.8 takes the column's precision, as in the tree. A longer decimal could be rounded twice on
    # the way to a double.
    digits = number_words(value).replace(",", "")
    return digits if len(digits) <= _SAFE_DIGITS else _double(value)


def _double(value: float) -> str:
    """It is the exponent that makes a literal a double rather than a decimal."""
    return str(value) if "e" in str(value) else f"{value}e0"


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, 2 * quote) + quote
