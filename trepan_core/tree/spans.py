"""The values of one column that several conditions leave open."""

from dataclasses import dataclass, replace
from math import inf, isfinite
from typing import Self

from trepan_core.tables.schema import Category, Column, Schema
from trepan_core.tree.condition_text import bound_words, condition_words, number_in, or_missing
from trepan_core.tree.conditions import Condition, Op, Subject


@dataclass(frozen=True)
class Span:
    subject: Subject
    above: float = -inf
    at_most: float = inf
    only: tuple[Category, ...] | None = None
    without: tuple[Category, ...] = ()
    may_be_missing: bool = True

    def meeting(self, condition: Condition) -> Self:
        span = replace(self, may_be_missing=self.may_be_missing and condition.if_missing)
        match condition.op:
            case Op.AT_MOST:
                return replace(span, at_most=min(self.at_most, condition.threshold))
            case Op.ABOVE:
                return replace(span, above=max(self.above, condition.threshold))
            case Op.ONE_OF:
                return replace(span, only=tuple(filter(self._admits, condition.categories)))
            case Op.NOT_ONE_OF:
                span = replace(span, without=tuple(dict.fromkeys(self.without + condition.categories)))
                return replace(span, only=self.only and tuple(filter(span._admits, self.only)))
            case Op.MISSING:
                return replace(span, only=())
        return span

    def _admits(self, category: Category) -> bool:
        return category not in self.without and (self.only is None or category in self.only)

    @property
    def may_be_known(self) -> bool:
        return self.only != () and self.above < self.at_most

    def rules_out(self, condition: Condition) -> bool:
        rest = self.meeting(condition)
        return not (rest.may_be_known or rest.may_be_missing)

    def bounds(self, column: Column) -> list[str]:
        sides = (Op.ABOVE, self.above), (Op.AT_MOST, self.at_most)
        return [bound_words(op, bound, column) for op, bound in sides if isfinite(bound)]

    def words(self, schema: Schema, brief: bool = False) -> str:
        column = self.subject.in_schema(schema)
        name = column.title
        if not (self.may_be_known or self.may_be_missing):
            return f"{name} has no possible value"
        if not self.may_be_known:
            return condition_words(Condition(self.subject.column, Op.MISSING, pair=self.subject.pair), schema)
        if -inf < self.above and self.at_most < inf:
            between = (
                f"{name} is {' and '.join(self.bounds(column))}"
                if column.dates
                else f"{number_in(self.above, column)} < {name} ≤ {number_in(self.at_most, column)}"
            )
            return between + or_missing(self.may_be_missing, column)
        return condition_words(self.condition, schema, brief)

    @property
    def condition(self) -> Condition:
        """Of two bounds, only the lower."""
        return replace(self._as_condition(), if_missing=self.may_be_missing, pair=self.subject.pair)

    def _as_condition(self) -> Condition:
        column = self.subject.column
        if self.only:
            return Condition(column, Op.ONE_OF, categories=self.only)
        if self.without:
            return Condition(column, Op.NOT_ONE_OF, categories=self.without)
        if self.above > -inf:
            return Condition(column, Op.ABOVE, self.above)
        if self.at_most < inf:
            return Condition(column, Op.AT_MOST, self.at_most)
        return Condition(column, Op.KNOWN)
