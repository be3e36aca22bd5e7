"""The tree as a Python module that imports nothing."""

from collections.abc import Iterator

from trepan_core.export.code.nesting import Chain, chain_of
from trepan_core.tree import Condition, Op, Test, Tree

_MODULE = '''\
"""A decision tree that imitates a model."""
{note}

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
    # A float32 14.8 stands for 14.8, not for 14.8000002.
    return float(str(value) if getattr(value, "dtype", None) == "float32" else value)


def at_most(value, threshold, if_missing=False):
    return if_missing if is_missing(value) else number(value) <= threshold


def above(value, threshold, if_missing=False):
    return if_missing if is_missing(value) else number(value) > threshold


def one_of(value, categories, if_missing=False):
    # The tree knows a date, say, by its text.
    is_plain = isinstance(value, (str, int, float)) or hasattr(value, "item")
    return if_missing if is_missing(value) else (value if is_plain else str(value)) in categories


def not_one_of(value, categories, if_missing=False):
    return if_missing if is_missing(value) else not one_of(value, categories)


def at_least(m, *conditions):
    return sum(conditions) >= m
'''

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
    return _MODULE.format(note=note, body="\n".join(_lines(chain_of(tree), "    ")))


def _lines(chain: Chain, indent: str) -> Iterator[str]:
    for test, then in chain.branches:
        yield f"{indent}if {_test(test, indent)}:"
        yield from _lines(then, indent + "    ")
    yield f"{indent}return {chain.otherwise!r}"


def _test(test: Test, indent: str) -> str:
    if test.n == 1:
        return _condition(test.conditions[0])
    arguments = [str(test.m), *map(_condition, test.conditions)]
    return "at_least(\n" + "".join(f"{indent}    {argument},\n" for argument in arguments) + f"{indent})"


def _condition(condition: Condition) -> str:
    arguments = [f"row[{condition.column!r}]"]
    if condition.op not in (Op.MISSING, Op.KNOWN):
        is_numeric = condition.op in (Op.AT_MOST, Op.ABOVE)
        arguments.append(repr(float(condition.threshold) if is_numeric else list(condition.categories)))
        if condition.if_missing:
            arguments.append("if_missing=True")
    return f"{_FUNCTIONS[condition.op]}({', '.join(arguments)})"
