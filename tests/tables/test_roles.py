import io

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from trepan_core import read_table
from trepan_core.errors import TableError
from trepan_core.tables.notes import table_notes
from trepan_core.tables.roles import Role, apply_roles, guess_roles

N = 600
SCATTERED = np.random.default_rng(0).choice(900_000, N, replace=False) + 50_000
DAYS = pd.date_range("2024-01-01", periods=6).repeat(N // 6)


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("price", SCATTERED, Role.NUMBER),
        ("price", np.sort(SCATTERED), Role.NUMBER),
        ("paid", SCATTERED, Role.NUMBER),
        ("ACID", SCATTERED, Role.NUMBER),
        ("year", range(1990, 2025), Role.NUMBER),
        ("store_id", [1, 2, 3] * 9, Role.NUMBER),
        ("dose", pd.array([1, None, 1], "Int64"), Role.NUMBER),
        ("dose", pd.array([1.5, None, 2.5], "double[pyarrow]"), Role.NUMBER),
        ("dose", ["1.5", None, "2,000.5"], Role.NUMBER),
        ("dose", [*map(str, range(50)), "oops"], Role.NUMBER),
        ("dose", pd.Series([*range(50), None], dtype=object), Role.NUMBER),
        ("customer_id", SCATTERED, Role.IGNORED),
        ("PassengerId", [892, 893, 894], Role.IGNORED),
        ("n", np.arange(N)[::-1], Role.IGNORED),
        ("ticket", [f"T-{number}" for number in SCATTERED], Role.IGNORED),
        ("review", [f"I would buy {row // 2} of these again" for row in range(N)], Role.IGNORED),
        ("day", DAYS, Role.DATE),
        ("day", DAYS.date, Role.DATE),
        *[("day", DAYS.strftime(form), Role.DATE) for form in ("%F %T", "%d %b %Y")],
        *[("day or month first", DAYS.strftime(form), Role.IGNORED) for form in ("%d.%m.%Y", "%m/%d/%y")],
        ("hour", ["10:30:00", "11:00:00"], Role.IGNORED),
        ("hour", DAYS.time, Role.IGNORED),
        ("nothing", [np.nan, np.nan], Role.IGNORED),
        ("town", [f"town {row // 2}" for row in range(N)], Role.CATEGORY),
        ("zip", [f"{row // 9:05}" for row in range(N)], Role.CATEGORY),
        ("grade", ["1", "2", "3"], Role.CATEGORY),
        ("grade", pd.Categorical(range(50)), Role.CATEGORY),
        ("month", ["Jan", "May"], Role.CATEGORY),
        ("flag", [True, False], Role.CATEGORY),
        ("flag", [True, None], Role.CATEGORY),
    ],
)
def test_a_role_is_guessed_from_the_name_and_the_values(name, cells, role):
    assert guess_roles(pd.DataFrame({name: cells})) == {name: role}


def test_a_column_that_the_user_kept_as_text_is_not_turned_back():
    rows = read_table(io.BytesIO(b"code,n\n250.1,1\n401.9,2\nV57,3\n"), text="code")
    assert guess_roles(rows)["code"] == Role.CATEGORY


def test_columns_with_the_same_name_get_a_role_each():
    rows = pd.DataFrame([["1.5", "b"]], columns=["a", "a"])
    assert guess_roles(rows) == {"a": Role.NUMBER, "a (2)": Role.CATEGORY}
    assert apply_roles(rows, guess_roles(rows)).iloc[0].tolist() == [1.5, "b"]


def test_only_text_that_is_marked_as_numbers_changes():
    rows = pd.DataFrame(
        {"a": ["1,5", "NA"], "term": ["36 months", "60 months"], "b": [1, 2], "c": ["1", "2"]}
    )
    rows.index = [7, 7]
    before = rows.copy()
    roles = {"a": Role.NUMBER, "term": Role.NUMBER, "b": Role.CATEGORY, "c": Role.IGNORED}
    assert_frame_equal(apply_roles(rows, roles), before.assign(a=[1.5, np.nan], term=[36, 60]))
    assert_frame_equal(rows, before)


def test_truth_values_marked_as_numbers_are_ones_and_zeros():
    converted = apply_roles(pd.DataFrame({"a": [True, np.nan, False]}), {"a": Role.NUMBER})
    np.testing.assert_array_equal(converted["a"], [1, np.nan, 0])


def test_a_word_in_a_column_marked_as_numbers_is_named():
    with pytest.raises(TableError, match=r'"5more" in row 3 of the column "doors".*as a category'):
        apply_roles(pd.DataFrame({"doors": ["2", "4", "5more"]}), {"doors": Role.NUMBER})


def test_a_role_for_an_absent_column_is_refused():
    with pytest.raises(TableError, match='no column "b"'):
        apply_roles(pd.DataFrame({"a": [1]}), {"b": Role.NUMBER})


def test_near_twins_and_words_that_may_mean_missing_are_pointed_out():
    twins, gap = table_notes(pd.DataFrame({"gene": ["Aa", "aa", "b"], "region": ["NA", "EU", None], "n": 1}))
    assert '"gene" has spellings that differ only by case or a detail: "Aa" and "aa".' in twins
    assert gap.startswith('In the column "region", "NA" counts as a category.')
