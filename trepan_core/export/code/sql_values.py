"""Values and casts, as one database spells them."""

import re
from functools import cache

from sqlglot import exp

from trepan_core.export.code.dialects import Dialect
from trepan_core.phrases import number_words
from trepan_core.tables.schema import Category

_SAFE_DIGITS = 15
_MAY_BE_REREAD = re.compile(r"[\\\x00-\x1f]|\$[{(]")


def literal(value: Category, dialect: Dialect) -> str:
    if isinstance(value, str):
        return _text(value, dialect)
    if isinstance(value, bool) and not dialect.has_booleans:
        return str(int(value))
    if not isinstance(value, float):
        return str(value).upper()
    # A long decimal could be rounded twice on the way to a double.
    digits = number_words(value).replace(",", "")
    return digits if len(digits) <= _SAFE_DIGITS else double(value)


def double(value: float) -> str:
    """It is the exponent that makes a literal a double rather than a decimal."""
    return str(value) if "e" in str(value) else f"{value}e0"


def cast(sql: str, sqlglot_type: str, dialect: Dialect) -> str:
    return _cast_form(sqlglot_type, dialect.sqlglot_name).replace("?", sql)


@cache
def _cast_form(sqlglot_type: str, sqlglot_name: str) -> str:
    return exp.cast(exp.var("?"), sqlglot_type).sql(sqlglot_name)


def _text(text: str, dialect: Dialect) -> str:
    if dialect.from_hex and _MAY_BE_REREAD.search(text):
        return dialect.from_hex.format(text.encode(dialect.encoding).hex())
    return dialect.literal.format(exp.Literal.string(text).sql(dialect.sqlglot_name))
