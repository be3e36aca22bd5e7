"""A recipe in the making: its steps so far, and what each column then holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from trepan_core.errors import ModelError
from trepan_core.models.feeding.batches import Follower
from trepan_core.models.feeding.choices import Chooser
from trepan_core.models.feeding.contents import Contents
from trepan_core.models.feeding.facts import Facts
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.models.feeding.steps import AnyStep, ColumnStep, Formula, OneHot, Transformer
from trepan_core.tables.schema import Category
from trepan_core.tables.subsets import sample_of

NUMBER, CODED, SPREAD = range(3)
_USUAL_DRIFT = 0.3
"""A mean of some of the rows is no further from that of all."""
_ROWS_TRANSFORMED = 2_000


class Block(NamedTuple):
    """Columns that stay together when the order changes."""

    names: tuple[str, ...]
    kind: int = NUMBER
    made_from: tuple[str, ...] = ()
    """The blocks that a transformer replaced with this one."""


class Unknown(NamedTuple):
    """Categories of the table's that the model does not know."""

    categories: list[Category]
    share: float


@dataclass(eq=False)
class Draft:
    facts: Facts
    chooser: Chooser
    steps: list[AnyStep] = field(default_factory=list)
    blocks: dict[str, Block] = field(default_factory=dict)
    """What a model without names could be given now."""
    is_in_order: bool = False
    """Whether a transformer has put the blocks in the order of training."""
    origins: dict[str, str] = field(default_factory=dict)
    """The table's column behind each that was made from just one."""
    encoded: set[str] = field(default_factory=set)
    taken_by_name: list[str] = field(default_factory=list)
    goes_by_position: bool = False
    lacking: list[str] = field(default_factory=list)
    """The names that the model has and the table has not."""
    known: dict[str, Sequence[Any]] = field(default_factory=dict)
    unknown: dict[str, Unknown] = field(default_factory=dict)
    unseen_gaps: set[str] = field(default_factory=set)
    """Number columns whose gaps reach a model that never saw any."""
    is_read: set[str] = field(default_factory=set)
    estimates: list[tuple[str, str]] = field(default_factory=list)
    """Figures taken from this table, not from training."""
    recipe: Recipe | None = None
    error: ModelError | None = None
    _made: dict[str, Contents | None] = field(default_factory=dict)
    _transformed_gaps: set[str] = field(default_factory=set)

    def __getitem__(self, name: str) -> Contents:
        if name not in self._made:
            return self.facts.contents[name]
        if (contents := self._made[name]) is None:
            self._compute()
            return self[name]
        return contents

    @property
    def names(self) -> list[str]:
        """Every column that a model could ask for by name."""
        predictions = self.facts.options.predictions
        return [name for name in {**self.facts.contents, **self._made} if name != predictions]

    def is_transformed(self, name: str) -> bool:
        """Then it holds numbers, and what they are is worked out only on request."""
        return name in self._made and self._made[name] is None

    def has_gaps(self, name: str) -> bool:
        return name in self._transformed_gaps if self.is_transformed(name) else self[name].has_gaps

    def origin(self, name: str) -> str:
        return self.origins.get(name, name)

    def add(self, step: ColumnStep) -> None:
        self.steps.append(step)  # type: ignore[arg-type]
        if isinstance(step, Formula):
            key = (step, *(self[name] for name in step.takes))
            if key not in self.facts.kept:
                [cells] = Follower(self.facts.table, self.facts.predictor).columns(self.steps, step.gives)
                self.facts.kept[key] = Contents(cells)
            self._made[step.column] = self.facts.kept[key]
            self.blocks.setdefault(step.column, Block(step.gives))
            self.origins |= {step.column: self.origin(step.takes[0])} if step.is_renaming else {}
            return
        self._made.update(zip(step.gives, self[step.column].after(step), strict=True))
        if isinstance(step, OneHot):
            self.origins |= dict.fromkeys(step.gives, self.origin(step.column))
            self.blocks[step.column] = Block(step.gives, SPREAD)
            self.encoded.update(step.gives)

    def add_transformer(self, step: Transformer, is_imputer: bool) -> None:
        kept = set(step.takes).intersection(step.gives)
        gaps = set() if is_imputer else set(filter(self.has_gaps, kept))
        text = [name for name in kept if is_imputer and not self.is_transformed(name) and self[name].is_text]
        self._made |= dict.fromkeys(step.gives) | {name: self[name].filled for name in text}
        self._transformed_gaps = self._transformed_gaps - kept | gaps
        self.steps.append(step)

    def estimate(self, key: tuple[str, str], most: float = _USUAL_DRIFT) -> float:
        """By how many deviations this way moves a figure."""
        self.estimates.append(key)
        return min(max(self.chooser.way.get(key, 0.0), -most), most)

    def unused_name(self, name: str) -> str:
        while name in self._made or name in self.facts.contents:
            name += "'"
        return name

    def _compute(self) -> None:
        names = [name for name, contents in self._made.items() if contents is None]
        if (key := (*self.steps, *names)) not in self.facts.kept:
            rows = sample_of(self.facts.table, _ROWS_TRANSFORMED)
            made = Follower(rows, self.facts.predictor).columns(self.steps, names)
            self.facts.kept[key] = [Contents(cells) for cells in made]
        self._made.update(zip(names, self.facts.kept[key], strict=True))
