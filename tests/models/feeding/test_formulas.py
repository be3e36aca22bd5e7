import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.models.people import assert_right, forest, people
from trepan_core import explain
from trepan_core.errors import SettingsError, TrepanError
from trepan_core.models.feeding.formulas import columns_in, computed

TABLE = pd.DataFrame(
    {
        "a": [1, 4, np.nan],
        "fare (£)": [0.0, 3.0, 7.5],
        "sex": ["m", "f", None],
        "on": ["2021-03-04", "2022-12-31", None],
    }
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a + 2 * `fare (£)` - 1", [0, 9, np.nan]),
        ("-a ** 2 // 3 % 4", [3, 2, np.nan]),
        ("log1p(`fare (£)`)", np.log1p([0, 3, 7.5])),
        ("a / `fare (£)`", [np.inf, 4 / 3, np.nan]),
        ("sex == 'm' or a > 3", [1, 1, 0]),
        ("not isna(sex) and sex != '`f`'", [1, 1, 0]),
        ("where(a > 2, a, 0)", [0, 4, 0]),
        ("fillna(a, 28)", [1, 4, 28]),
        ("clip(a, 2, 3) + max(a, 2, 0) + round(`fare (£)` / 4, 1)", [4, 7.8, np.nan]),
        ("year(on) * 100 + month(on)", [202103, 202212, np.nan]),
        ("days(on)", [18_690, 19_357, np.nan]),
    ],
)
def test_a_formula_gives_what_one_works_out_by_hand(text, expected):
    np.testing.assert_allclose(computed(text, TABLE).astype(float), expected)


@pytest.mark.parametrize(
    "text",
    [
        "a.sum()",
        "a[0]",
        "open('x')",
        "[a for a in a]",
        "lambda: a",
        "a +",
        "1 + 1",
        "log()",
        "log(a, a)",
        "sex * 9",
        "a" * 501,
    ],
)
def test_anything_else_is_refused_with_a_message(text):
    with pytest.raises(SettingsError, match="The formula"):
        computed(text, TABLE)


def test_a_huge_power_is_just_infinite():
    assert computed("a * 9 ** 9 ** 9 ** 9", TABLE)[0] == np.inf


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [*"a()+-*/,`'\" 1<", "sex", "on", "**", "log(", "year(", "where(", "==", "not ", "1e999"]
        ),
        max_size=9,
    )
)
def test_any_text_is_computed_or_refused(words):
    try:
        is_known = set(columns_in(text := "".join(words))) <= set(TABLE)
        assert not is_known or len(computed(text, TABLE)) == 3
    except TrepanError as error:
        assert str(error).endswith(".")


@pytest.mark.parametrize("with_names", [True, False])
def test_a_formula_follows_each_synthetic_row_and_the_tree_speaks_of_the_table(with_names):
    rows = people()[0][["age", "income"]]
    inputs = pd.DataFrame(
        {"age": rows.age, "log_income": np.log1p(rows.income), "both": rows.age + rows.income}
    )
    y = inputs.log_income > 4
    model = forest(inputs if with_names else inputs.to_numpy(), y)
    formulas = {"log_income": "log1p(income)", "both": "age + income"}
    order = {} if with_names else {"order": list(inputs)}
    result = assert_right(rows.assign(y=y), model, y, formulas=formulas, **order)
    assert set(result.tree.schema.names) == {"age", "income"}


def test_a_formula_that_names_no_column_of_the_table_says_so():
    with pytest.raises(SettingsError, match='names "agee"'):
        explain(people()[0], lambda rows: rows.age > 9, formulas={"x": "agee + 1"})
