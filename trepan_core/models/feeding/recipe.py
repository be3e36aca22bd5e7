"""The one way from a table to a model, as a plain value that can be read, saved and edited."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, NamedTuple, Self, TypeVar

import msgspec
import pandas as pd
from msgspec import Meta, Struct

from trepan_core.errors import ModelError, SettingsError
from trepan_core.files import write_file
from trepan_core.models.feeding.steps import AnyStep, Formula, OneHot, Scaling, Source, Transformer
from trepan_core.models.options import MODEL_OPTIONS
from trepan_core.phrases import listed, number_words, one_line, value_words
from trepan_core.tables.schema import Category

T = TypeVar("T")
_SUREST_FIRST: tuple[Source, ...] = ("read", "stated", "proved", "assumed", "guessed")


class Sourced(Struct, Generic[T], frozen=True, forbid_unknown_fields=True):
    value: T
    source: Source = "stated"


ClassNames = Sourced[tuple[tuple[Category, Category], ...]]


class Line(NamedTuple):
    """A row of the recipe's table."""

    subject: str
    words: str
    source: Source


class Recipe(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: Literal["trepan-recipe"] = "trepan-recipe"
    version: Literal[1] = 1
    steps: tuple[AnyStep, ...] = ()
    inputs: Sourced[tuple[str, ...]]
    """The columns that the model gets, in its order. Each is the table's, or was given by a step."""
    network: tuple[Sourced[tuple[str, str]], ...] = ()
    """The answer to each question that a network's weights leave open."""
    outputs: Sourced[str] | None = None
    class_names: ClassNames | None = None
    """What the model calls each class, and what the user does."""
    threshold: Sourced[Annotated[float, Meta(gt=0, lt=1)]] | None = None
    """The probability from which the second of two classes is the answer."""
    doubts: tuple[str, ...] = ()
    """Those that were accepted and belong to no step, such as categories that the model does not know."""

    @property
    def columns(self) -> list[str]:
        """Those of the table that it reads, in the order in which they reach the model."""
        origins = self.origins()
        needed = (origins.get(name, (name,)) for step in self.steps for name in step.takes)
        reaching = (origins.get(name, (name,)) for name in self.inputs.value)
        return list(dict.fromkeys(chain.from_iterable(dict.fromkeys([*reaching, *needed]))))

    def origins(self, through_formulas: bool = True) -> dict[str, tuple[str, ...]]:
        """For each column that a step makes, those that it comes from."""
        found: dict[str, tuple[str, ...]] = {}
        for step in self.steps:
            if step.takes != step.gives and (through_formulas or not isinstance(step, Formula)):
                taken = chain.from_iterable(found.get(name, (name,)) for name in step.takes)
                found |= dict.fromkeys(step.gives, tuple(dict.fromkeys(taken)))
        return found

    @property
    def is_confirmed(self) -> bool:
        return not self.guesses

    @property
    def guesses(self) -> list[str]:
        """Each as a clause."""
        steps = [step for step in self.steps if step.source == "guessed"]
        scaled = [step.column for step in steps if isinstance(step, Scaling)]
        return [
            *(_clause(_subjects(step), step) for step in steps if not isinstance(step, Scaling)),
            *([_clause(scaled, "scaled by figures from this table")] if scaled else []),
            *(f"{line.subject}: {line.words}" for line in self.general_lines() if line.source == "guessed"),
            *self.doubts,
        ]

    def histories(self) -> dict[str, list[AnyStep]]:
        """For each of the table's columns and each that is made, the steps that lead to it."""
        found: dict[str, list[AnyStep]] = {name: [] for name in self.columns}
        for step in self.steps:
            before = dict(found) if len(step.gives) > 1 else found
            for name in step.gives:
                sources = (name,) if isinstance(step, Transformer) and name in step.takes else step.takes
                earlier = {id(one): one for source in sources for one in before[source]}
                found[name] = [*earlier.values(), step]
        return found

    def lines(self) -> list[Line]:
        """One for each input, then one for each thing that concerns them all."""
        histories = self.histories()
        return [*(_line(name, histories[name]) for name in self.inputs.value), *self.general_lines()]

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.lines(), columns=["input", "steps", "source"])

    def __str__(self) -> str:
        lines = [Line(one_line(subject), *rest) for subject, *rest in self.lines()]  # type: ignore[arg-type]
        width = max(len(line.subject) for line in lines)
        return "\n".join(
            f"{line.subject:<{width}}  {line.source:<7}  {one_line(line.words)}" for line in lines
        )

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self)).decode() + "\n"

    def save(self, path: str | Path) -> None:
        """Give the file along with the model's own, and nothing is worked out again."""
        write_file(path, self.to_json().encode())

    @staticmethod
    def is_in(content: bytes) -> bool:
        return bool(re.match(rb'(?s)(\xef\xbb\xbf)?\s*\{.{0,200}"trepan-recipe"', content))

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            recipe = msgspec.json.decode(
                text if isinstance(text, str) else text.decode("utf-8-sig"), type=cls
            )
            recipe.histories()  # which reads the formulas
            MODEL_OPTIONS["outputs"].checked(recipe.outputs and recipe.outputs.value)
        except (msgspec.MsgspecError, SettingsError, RecursionError, UnicodeError) as error:
            raise ModelError(f"The recipe cannot be read: {error}. Correct it, or save it again.") from None
        return recipe

    def changed(self, **fields: Any) -> Self:
        return msgspec.structs.replace(self, **fields)

    def with_sources(self, changes: dict[Source, Source]) -> Self:
        def changed(part: T) -> T:
            if isinstance(part, tuple):
                return tuple(map(changed, part))  # type: ignore[return-value]
            source = changes.get(getattr(part, "source", None))  # type: ignore[arg-type]
            return msgspec.structs.replace(part, source=source) if source else part  # type: ignore[type-var]

        return type(self)(**{name: changed(getattr(self, name)) for name in self.__struct_fields__})

    def general_lines(self) -> Iterator[Line]:
        yield Line("the order", listed(self.inputs.value, 40), self.inputs.source)
        yield from (Line(*choice.value, choice.source) for choice in self.network)
        if self.outputs:
            yield Line("the outputs", self.outputs.value, self.outputs.source)
        if self.class_names:
            pairs = (f"{value_words(own)} is {listed([name])}" for own, name in self.class_names.value[:30])
            yield Line("the classes", ", ".join(pairs), self.class_names.source)
        if self.threshold:
            words = f"the second class from a probability of {number_words(self.threshold.value)} up"
            yield Line("the cut-off", words, self.threshold.source)


def least_sure(*sources: Source) -> Source:
    return max(sources, key=_SUREST_FIRST.index, default="read")


def _subjects(step: AnyStep) -> tuple[str, ...]:
    return step.takes if isinstance(step, Transformer) else (step.column,)


def _clause(names: Sequence[str], what: object) -> str:
    return f"{listed(names, 30)} {'are' if len(names) > 1 else 'is'} {what}"


def _line(name: str, steps: list[AnyStep]) -> Line:
    def words(step: AnyStep) -> str:
        if isinstance(step, OneHot) and name in step.gives:
            category = dict(step.indicators)[name]
            return (
                f"1 where {listed([step.column])} is {'missing' if category is None else listed([category])}"
            )
        is_own = name in step.gives or isinstance(step, Transformer)
        return str(step) if is_own else f"{listed(_subjects(step))} {step}"

    return Line(name, "; ".join(map(words, steps)) or "as it is", least_sure(*(one.source for one in steps)))
