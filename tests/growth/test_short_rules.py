"""A tree pays for all that it makes people read."""

from collections import Counter
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from trepan_core import explain, load_model, read_table

RNG = np.random.default_rng(0)
N = 4_000
COUNTRIES = [f"c{number:02}" for number in range(40)]
PEOPLE = pd.DataFrame(
    {
        "age": RNG.integers(21, 81, N),
        "income": RNG.integers(26, 86, N),
        "plan": RNG.choice(["basic", "plus"], N),
        "visits": RNG.integers(0, 100, N),
        "country": RNG.choice(COUNTRIES, N, p=(shares := 1 / np.arange(40, 0, -1)) / shares.sum()),
    }
)
READABLE = {"max_nodes": 15, "max_conditions": 3}


def points(rows):
    return (rows.age > 50) * 1 + (rows.income > 55) + (rows.plan == "plus")


@pytest.mark.parametrize("seed", range(3))
def test_the_main_rule_stands_above_its_exception(seed):
    def model(rows):
        return np.where((points(rows) >= 2) & (rows.visits > 1), "offer", "pass")

    result = explain(PEOPLE, model, random_state=seed, **READABLE)
    assert {condition.column for condition in result.tree.root.test.conditions} == {"age", "income", "plan"}
    assert (result.tree.n_nodes, result.fidelity) == (5, 1)


@pytest.mark.parametrize("seed", range(3))
def test_noise_that_no_test_can_follow_buys_no_nodes(seed):
    def model(rows):
        is_odd = (rows.age * 7_919 + rows.income * 104_729 + rows.visits * 1_299_709) % 101 < 4
        return np.where((points(rows) >= 2) ^ is_odd, "offer", "pass")

    assert explain(PEOPLE, model, random_state=seed, **READABLE).tree.n_nodes == 3


def test_a_smaller_tree_names_fewer_categories():
    leaning = dict(zip(COUNTRIES, RNG.normal(size=40), strict=True))

    def model(rows):
        return (rows.age - 50) / 10 + (rows.income - 55) / 10 + rows.country.map(leaning).astype(float) > 0

    short, long = (explain(PEOPLE, model, max_nodes=15, max_conditions=most).tree for most in (3, 15))
    assert short.n_items - short.n_conditions < long.n_items - long.n_conditions


def test_a_list_that_must_be_long_is_commonest_first_and_brief_with_a_footnote():
    chosen = COUNTRIES[-15::2]
    tree = explain(PEOPLE, lambda rows: rows.country.isin(chosen), **READABLE).tree
    [condition] = tree.root.test.conditions
    counts = PEOPLE.country.value_counts()[list(condition.categories)]
    assert sorted(counts.index) == chosen
    assert counts.iloc[:3].is_monotonic_decreasing
    assert tree.n_items == 8
    for text in tree.to_text(), tree.to_svg(), tree.to_dot():
        assert "5 others*" in text
        assert all(country in text for country in chosen)
    assert tree.to_text().startswith("country is c39, c37, c35 or 5 others*\n")


@pytest.mark.parametrize("demo", ["heart", "credit", "penguins", "diamonds"])
def test_no_test_of_a_readable_tree_is_padded(demo, demos):
    rows = read_table(demos / f"{demo}.csv")
    tree = explain(rows, load_model(demos / f"{demo}.onnx"), **READABLE).tree
    assert len(tree.tests) > 3
    for test in tree.tests:
        assert not any(first.is_stricter_than(second) for first, second in permutations(test.conditions, 2))
        for name, count in Counter(condition.column for condition in test.conditions).items():
            assert count == 1 or (tree.schema[name].kind == "number" and test.m in (1, test.n))


def test_a_choice_of_two_is_not_dressed_as_two_of_three():
    def model(rows):
        return ((rows.age > 65) * 1 + (rows.income > 70) + (rows.visits + rows.age > 23)) >= 2

    root = explain(PEOPLE, model, **READABLE).tree.root
    assert root.test.m in (1, root.test.n)
