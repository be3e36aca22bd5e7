"""The names that a table's columns have in a database."""

import re
from itertools import count

from sqlglot import exp

from trepan_core.export.code.dialects import STANDARD, Dialect
from trepan_core.tables.schema import Schema

_LONGEST_STEM = 58
"""In bytes. With its number, a new name must stay within PostgreSQL's 63."""


def new_names(schema: Schema, dialect: Dialect) -> dict[str, str]:
    """For each column that the database would take for an earlier one: "AGE_1" for "AGE" after "age"."""
    taken = {dialect.name_key(name) for name in schema.names}
    seen, renamed = set(), {}
    for name in schema.names:
        if dialect.name_key(name) in seen:
            numbered = (f"{_stem(name, dialect)}_{number}" for number in count(1))
            renamed[name] = next(one for one in numbered if dialect.name_key(one) not in taken)
            taken.add(dialect.name_key(renamed[name]))
        seen.add(dialect.name_key(name))
    return renamed


def identifiers(schema: Schema, dialect: Dialect) -> dict[str, str]:
    """Each column as it stands in the SQL."""
    renamed = new_names(schema, dialect)
    quotes = dialect.names_like or dialect.sqlglot_name
    return {
        # SQLite reads a name in double quotes as text if it finds no such column. A bare one is an error.
        name: renamed[name]
        if name in renamed and dialect is STANDARD
        else exp.to_identifier(renamed.get(name, name), quoted=True).sql(quotes)
        for name in schema.names
    }


def _stem(name: str, dialect: Dialect) -> str:
    if dialect is STANDARD:
        name = re.sub(r"[^a-z0-9]|^(?=[0-9])", "_", name.lower())
    return name.encode()[:_LONGEST_STEM].decode(errors="ignore")
