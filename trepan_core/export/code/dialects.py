"""The table of SQL dialects. It imports nothing heavy, so that `--help` can list them.

sqlglot knows how each database quotes and names its types, but not how it compares, so that is listed here.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from trepan_core.errors import SettingsError
from trepan_core.phrases import joined, quoted


def _ascii_lower(name: str) -> bytes:
    return name.encode().lower()


@dataclass(frozen=True)
class DateReader:
    """How a database reads dates that are text."""

    call: str
    directives: Mapping[str, str]
    """Its word for each directive of `strptime`, if it reads that as Python does."""
    other_text: str = "{}"


@dataclass(frozen=True)
class Dialect:
    name: str
    title: str
    sqlglot_name: str
    names_like: str | None = None
    """The dialect whose quotes to put round names, if not its own."""
    name_key: Callable[[str], object] = str.lower
    """Two columns with one key cannot be in one table."""
    exact_cell: str = "{}"
    """A cell as text that equals only itself, whatever the column's collation says of case and spaces."""
    exact_literal: str = "{}"
    literal: str = "{}"
    from_hex: str | None = None
    """Text from its bytes, where a setting or a client can change what `\\` or `${` means in a literal."""
    encoding: str = "utf-8"
    has_booleans: bool = True
    has_date_types: bool = True
    date_reader: DateReader | None = None


def _directives(*words: str) -> dict[str, str]:
    # Not %y, as databases put the turn of the century in different years.
    return dict(zip(("%Y", "%m", "%d", "%H", "%I", "%M", "%S", "%p", "%b", "%B"), words, strict=True))


STANDARD = Dialect("standard", "Standard SQL", "postgres", name_key=_ascii_lower, has_date_types=False)
MYSQL = Dialect(
    "mysql",
    "MySQL or MariaDB",
    "mysql",
    exact_cell="CAST(CONVERT({} USING utf8mb4) AS BINARY)",
    from_hex="CONVERT(X'{}' USING utf8mb4)",
    date_reader=DateReader(
        "STR_TO_DATE({}, {})", _directives("%Y", "%m", "%d", "%H", "%h", "%i", "%s", "%p", "%b", "%M")
    ),
)
_ALL = (
    STANDARD,
    Dialect(
        "sqlite",
        "SQLite",
        "sqlite",
        names_like="mysql",  # in double quotes, a column that is not there would pass for text
        name_key=_ascii_lower,
        exact_cell="CAST({} AS TEXT) COLLATE BINARY",
        has_date_types=False,
    ),
    Dialect(
        "duckdb",
        "DuckDB",
        "duckdb",
        name_key=_ascii_lower,
        exact_cell='CAST({} AS TEXT) COLLATE "C"',
        date_reader=DateReader(
            "STRPTIME({}, {})", _directives("%Y", "%m", "%d", "%H", "%I", "%M", "%S", "%p", "%b", "%B")
        ),
    ),
    Dialect(
        "postgres",
        "PostgreSQL",
        "postgres",
        name_key=lambda name: name.encode()[:63].decode(errors="ignore"),
        exact_cell='CAST({} AS TEXT) COLLATE "C"',
        date_reader=DateReader(
            "CAST(TO_TIMESTAMP({}, {}) AS TIMESTAMP)",
            _directives("YYYY", "MM", "DD", "HH24", "HH12", "MI", "SS", "AM", "Mon", "FMMonth"),
            other_text='"{}"',
        ),
    ),
    MYSQL,
    Dialect(
        "tsql",
        "SQL Server",
        "tsql",
        # Even its binary collations ignore spaces at the end.
        exact_cell="CAST(CAST({} AS NVARCHAR(MAX)) AS VARBINARY(MAX))",
        exact_literal="CAST({} AS VARBINARY(MAX))",
        literal="N{}",
        from_hex="CAST(0x{} AS NVARCHAR(MAX))",
        encoding="utf-16-le",
        has_booleans=False,
    ),
    Dialect(
        "spark",
        "Spark SQL",
        "spark",
        exact_cell="CAST(CAST({} AS STRING) AS BINARY)",
        exact_literal="CAST({} AS BINARY)",
        from_hex="CAST(X'{}' AS STRING)",
    ),
    Dialect("bigquery", "BigQuery", "bigquery", exact_cell="COLLATE(CAST({} AS STRING), '')"),
    Dialect(
        "snowflake", "Snowflake", "snowflake", name_key=str, exact_cell="COLLATE(CAST({} AS VARCHAR), '')"
    ),
)
DIALECTS = {dialect.name: dialect for dialect in _ALL}


def dialect_named(name: str) -> Dialect:
    if name not in DIALECTS:
        choices = joined([f"{dialect.name} for {dialect.title}" for dialect in _ALL], "or")
        raise SettingsError(f"There is no SQL dialect {quoted(name)}. Choose {choices}.")
    return DIALECTS[name]
