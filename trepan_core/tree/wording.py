"""The audience's words for columns, categories and answers. Code exports keep the table's own."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Protocol, Self

from trepan_core.errors import SettingsError
from trepan_core.models.feeding.spelling import match_values
from trepan_core.phrases import listed, quoted, value_words
from trepan_core.tables.schema import Category, Column, Schema
from trepan_core.targets import Classes, Numbers, Target
from trepan_core.tree.condition_text import is_flag

ANSWER = "(answer)"
"""Stands for a tree of numbers' answer among the columns."""
LONGEST = 200


class TreeLike(Protocol):
    @property
    def schema(self) -> Schema: ...

    @property
    def target(self) -> Target: ...


@dataclass(frozen=True)
class Wording:
    names: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    """Both by column. A number that the tree gives goes by the label's name, or by "(answer)"."""
    categories: Mapping[str, Mapping[Category, str]] = field(default_factory=dict)
    """By column, then by category, or by the 0 and 1 of a flag."""
    classes: Mapping[Category, str] = field(default_factory=dict)

    @classmethod
    def from_keywords(cls, words: Mapping[str, Any]) -> Self:
        kinds = [one.name for one in fields(cls)]
        if unknown := [kind for kind in words if kind not in kinds]:
            raise SettingsError(
                f"There are no words of the kind {listed(unknown)}. Choose among {listed(kinds)}."
            )
        return cls(**words)

    @classmethod
    def of(cls, tree: TreeLike) -> Self:
        schema, target = tree.schema, tree.target
        named: dict[str, Any] = {column.name: column for column in schema.columns}
        named |= {ANSWER: target} if isinstance(target, Numbers) else {}
        return cls(
            {name: one.display_name for name, one in named.items() if one.display_name},
            {name: one.unit for name, one in named.items() if one.unit},
            {one.name: dict(one.display_categories) for one in schema.columns if one.display_categories},
            dict(target.display_classes),
        )

    def __post_init__(self) -> None:
        inner = self.categories.values() if isinstance(self.categories, Mapping) else [self.categories]
        for words in (self.names, self.units, self.classes, *inner):
            if not isinstance(words, Mapping):
                raise SettingsError(
                    f"The words {quoted(words)} name nothing. Give a mapping from the table's to yours."
                )
            if unfit := [one for one in words.values() if not isinstance(one, str) or len(one) > LONGEST]:
                raise SettingsError(
                    f"{listed(unfit)} cannot be shown. Give text of at most {LONGEST} letters."
                )

    def applied(self, schema: Schema, target: Target) -> tuple[Schema, Target]:
        answers = _answer_names(target, schema)
        if unknown := [
            name
            for name in (*self.names, *self.units, *self.categories)
            if name not in (*schema.names, *answers)
        ]:
            raise SettingsError(
                f"The tree has no column {listed(unknown)}. Choose among "
                f"{listed([*schema.names, *answers], 30)}."
            )
        worded = Schema(tuple(map(self._column, schema.columns)))
        _require_distinct(
            column.title
            for column in worded.columns
            if column.display_name or column.name in self.names.values()
        )
        target = replace(
            target, display_classes=_paired(self.classes, classes_of(target), "The model has no class")
        )  # type: ignore[type-var]
        if isinstance(target, Numbers):
            name, unit = (
                next((_clean(words[one]) for one in answers if one in words), None)
                for words in (self.names, self.units)
            )
            target = replace(target, display_name=name, unit=unit)
        return worded, target

    def fitted_to(self, tree: TreeLike) -> "Wording":
        """Only the words that this tree has a use for."""
        schema, target = tree.schema, tree.target
        columns = (*schema.names, *_answer_names(target, schema))
        names, units = (
            {name: one[name] for name in one if name in columns} for one in (self.names, self.units)
        )
        # Another table may have a column of the name that one of these was given.
        names = {name: word for name, word in names.items() if word in names or word not in schema.positions}
        return Wording(
            names,
            units,
            {
                name: {one: word for one, word in words.items() if one in values_of(schema[name])}
                for name, words in self.categories.items()
                if name in schema.positions
            },
            {one: word for one, word in self.classes.items() if one in classes_of(target)},
        )

    def _column(self, column: Column) -> Column:
        name = column.name
        return replace(
            column,
            display_name=_clean(self.names.get(name)),
            unit=_clean(self.units.get(name)),
            display_categories=_paired(
                self.categories.get(name, {}),
                values_of(column),
                f"The tree knows, in {quoted(name)}, no category",
            ),
        )


def values_of(column: Column) -> tuple[Category, ...]:
    """Those that can have words."""
    return (0, 1) if is_flag(column) else column.categories


def classes_of(target: Target) -> tuple[Category, ...]:
    if isinstance(target, Numbers):
        return () if target.probability_of is None else (target.probability_of,)
    return target.names if isinstance(target, Classes) else ()


def _answer_names(target: Target, schema: Schema) -> list[str]:
    if not isinstance(target, Numbers):
        return []
    return [ANSWER, *[name for name in [target.name] if name and name not in schema.positions]]


def _clean(word: str | None) -> str | None:
    return (word or "").strip() or None


def _paired(
    words: Mapping[Category, str], known: tuple[Category, ...], lacking: str
) -> tuple[tuple[Category, str], ...]:
    """In JSON, the class 1 is the text "1"."""
    matches = match_values(list(words), known) if words else {}
    if unknown := [one for one in words if one not in matches]:
        raise SettingsError(f"{lacking} {listed(unknown)}. There are {listed(known, 30) or 'none'}.")
    pairs = {matches[one]: word.strip() for one, word in words.items() if word.strip()}
    _require_distinct(
        pairs.get(one) or value_words(one)
        for one in known
        if one in pairs or value_words(one) in pairs.values()
    )
    return tuple(pairs.items())


def _require_distinct(words: Iterable[str]) -> None:
    if twice := [word for word, count in Counter(words).items() if count > 1]:
        raise SettingsError(f"{listed(twice)} would stand for two things. Give each a word of its own.")
