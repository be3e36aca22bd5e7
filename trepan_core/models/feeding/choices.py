"""What is open in drafting a recipe. A search tries other answers, and drafts again."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from trepan_core.models.feeding.steps import AnyStep, Cell, Source

Way = Mapping[Hashable, Any]
"""An answer for some choices, by key. Any other choice is made the usual way."""


class Numbering(NamedTuple):
    """For a choice of one number for each category: how to tell which category each row has."""

    steps: tuple[AnyStep, ...]
    column: str
    categories: Sequence[Cell]
    is_order: bool
    """Whether the numbers are places, so that no two can be the same."""


@dataclass(frozen=True)
class Choice:
    key: Hashable
    """A word for a choice about the whole table, or a word and a column."""
    value: Any
    habits: Sequence[Any]
    """The answers that people give, the commonest first."""
    option: str
    """The one that accepts a guess at it."""
    is_guess: bool
    """If not, the usual answer is taken until something speaks against it."""
    rarer: Sequence[Callable[[], Iterable[Any]]]
    """Other answers near this one, in groups."""
    numbering: Numbering | None

    @property
    def is_general(self) -> bool:
        return isinstance(self.key, str)

    @property
    def word(self) -> Hashable:
        return self.key[0] if isinstance(self.key, tuple) else self.key

    @property
    def column(self) -> str | None:
        return self.key[1] if isinstance(self.key, tuple) else None

    @property
    def concerns_cells(self) -> bool:
        """Whether it is about how some cells of a column are read or filled."""
        return not self.is_general and self.word in ("reading", "text gaps")

    @property
    def is_open(self) -> bool:
        return self.is_guess or self.value != self.habits[0]


@dataclass
class Chooser:
    way: Way
    sources: Mapping[Hashable, Source] | None
    """What has been found out about some choices. None in a search, so that recipes compare equal."""
    made: dict[Hashable, Choice] = field(default_factory=dict)

    def choose(
        self,
        key: Hashable,
        habits: Iterable[Any],
        option: str = "accept_guess",
        is_guess: bool = False,
        rarer: Callable[[Any], Sequence[Callable[[], Iterable[Any]]]] = lambda _: (),
        numbering: Numbering | None = None,
        fits: Callable[[Any], bool] = lambda _: True,
    ) -> Any:
        """`fits` passes over an answer that was given while other choices stood otherwise."""
        habits = list(dict.fromkeys(habits))
        value = self.way[key] if key in self.way and fits(self.way[key]) else habits[0]
        self.made[key] = Choice(key, value, habits, option, is_guess, rarer(value), numbering)
        return value

    def source(self, *keys: Hashable) -> Source:
        """That of a step which follows from these choices."""
        if self.sources is None:
            return "guessed" if any(key in self.made for key in keys) else "read"
        sources = {
            self.sources.get(key) or ("guessed" if self.made[key].is_open else "assumed")
            for key in keys
            if key in self.made
        }
        return "guessed" if "guessed" in sources else "assumed" if "assumed" in sources else "read"
