"""Real databases, each with its default settings. The servers listen only on a socket in their own folder."""

import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd
import psycopg
import pymysql

from tests.programs import IS_ROOT, find_program, running

TYPES = {
    "double": "DOUBLE PRECISION",
    "single": "REAL",
    "whole": "BIGINT",
    "decimal": "DECIMAL(20, 6)",
    "truth": "BOOLEAN",
    "text": "TEXT",
    "day": "DATE",
    "time": "TIMESTAMP",
    "zoned": "TIMESTAMPTZ",
}
_KINDS = {"floating": "double", "integer": "whole", "boolean": "truth", "date": "day", "datetime64": "time"}


@dataclass
class Database:
    dialect: str
    cursor: Any
    types: dict[str, str]
    """Beside `TYPES`, "lax" is text in a collation that ignores case."""
    quote: str = '"'
    mark: str = "?"

    def load(self, rows, kinds=None):
        """As the table t, with the kind of column that each dtype suggests, unless `kinds` names another."""
        kinds = {name: _kind(rows[name]) for name in rows} | (kinds or {})
        columns = [f"{self._quoted(name)} {self.types[kinds[name]]}" for name in rows]
        cells = [[at, *map(self._cell, row)] for at, row in enumerate(rows.astype(object).to_numpy())]
        self.cursor.execute("DROP TABLE IF EXISTS t")
        self.cursor.execute(f"CREATE TABLE t (place INTEGER, {', '.join(columns)})")
        one_row = f"({', '.join([self.mark] * (1 + len(columns)))})"
        values = [cell for row in cells for cell in row]
        self.cursor.execute(f"INSERT INTO t VALUES {', '.join([one_row] * len(cells))}", values)
        return self

    def answers(self, tree, dialect=None):
        return self.select(tree.to_sql(dialect=dialect or self.dialect))

    def select(self, sql):
        self.cursor.execute(f"SELECT {sql} FROM t ORDER BY place")
        return [float(one) if isinstance(one, Decimal) else one for (one,) in self.cursor.fetchall()]

    def _quoted(self, name):
        return self.quote + name.replace(self.quote, 2 * self.quote) + self.quote

    def _cell(self, cell):
        if pd.isna(cell):
            return None
        if isinstance(cell, datetime) and cell.tzinfo and self.dialect == "mysql":
            return str(cell.tz_convert(_MYSQL_ZONE).tz_localize(None))
        return cell if isinstance(cell, str | int | float) else str(cell)


def _kind(cells):
    if getattr(cells.dtype, "tz", None):
        return "zoned"
    return "single" if cells.dtype == "float32" else _KINDS.get(pd.api.types.infer_dtype(cells), "text")


@contextmanager
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield Database("sqlite", connection.cursor(), TYPES | {"lax": "TEXT COLLATE NOCASE"})


@contextmanager
def duck():
    with duckdb.connect() as connection:
        yield Database("duckdb", connection, TYPES | {"lax": "TEXT COLLATE NOCASE.NOACCENT"})


@contextmanager
def postgres():
    initdb, server = find_program("initdb"), find_program("postgres")
    user = "nobody" if IS_ROOT else None  # it refuses to run as root
    # Not pytest's folder, which is closed to other users, and whose path can be too long for a socket.
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        create = [
            initdb,
            "--no-sync",
            "--username=test",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C",
            "data",
        ]
        subprocess.run(create, user=user, cwd=folder, check=True, capture_output=True)
        with (
            running(
                [server, "-D", "data", "-F", "-k", folder, "-c", "listen_addresses="],
                lambda: psycopg.connect(host=folder, user="test", dbname="postgres", autocommit=True),
                psycopg.OperationalError,
                Path(folder, "log"),
                stop=signal.SIGINT,
                user=user,
                cwd=folder,
            ) as connection,
            connection,
        ):
            connection.execute("CREATE EXTENSION citext")
            yield Database("postgres", psycopg.ClientCursor(connection), TYPES | {"lax": "CITEXT"}, mark="%s")


_MYSQL_ZONE = "-03:00"
"""No table's zone, so that a time which is compared without its zone comes out wrong."""


@contextmanager
def mariadb():
    server = find_program("mariadbd")
    with TemporaryDirectory() as folder:
        socket = f"{folder}/socket"
        command = [server, "--no-defaults", f"--datadir={folder}", f"--socket={socket}", "--skip-networking"]
        command += ["--skip-grant-tables", "--innodb-log-file-size=8M", *["--user=root"] * IS_ROOT]
        with (
            running(
                command,
                lambda: pymysql.connect(unix_socket=socket, user="test", autocommit=True),
                pymysql.OperationalError,
                Path(folder, "log"),
            ) as connection,
            connection,
        ):
            yield as_mysql(connection.cursor())


def as_mysql(cursor):
    cursor.execute("CREATE DATABASE trees CHARACTER SET utf8mb4")
    cursor.execute("USE trees")
    cursor.execute(f"SET time_zone = '{_MYSQL_ZONE}'")
    own = {"single": "FLOAT", "time": "DATETIME(6)", "zoned": "TIMESTAMP(6) NULL"}
    return Database("mysql", cursor, TYPES | own | {"lax": "TEXT CHARACTER SET latin1"}, "`", "%s")
