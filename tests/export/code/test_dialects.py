"""What can be checked without a server, and so also for the databases that the tests cannot start."""

from dataclasses import replace

import pytest
import sqlglot
from sqlglot import exp

from tests.export.trees import AWKWARD, AWKWARD_SCHEMA, HEART, named_after, random_tree
from trepan_core.errors import SettingsError
from trepan_core.export.code.dialects import DIALECTS
from trepan_core.export.code.sql_names import new_names
from trepan_core.tables.schema import Column, Schema
from trepan_core.targets import Classes


@pytest.mark.parametrize("name", DIALECTS)
def test_awkward_text_leaves_one_expression_over_the_tested_columns(name):
    tree = random_tree(61, 0, AWKWARD_SCHEMA, AWKWARD)
    [parsed] = sqlglot.parse(tree.to_sql(dialect=name), DIALECTS[name].sqlglot_name)
    assert isinstance(parsed, exp.Case)
    assert {column.name for column in parsed.find_all(exp.Column)} == set(tree.tested_columns)


def test_sql_server_gets_bytes_to_compare_and_no_booleans():
    tree = replace(named_after("é"), target=Classes((False, True)))
    assert tree.to_sql(dialect="tsql").splitlines() == [
        "CASE",
        "  WHEN CAST(CAST([é] AS NVARCHAR(MAX)) AS VARBINARY(MAX)) IN (CAST(N'é' AS VARBINARY(MAX))) THEN 0",
        "  ELSE 1",
        "END",
    ]


@pytest.mark.parametrize(
    ("dialect", "names", "expected"),
    [
        ("duckdb", ["a", "A", "a_1", "é", "É"], {"A": "A_2"}),
        ("mysql", ["é", "É"], {"É": "É_1"}),
        ("standard", ["1 ab", "1 Ab", "1 AB"], {"1 Ab": "_1_ab_1", "1 AB": "_1_ab_2"}),
        ("postgres", ["a", "A", "x" * 63 + "a", "x" * 63 + "b"], {"x" * 63 + "b": "x" * 58 + "_1"}),
    ],
)
def test_only_names_that_the_database_would_confuse_are_changed(dialect, names, expected):
    assert new_names(Schema(tuple(Column(name, "number") for name in names)), DIALECTS[dialect]) == expected


@pytest.mark.parametrize("tree", [HEART, named_after("sex")])
def test_standard_sql_always_names_a_type_that_spark_and_bigquery_lack(tree):
    assert "AS DOUBLE PRECISION)" in tree.to_sql()


def test_an_unknown_dialect_gets_the_list():
    with pytest.raises(SettingsError, match=r'no SQL dialect "mariadb".*mysql for MySQL or MariaDB'):
        HEART.to_sql(dialect="mariadb")
