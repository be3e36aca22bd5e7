"""Formulas over a table's columns. Python's parser reads them, and only what is listed here is computed."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import SettingsError
from trepan_core.phrases import quoted
from trepan_core.tables.dates import as_dates
from trepan_core.tables.schema import as_floats

LONGEST = 500
_PLAIN = "abs ceil cos exp expm1 floor log log10 log1p log2 sin sqrt"
Term = Callable[[Mapping[str, pd.Series], pd.Index], pd.Series]


def _arithmetic(function: Callable[..., Any]) -> Callable[..., pd.Series]:
    """On floats only, so that neither "a" * 10**9 nor 9**9**9 can take memory."""
    return lambda *columns: pd.Series(function(*map(as_floats, columns)), columns[0].index, float)


def _of_one_column(function: Callable[[np.ndarray], np.ndarray]) -> Callable[..., pd.Series]:
    """numpy would write its result into a second argument."""
    return _arithmetic(lambda x: function(x))


def _date_part(part: Callable[[pd.Series], pd.Series]) -> Callable[[pd.Series], pd.Series]:
    return lambda cells: part(as_dates(cells)).astype(float)


def _seconds(dates: pd.Series) -> pd.Series:
    return (dates - pd.Timestamp(0, tz=dates.dt.tz)).dt.total_seconds()


FUNCTIONS: dict[str, Callable[..., pd.Series]] = {
    **{name: _of_one_column(getattr(np, name)) for name in _PLAIN.split()},
    "min": _arithmetic(lambda *columns: reduce(np.minimum, columns)),
    "max": _arithmetic(lambda *columns: reduce(np.maximum, columns)),
    "clip": _arithmetic(lambda x, low, high: np.clip(x, low, high)),
    "round": _arithmetic(lambda x, digits=(0,): np.round(x, int(digits[0]))),
    "where": lambda condition, yes, no: yes.where(as_floats(condition) > 0, no),
    "isna": lambda cells: cells.isna().astype(float),
    "fillna": lambda cells, filling: cells.astype(object).where(cells.notna(), filling).infer_objects(),
    **{
        name: _date_part(operator.attrgetter(f"dt.{name}"))
        for name in ("year", "quarter", "month", "day", "weekday", "dayofyear", "hour")
    },
    "seconds": _date_part(_seconds),
    "days": _date_part(lambda dates: _seconds(dates) / 86_400),
}
_OPERATORS: dict[type, Callable[..., pd.Series]] = {
    ast.Add: _arithmetic(np.add),
    ast.Sub: _arithmetic(np.subtract),
    ast.Mult: _arithmetic(np.multiply),
    ast.Div: _arithmetic(np.divide),
    ast.FloorDiv: _arithmetic(np.floor_divide),
    ast.Mod: _arithmetic(np.mod),
    ast.Pow: _arithmetic(np.power),
    ast.USub: _arithmetic(np.negative),
    ast.Not: _arithmetic(lambda x: ~(x > 0)),
    ast.And: _arithmetic(lambda *columns: np.all(np.array(columns) > 0, axis=0)),
    ast.Or: _arithmetic(lambda *columns: np.any(np.array(columns) > 0, axis=0)),
}
_COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def as_formula(column: str) -> str:
    """A column's name as a formula spells it."""
    return column if column.isidentifier() and column.isascii() else f"`{column.replace('`', '``')}`"


def columns_in(text: str) -> tuple[str, ...]:
    return _parsed(text)[1]


def computed(text: str, columns: Mapping[str, pd.Series]) -> pd.Series:
    term, names = _parsed(text)
    try:
        with np.errstate(all="ignore"):
            return term(columns, columns[names[0]].index)
    except (TypeError, ValueError, OverflowError) as error:
        raise SettingsError(
            f"The formula {quoted(text)} cannot be computed ({error}). Check that it counts only with "
            "numbers, and gives each function its arguments."
        ) from None


@lru_cache(256)
def _parsed(text: str) -> tuple[Term, tuple[str, ...]]:
    in_backticks: dict[str, str] = {}
    names: list[str] = []

    def stand_in(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        in_backticks[word := f"_column_{len(in_backticks)}"] = match[1].replace("``", "`")
        return word

    def refusal(cause: str) -> SettingsError:
        return SettingsError(
            f"The formula {quoted(text)} {cause}. Write it with columns, numbers, + - * / **, comparisons "
            f"and the functions {', '.join(FUNCTIONS)}. Put a name with spaces or signs in `backticks`."
        )

    def term_of(node: ast.expr) -> Term:
        match node:
            case ast.Name(word):
                names.append(name := in_backticks.get(word, word))
                return lambda columns, _: columns[name]
            case ast.Constant(int() | float() | str() as value):
                return lambda _, index: pd.Series(value, index)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return call(_OPERATORS[type(sign)], left, right)
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return call(_OPERATORS[type(sign)], operand)
            case ast.BoolOp(word, operands):
                return call(_OPERATORS[type(word)], *operands)
            case ast.Compare(left, [sign], [right]) if type(sign) in _COMPARISONS:
                return call(lambda a, b: _COMPARISONS[type(sign)](a, b).astype(float), left, right)
            case ast.Call(ast.Name(function), [_, *_] as arguments, []) if function in FUNCTIONS:
                return call(FUNCTIONS[function], *arguments)
        raise refusal(f"holds {quoted(ast.unparse(node))}, which is not allowed")

    def call(function: Callable[..., pd.Series], *arguments: ast.expr) -> Term:
        terms = [term_of(argument) for argument in arguments]
        return lambda columns, index: function(*(term(columns, index) for term in terms))

    if len(text) > LONGEST:
        raise refusal(f"is longer than {LONGEST} characters")
    try:
        plain = re.sub(r""""[^"]*"|'[^']*'|`((?:[^`]|``)+)`""", stand_in, text)
        term = term_of(ast.parse(plain.strip(), mode="eval").body)
    except SettingsError:
        raise
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise refusal("cannot be read") from None
    if not names:
        raise refusal("names no column")
    return term, tuple(dict.fromkeys(names))
