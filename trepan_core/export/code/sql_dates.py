"""Conditions on dates, which a database may hold in a type of their own or as text."""

import re
from datetime import datetime

from trepan_core.errors import TrepanError
from trepan_core.export.code.cells import first_moment_after
from trepan_core.export.code.dialects import DIALECTS, MYSQL, Dialect
from trepan_core.export.code.sql_values import cast, literal
from trepan_core.phrases import quoted
from trepan_core.tables.dates import DateStyle
from trepan_core.tree import Condition, Op


def date_comparison(cell: str, condition: Condition, style: DateStyle, dialect: Dialect) -> str:
    if not style.sorts_as_text and not _text_format(style, dialect):
        raise _not_comparable(condition.column, style)
    sign = ">=" if condition.op is Op.ABOVE else "<"
    limit = first_moment_after(condition, style, "T" if "T" in (style.text_format or "") else " ")
    if not dialect.has_date_types:
        # A bare literal takes the column's type where there are date types, and is text in SQLite.
        return f"{cell} {sign} {literal(limit, dialect)}"
    moment = datetime.fromisoformat(limit)
    if style.zone and dialect is MYSQL:
        # MariaDB drops the offset from a time, in a literal and in a cell alike.
        by_time = f"UNIX_TIMESTAMP({cell}) {sign} {moment.timestamp():.0f}"
        by_text = f"{dialect.exact_cell.format(cell)} {sign} {literal(limit, dialect)}"
        has_offset = f"{cast(cell, 'TEXT', dialect)} REGEXP '(Z|[+-]..:..)$'"
        return f"IF({has_offset}, {by_text}, {by_time})" if style.text_format else by_time
    return f"{_as_time(cell, style, dialect)} {sign} {literal(moment.isoformat(' '), dialect)}"


def _as_time(cell: str, style: DateStyle, dialect: Dialect) -> str:
    # MySQL would round to the second.
    naive = "TIMESTAMP(6)" if dialect is MYSQL else "TIMESTAMP"
    time = cast(cell, "TIMESTAMPTZ" if style.zone else naive, dialect)
    if style.sorts_as_text or not dialect.date_reader:
        return time
    # The text may have become a DATE on its way into the database, and `predict` too takes ISO 8601.
    text = f"TRIM({cast(cell, 'TEXT', dialect)})"
    read = dialect.date_reader.call.format(text, literal(_text_format(style, dialect), dialect))
    return f"CASE WHEN {text} LIKE '____-__-__%' THEN {time} ELSE {read} END"


def _text_format(style: DateStyle, dialect: Dialect) -> str:
    """The column's format in the database's terms, or nothing if it would not read it as Python does."""
    reader, text_format = dialect.date_reader, style.text_format or ""
    if not reader or not set(re.findall("%.", text_format)) <= reader.directives.keys():
        return ""
    if text_format.startswith("%Y-%m-%d") and re.search(",|%p", text_format):  # it would pass for ISO 8601
        return ""
    return re.sub(
        r"%.|\w", lambda part: reader.directives.get(part[0], reader.other_text.format(part[0])), text_format
    )


def _not_comparable(name: str, style: DateStyle) -> TrepanError:
    able = [dialect.title for dialect in DIALECTS.values() if _text_format(style, dialect)]
    choose = f"Export it for a database that can read them: {', '.join(able)}. Or write"
    return TrepanError(
        f"The dates in {quoted(name)} are text that SQL would not compare in order of time. "
        f"{choose if able else 'Write'} them all as 2021-04-03, in one time zone, and grow the tree again; "
        "or export it as Python."
    )
