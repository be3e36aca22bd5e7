import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.export.trees import PATIENTS, SIGNS
from trepan_core.phrases import number_words, one_line, percent
from trepan_core.tables.schema import Column, Schema
from trepan_core.tree import Condition, Op, Test
from trepan_core.tree.condition_text import condition_lines, condition_words, heading, inline_words


@pytest.mark.parametrize(
    ("condition", "words", "negated"),
    [
        (Condition("age", Op.AT_MOST, 54.0), "age ≤ 54", "age > 54"),
        (Condition("cholesterol", Op.ABOVE, 240.5), "cholesterol > 240.5", "cholesterol ≤ 240.5 or missing"),
        (Condition("cholesterol", Op.MISSING), "cholesterol is missing", "cholesterol is known"),
        (Condition("smoker", Op.AT_MOST, 0.0), "smoker is 0", "smoker is 1"),
        (Condition("sex", Op.ONE_OF, categories=("male",)), "sex is male", "sex is female"),
        (
            Condition("pain", Op.ONE_OF, categories=("dull",)),
            "pain is dull",
            "pain is missing, or is not dull",
        ),
        (
            Condition("pain", Op.ONE_OF, categories=("dull", "sharp"), if_missing=True),
            "pain is dull or sharp or missing",
            "pain is neither dull nor sharp",
        ),
    ],
)
def test_a_condition_and_its_negation_read_naturally(condition, words, negated):
    assert condition_words(condition, PATIENTS) == words
    assert condition_words(condition.negated(), PATIENTS) == negated


@pytest.mark.parametrize("category", ["missing", "salt and pepper", "a, b", "not sure", "", " padded"])
def test_a_category_that_could_pass_for_grammar_is_quoted(category):
    schema = Schema((Column("x", "category", categories=(category, "b", "c")),))
    assert condition_words(Condition("x", Op.ONE_OF, categories=(category,)), schema) == f'x is "{category}"'


@pytest.mark.parametrize(("m", "words"), [(1, "Any of"), (2, "At least 2 of these 3"), (3, "All of")])
def test_a_heading_says_how_many_conditions_must_hold(m, words):
    assert heading(Test(m, SIGNS.conditions)) == words


def test_the_stricter_of_two_bounds_on_a_count_says_that_it_counts_extra():
    schema = Schema((Column("children", "number", high=9, decimals=0),))
    test = Test(2, tuple(Condition("children", Op.AT_MOST, most) for most in (0.0, 3.0)))
    assert condition_lines(test, schema) == ["children is 0 (counts extra)", "children ≤ 3"]
    assert condition_lines(test.negated(), schema) == ["children > 0", "children > 3 (counts extra)"]


def test_a_test_fits_inside_a_sentence():
    assert inline_words(Test(1, SIGNS.conditions[1:]), PATIENTS) == "any of (smoker is 1; sex is male)"
    assert inline_words(Test(1, SIGNS.conditions[2:]), PATIENTS) == "sex is male"


@pytest.mark.parametrize(
    ("number", "words"),
    [
        (14.8, "14.8"),
        (1990.0, "1990"),
        (125000.5, "125,000.5"),
        (0.00002, "0.00002"),
        (-0.0, "0"),
        (3e20, "3e+20"),
    ],
)
def test_numbers_are_written_as_people_write_them(number, words):
    assert number_words(number) == words


@given(st.floats(allow_nan=False))
def test_the_number_printed_is_the_number_tested(number):
    assert float(number_words(number).replace(",", "")) == number


def test_nearly_all_and_nearly_none_are_not_rounded_to_all_and_none():
    assert [*map(percent, (0, 0.004, 0.005, 0.38, 0.996, 1))] == ["0%", "<1%", "<1%", "38%", ">99%", "100%"]


def test_a_name_stays_on_one_line_and_cannot_reverse_its_neighbours():
    assert one_line("a\r\nb\x00c\u202ed") == "a b\ufffdc\ufffdd"
