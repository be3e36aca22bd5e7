"""Trying many ways of feeding a model on the same rows, in as few calls as can be."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from trepan_core.errors import FixableError, ModelError
from trepan_core.models.answers import Answers
from trepan_core.models.feeding.batches import Follower, batch_for, outputs_of
from trepan_core.models.feeding.choices import Choice, Way
from trepan_core.models.feeding.draft import Draft
from trepan_core.models.feeding.drafting import drafted
from trepan_core.models.feeding.facts import Facts
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.models.oracle import Oracle
from trepan_core.models.outputs import Decoder, checked
from trepan_core.models.pace import MOST_CELLS
from trepan_core.models.predictor import Output
from trepan_core.models.worker.process import WorkerError


@dataclass(frozen=True, eq=False)
class Trial:
    draft: Draft
    result: Output | ModelError

    @property
    def way(self) -> Way:
        return self.draft.chooser.way

    @property
    def choices(self) -> dict[Hashable, Choice]:
        return self.draft.chooser.made

    @property
    def recipe(self) -> Recipe:
        assert self.draft.recipe
        return self.draft.recipe

    @property
    def works(self) -> bool:
        return isinstance(self.result, Output)

    def is_usual(self, key: Hashable) -> bool:
        choice = self.choices.get(key)
        return choice is None or choice.value == choice.habits[0]

    @property
    def output(self) -> Output:
        if isinstance(self.result, ModelError):
            raise self.result
        return self.result

    @cached_property
    def answers(self) -> Answers | None:
        """None if the model fails this way, or returns something that needs a question."""
        try:
            return self.decoded(self.recipe)[1] if self.works else None
        except ModelError:
            return None

    def decoded(self, recipe: Recipe) -> tuple[Decoder, Answers]:
        facts = self.draft.facts
        return Decoder.of(self.output, facts.signature, facts.options, recipe).decode(self.output)


@dataclass
class Budget:
    """A search counts what it uses, and not the time, so that it ends alike on every machine."""

    drafts: int
    rows: int

    def __bool__(self) -> bool:
        return self.drafts > 0 and self.rows > 0


class Trials:
    def __init__(self, oracle: Oracle, facts: Facts, positions: np.ndarray, budget: Budget) -> None:
        self.oracle, self.facts, self.positions, self.budget = oracle, facts, positions, budget
        self.rows = facts.table.iloc[positions]
        self._results: dict[Hashable, Output | ModelError] = {}

    def on(self, some: np.ndarray, budget: Budget | None = None) -> Self:
        """`some` are places among these rows."""
        return type(self)(
            self.oracle, self.facts, self.positions[some], self.budget if budget is None else budget
        )

    def one(self, way: Way) -> Trial:
        return self.many([way])[0]

    def many(self, ways: Iterable[Way]) -> list[Trial]:
        drafts = [drafted(self.facts, way) for way in ways]
        self.budget.drafts -= len(drafts)
        results = iter(self.results([draft.recipe for draft in drafts if draft.recipe]))
        return [Trial(draft, draft.error or next(results)) for draft in drafts]

    def results(self, recipes: Sequence[Recipe]) -> list[Output | ModelError]:
        keys = [(recipe.steps, recipe.inputs.value, recipe.network) for recipe in recipes]
        new = [
            (key, recipe)
            for key, recipe in dict(zip(keys, recipes, strict=True)).items()
            if key not in self._results
        ]
        size = max(1, MOST_CELLS // len(self.rows) // max((len(key[1]) for key in keys), default=1))
        for start in range(0, len(new), size):
            self._run(dict(new[start : start + size]))
        return [self._results[key] for key in keys]

    def _run(self, recipes: dict[Hashable, Recipe]) -> None:
        follower, alike = Follower(self.rows, self.facts.predictor), defaultdict(list)
        for key, recipe in recipes.items():
            try:
                columns = follower.columns(recipe.steps, recipe.inputs.value)
            except WorkerError:
                raise
            except ModelError as error:
                self._results[key] = error
                continue
            # A function sees the names, and one batch can have only one type for each input.
            names = recipe.inputs.value if self.facts.signature.is_function else None
            alike[recipe.network, names, *map(_type_of, columns)].append((key, recipe, columns))
        for group in alike.values():
            self._ask(group)

    def _ask(self, group: list[tuple[Hashable, Recipe, list[pd.Series]]]) -> None:
        recipe, facts, n_rows = group[0][1], self.facts, len(self.rows)
        columns = [_joined(parts) for parts in zip(*(columns for *_, columns in group), strict=True)]

        def batch_at(rows: slice) -> Any:
            self.oracle.count(rows.stop - rows.start)
            self.budget.rows -= rows.stop - rows.start
            return batch_for(recipe, [cells.iloc[rows] for cells in columns], facts.signature)

        try:
            output = outputs_of(
                facts.predictor, self.oracle.model.pace, recipe, n_rows * len(group), batch_at
            )
        except WorkerError:
            raise
        except ModelError as error:
            if len(group) == 1 or isinstance(error, FixableError):
                self._results |= {key: error for key, *_ in group}
            else:
                self._ask(group[: len(group) // 2])
                self._ask(group[len(group) // 2 :])
            return
        for index, (key, *_) in enumerate(group):
            own = slice(index * n_rows, (index + 1) * n_rows)
            try:
                self._results[key] = Output(*(checked(part[own]) for part in output if part is not None))
            except ModelError as error:
                self._results[key] = error


def _type_of(cells: pd.Series) -> Hashable:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return tuple(cells.dtype.categories)
    return "number" if cells.dtype.kind in "if" else cells.dtype


def _joined(parts: Sequence[pd.Series]) -> pd.Series:
    if len(parts) > 1 and all(
        isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "if" for cells in parts
    ):
        return pd.Series(np.concatenate([cells.to_numpy() for cells in parts]))
    return parts[0] if len(parts) == 1 else pd.concat(parts, ignore_index=True)
