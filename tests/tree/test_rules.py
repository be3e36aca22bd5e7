import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from tests.export.trees import HEART, PATIENT, PATIENTS, SIGNS, node, random_trees, rows_for, single
from trepan_core.errors import TableError
from trepan_core.tree import Op, Tree


def reader_agrees(words, row):
    """Whether a row meets one printed condition, judged from the words alone."""
    name = next(name for name in row if name in words)
    value, words = row[name], words.removesuffix(" (counts extra)")
    if value is None:
        return words.endswith("missing") or "is missing, or" in words
    words = re.sub(r" or missing$| is missing, or", "", words).replace(" neither ", " not ")
    if "≤" in words or ">" in words:
        return eval(words.replace("≤", "<="), {name: value})
    if words.endswith(("is missing", "is known", "has no possible value")):
        return words.endswith("is known")
    named = re.split(", | n?or ", re.sub(f"{name} is (not )?", "", words))
    return (str(value).removesuffix(".0") in named) != (" is not " in words)


def reader_passes(heading, lines, row):
    needed = {"": 1, "Any of": 1, "All of": len(lines)}.get(heading) or int(heading.split()[2])
    return sum(reader_agrees(line, row) for line in lines) >= needed


def reader_follows(text, row):
    """The class at the end of a row's way through the indented text."""
    first, *rest = text.splitlines()
    if first.startswith("→"):
        return first.split()[1]
    bullets = [line[4:] for line in rest if line.startswith("│ • ")]
    passed = reader_passes(first, bullets, row) if bullets else reader_agrees(first, row)
    no = next(index for index, line in enumerate(rest) if line.startswith("└─ no: "))
    top, *below = rest[len(bullets) : no] if passed else rest[no:]
    return reader_follows("\n".join([top.split(": ", 1)[1], *(line[3:] for line in below)]), row)


@settings(deadline=None, max_examples=60)
@given(random_trees(PATIENTS))
def test_each_row_meets_the_printed_rule_of_its_own_leaf_and_no_other(tree):
    rows = rows_for(tree, 40, like_the_table=True)
    rules = {leaf.path: tree.rule(leaf).clauses() for leaf in tree.leaves}
    for row, position in zip(rows.to_dict("records"), tree.apply(rows), strict=True):
        met = [
            path for path, clauses in rules.items() if all(reader_passes(*clause, row) for clause in clauses)
        ]
        assert met == [tree.nodes[position].path] == [tree.trace(row).leaf.path]


@settings(deadline=None, max_examples=40)
@given(random_trees(PATIENTS))
def test_the_indented_text_gives_the_trees_predictions(tree):
    rows, text = rows_for(tree, 30, like_the_table=True), tree.to_text()
    assert [reader_follows(text, row) for row in rows.to_dict("records")] == list(tree.predict(rows))


def test_conditions_on_one_column_become_a_range():
    assert str(HEART.rule(HEART["yy"])) == "54 < age ≤ 70"
    assert str(HEART.rule(HEART["yn"])) == "age > 70"
    assert str(HEART.rule(HEART.root)) == "every row"


def test_a_failed_test_is_stated_by_what_holds():
    assert str(HEART.rule(HEART["yyn"])) == (
        "54 < age ≤ 70 and at least 2 of these 3 (cholesterol ≤ 240.5; smoker is 0; sex is female)"
    )


def test_a_later_condition_settles_its_part_of_an_earlier_test():
    nodes = node("", 0, 1, SIGNS), node("y", 1, 0.5, single("smoker", Op.ABOVE, 0.5))
    tree = Tree((*nodes, node("yy", 1, 0.3), node("yn", 0, 0.2), node("n", 0, 0.5)), PATIENTS, HEART.target)
    assert (
        str(tree.rule(tree["yy"])) == "smoker is 1 and any of (cholesterol > 240.5 or missing; sex is male)"
    )
    assert str(tree.rule(tree["yn"])) == "smoker is 0 and (cholesterol > 240.5 or missing) and sex is male"


@pytest.mark.parametrize(
    "row",
    [
        PATIENT,
        pd.Series(PATIENT),
        pd.DataFrame([PATIENT]),
        [*PATIENT.values()],
        np.array([*PATIENT.values()], object),
    ],
)
def test_reasons_give_the_rows_own_values_and_only_those_that_counted(row):
    assert HEART.reasons(row) == (
        'The tree answers "sick" because age is 63 (above 54, at most 70), smoker is 1 and sex is male.'
    )


def test_reasons_are_true_of_missing_values_and_unseen_categories():
    row = PATIENT | {"cholesterol": None, "smoker": 0, "sex": "other"}
    assert HEART.reasons(row).endswith("cholesterol is missing and sex is other (not female).")


def test_a_tree_of_one_leaf_has_one_reason():
    assert (
        replace(HEART, nodes=(node("", 1, 1),)).reasons(PATIENT) == 'The tree answers "sick" for every row.'
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([PATIENT, PATIENT], "one row, but 2"),
        ({"age": 1}, "lack"),
        (PATIENT | {"age": "old"}, "must hold numbers"),
    ],
)
def test_reasons_refuse_what_is_not_one_whole_row(row, message):
    with pytest.raises(TableError, match=message):
        HEART.reasons(row)
