"""The exports, run as a user would run them."""

import sqlite3
from contextlib import closing

import duckdb
import pyarrow as pa


def by_sqlite(tree, rows):
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in rows)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t ({names})")
        database.executemany(
            f"INSERT INTO t VALUES ({', '.join('?' * rows.shape[1])})", rows.to_numpy().tolist()
        )
        return [answer for (answer,) in database.execute(f"SELECT {tree.to_sql()} FROM t")]


def by_duckdb(tree, rows):
    duckdb.register("t", pa.Table.from_pandas(rows))
    return [answer for (answer,) in duckdb.execute(f"SELECT {tree.to_sql()} FROM t").fetchall()]


def predictor(tree):
    module = {}
    exec(tree.to_python(), module)
    return module["predict"]


def by_python(tree, rows):
    return list(map(predictor(tree), rows.to_dict("records")))


def by_pandas_in_sqlite(tree, rows):
    """With the column types, and the text for dates, that pandas chooses."""
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("t", database)
        return [answer for (answer,) in database.execute(f"SELECT {tree.to_sql()} FROM t")]
