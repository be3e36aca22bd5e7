"""A node's rule, and one row's reasons, in plain words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from trepan_core.phrases import joined
from trepan_core.tables.schema import Schema, as_category, one_row
from trepan_core.tree.condition_text import (
    category_words,
    condition_lines,
    footnotes,
    heading,
    inline_words,
    is_flag,
    number_in,
    plain_words,
    shortened,
)
from trepan_core.tree.conditions import Condition, Subject, Test
from trepan_core.tree.nodes import Node
from trepan_core.tree.spans import Span

NO_EARLIER_RULE = "no earlier rule applies"
_CHOICE = re.compile(r" or (?!before \d)")


@dataclass(frozen=True)
class Rule:
    """What a row must meet to reach a node: all the spans, one a column, and all the tests."""

    spans: tuple[Span, ...]
    tests: tuple[Test, ...]
    schema: Schema
    n_earlier: int = 0
    """In a list, the rules above it, none of which the row may meet."""

    @classmethod
    def of(cls, tests: list[Test], schema: Schema) -> Self:
        """The tests on the way to a node, with nothing said twice."""
        spans: dict[Subject, Span] = {}
        # A span can settle part of an m-of-n test, whose remaining conditions may then all be required.
        while required := [condition for test in tests if test.m == test.n for condition in test.conditions]:
            for condition in required:
                spans[condition.subject] = spans.get(condition.subject, Span(condition.subject)).meeting(
                    condition
                )
            unsettled = (_unsettled(test, spans) for test in tests if test.m < test.n)
            tests = [test for test in unsettled if test.m > 0]
        return cls(tuple(spans.values()), tuple(tests), schema)

    def clauses(self) -> list[tuple[str, list[str]]]:
        """Each part as a heading and its lines, in brief. A span has one line and an empty heading."""
        spans = [("", [span.words(self.schema, brief=True)]) for span in self.spans]
        return spans + [
            (heading(test), condition_lines(test, self.schema, brief=True)) for test in self.tests
        ]

    def footnotes(self) -> list[str]:
        """The long lists in full."""
        conditions = [span.condition for span in self.spans] + [
            one for test in self.tests for one in test.conditions
        ]
        return footnotes(conditions, self.schema)

    def parts(self, brief: bool = False) -> list[str]:
        """To be joined by "and"."""
        spans = [span.words(self.schema, brief) for span in self.spans]
        tests = [inline_words(test, self.schema, brief) for test in self.tests]
        if len(spans + tests) > 1:
            spans = [bracketed(words) for words in spans]
        return spans + tests

    def __str__(self) -> str:
        return " and ".join(self.parts()) or (NO_EARLIER_RULE if self.n_earlier else "every row")

    @property
    def on_its_own(self) -> str:
        """For a place where the rest of a list is not in sight."""
        return f"{self}, and {NO_EARLIER_RULE}" if self.n_earlier and self.spans else str(self)


def bracketed(words: str) -> str:
    """Beside an "and", a choice would be ambiguous."""
    return f"({words})" if _CHOICE.search(words) else words


def _unsettled(test: Test, spans: dict[Subject, Span]) -> Test:
    """The test without the conditions that the spans already decide."""
    m, rest = test.m, []
    for condition in test.conditions:
        span = spans.get(condition.subject)
        if span and span.rules_out(condition.negated()):
            m -= 1
        elif not (span and span.rules_out(condition)):
            rest.append(condition)
    # No row can pass: the whole test shows why better than its remains would.
    return test if m > len(rest) else Test(m, tuple(rest))


@dataclass(frozen=True)
class Trace:
    """One row's way through a tree."""

    cells: dict[str, Any]
    met: dict[str, tuple[bool, ...]]
    """For each test on the way, by its node's path, whether the row meets each condition."""
    leaf: Node


def cells_of(row: Any, schema: Schema, names: list[str]) -> dict[str, Any]:
    frame = schema.select(one_row(row), names)
    return {name: schema[name].plain(frame[name])[0] for name in names}


def reasons(answer: str, tests: list[Test], cells: dict[str, Any], schema: Schema, n_earlier: int = 0) -> str:
    """Such as 'The tree answers "sick" because age is 63 (above 54) and sex is male.'"""
    facts = facts_about((one for test in tests for one in test.conditions), cells, schema)
    facts += [NO_EARLIER_RULE] * bool(n_earlier)
    why = f"because {joined(facts, 'and')}" if facts else "for every row"
    return f"The tree answers {answer} {why}."


def facts_about(conditions: Iterable[Condition], cells: dict[str, Any], schema: Schema) -> list[str]:
    """One for each column on which the row meets some of the conditions."""
    spans: dict[Subject, Span] = {}
    for condition in (one for one in conditions if one.holds(one.subject.cell_in(cells))):
        spans[condition.subject] = spans.get(condition.subject, Span(condition.subject)).meeting(condition)
    return [
        _pair_fact(span, cells, schema) if pair else _fact(span, cells[name], schema)
        for (name, pair), span in spans.items()
    ]


def _pair_fact(span: Span, cells: dict[str, Any], schema: Schema) -> str:
    """Such as "Amount is 900 with Price 1000 (Amount > 0.8 × Price)"."""
    subject, shown = span.subject, dict(cells)
    if absent := [schema[name].title for name in subject.columns if cells[name] is None]:
        return f"{absent[0]} is missing"
    for name in subject.columns:
        shorter = (shown | {name: short} for short in shortened(cells[name]))
        shown = next((row for row in shorter if span.above < subject.cell_in(row) <= span.at_most), shown)
    own, other = (schema[name] for name in subject.columns)
    rule = replace(span, may_be_missing=False).words(schema)
    first, second = (number_in(shown[one.name], one) for one in (own, other))
    return f"{own.title} is {first} with {other.title} {second} ({rule})"


def _fact(span: Span, cell: Any, schema: Schema) -> str:
    """The row's own value, and what about it mattered."""
    column = span.subject.in_schema(schema)
    name = column.title
    if pd.isna(cell):
        return f"{name} is missing"
    if column.kind != "category":
        value = plain_words(cell, column, lambda short: span.above < short <= span.at_most)
        is_least = span.at_most == column.low == cell
        is_plain, remark = is_least or (is_flag(column) and cell in (0, 1)), ", ".join(span.bounds(column))
    else:
        category = as_category(cell)
        value = category_words(category, column)
        is_plain = bool(span.only) or (len(column.categories) == 2 and category in column.categories)
        others = [category_words(one, column) for one in span.without]
        remark = f"not {joined(others, 'or')}" if others else ""
    return f"{name} is {value}" + ("" if is_plain else f" ({remark or 'not missing'})")
