"""The tree as a Python module that needs no other package."""

from collections.abc import Iterator

from trepan_core.export.code.cells import as_written, first_moment_after, float32_exception
from trepan_core.export.code.nesting import Chain, chain_of
from trepan_core.tables.schema import Column, Schema
from trepan_core.tree import Condition, Op, Test, Tree

_MODULE = '''\
"""A decision tree that imitates a model."""
{note}{imports}

def predict(row: dict):
    """The tree's answer for one row, given by column name. A missing value is None or NaN."""
{body}


def is_missing(value):
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA
        return True


def is_known(value):
    return not is_missing(value)


def number(value):
    if is_missing(value):
        return None
    # A float32 14.8 stands for 14.8, not for 14.8000002.
    if getattr(value, "dtype", None) == "float32" and type(value)(short := f"{{value:.6g}}") == value:
        return float(short)
    return float(value)


def at_most(value, threshold, float32=None, if_missing=False):
    # `float32` is what such a 14.8 becomes as a Python float. It belongs on the other side of the threshold.
    value = number(value)
    return if_missing if is_missing(value) else (value <= threshold) != (value == float32)


def above(value, threshold, float32=None, if_missing=False):
    return if_missing if is_missing(number(value)) else not at_most(value, threshold, float32)


def one_of(value, categories, if_missing=False):
    # The tree knows a date, say, by its text.
    is_plain = isinstance(value, (str, int, float)) or hasattr(value, "item")
    return if_missing if is_missing(value) else (value if is_plain else str(value)) in categories


def not_one_of(value, categories, if_missing=False):
    return if_missing if is_missing(value) else not one_of(value, categories)


def at_least(m, *conditions):
    return sum(conditions) >= m
'''

_FOR_DATES = """

def as_datetime(value, text_format):
    if hasattr(value, "astype") and not isinstance(value, str):  # numpy.datetime64, of any unit
        value = value.astype("datetime64[s]")
    try:
        return datetime.strptime(value.strip(), text_format)
    except (AttributeError, TypeError, ValueError):
        return datetime.fromisoformat(str(value).strip())


def before(value, limit, text_format=None, if_missing=False):
    if is_missing(value):
        return if_missing
    value, limit = as_datetime(value, text_format), datetime.fromisoformat(limit)
    if value.tzinfo and limit.tzinfo:
        return value < limit
    return value.replace(tzinfo=None) < limit.replace(tzinfo=None)


def on_or_after(value, limit, text_format=None, if_missing=False):
    return if_missing if is_missing(value) else not before(value, limit, text_format)
"""

_FOR_PAIRS = """

def difference(first, factor, second, decimals):
    # Rounded, or 7 - 0.7 * 10 would not be 0.
    first, second = number(first), number(second)
    return None if is_missing(first) or is_missing(second) else round(first - factor * second, decimals)
"""

_DATE_FUNCTIONS = {Op.AT_MOST: "before", Op.ABOVE: "on_or_after"}
_FUNCTIONS = {
    Op.AT_MOST: "at_most",
    Op.ABOVE: "above",
    Op.ONE_OF: "one_of",
    Op.NOT_ONE_OF: "not_one_of",
    Op.MISSING: "is_missing",
    Op.KNOWN: "is_known",
}


def to_python(tree: Tree) -> str:
    # Not on the second line, where a name with "coding:" in it would set the file's encoding.
    note = f"\n# {tree.target.note}\n" if tree.target.note else ""
    body = "\n".join(_lines(chain_of(tree), tree.schema, "    "))
    has_dates = any(tree.schema[name].dates for name in tree.tested_columns)
    has_pairs = any(condition.pair for test in tree.tests for condition in test.conditions)
    module = _MODULE.format(note=note, imports="\nfrom datetime import datetime\n" * has_dates, body=body)
    return module + _FOR_DATES * has_dates + _FOR_PAIRS * has_pairs


def _lines(chain: Chain, schema: Schema, indent: str) -> Iterator[str]:
    for test, then in chain.branches:
        yield f"{indent}if {_test(test, schema, indent)}:"
        yield from _lines(then, schema, indent + "    ")
    yield f"{indent}return {chain.otherwise!r}"


def _test(test: Test, schema: Schema, indent: str) -> str:
    conditions = [_condition(condition, schema[condition.column]) for condition in test.conditions]
    if test.n == 1:
        return conditions[0]
    arguments = [str(test.m), *conditions]
    return "at_least(\n" + "".join(f"{indent}    {argument},\n" for argument in arguments) + f"{indent})"


def _condition(condition: Condition, column: Column) -> str:
    condition, cell = as_written(condition, column), f"row[{column.name!r}]"
    if pair := condition.pair:
        cell = f"difference({cell}, {pair.factor!r}, row[{pair.other!r}], {pair.decimals})"
    function = _FUNCTIONS[condition.op]
    arguments: list[object]
    keywords: dict[str, object] = {}
    match condition.op:
        case Op.MISSING | Op.KNOWN:
            return f"{function}(number({cell}))" if column.kind == "number" else f"{function}({cell})"
        case Op.AT_MOST | Op.ABOVE if column.dates:
            function = _DATE_FUNCTIONS[condition.op]
            limit, text_format = first_moment_after(condition, column.dates), column.dates.text_format
            arguments = [limit, text_format] if text_format else [limit]
        case Op.AT_MOST | Op.ABOVE:
            arguments = [float(condition.threshold)]
            keywords["float32"] = float32_exception(condition, column)
        case _:
            arguments = [list(condition.categories)]
    keywords["if_missing"] = condition.if_missing
    ending = "".join(f", {name}={value!r}" for name, value in keywords.items() if value)
    return f"{function}({cell}, {', '.join(map(repr, arguments))}{ending})"
