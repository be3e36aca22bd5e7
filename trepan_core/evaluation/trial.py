"""A model with its rows divided: some to grow trees from, and some held out to judge them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from threading import Event
from typing import Any, Self

import numpy as np
import pandas as pd

from trepan_core.growth.loop import grow
from trepan_core.growth.steps import Step
from trepan_core.models.oracle import Answers, Oracle
from trepan_core.settings import Settings
from trepan_core.tables.schema import Category, Rows, class_array
from trepan_core.tree import Tree


@dataclass(frozen=True, eq=False)
class Trial:
    model: Any
    growth_rows: Rows
    held_out_rows: Rows
    classes: tuple[Category, ...]
    answers: Answers
    """The model's, on the held-out rows."""
    truth: pd.Series | None = None
    """The label column on the held-out rows, if the table has one."""

    @classmethod
    def of(cls, model: Any, growth_rows: Rows, held_out_rows: Rows, truth: pd.Series | None = None) -> Self:
        oracle = Oracle(model)
        answers = oracle.ask(held_out_rows)
        # The oracle's model remembers the classes, so every tree lists them in one order.
        return cls(oracle.model, growth_rows, held_out_rows, oracle.classes, answers, truth)

    @property
    def model_answers(self) -> np.ndarray:
        """On the held-out rows, in the model's own labels."""
        return class_array(self.classes)[self.answers.labels]

    def grow(self, settings: Settings, cancel: Event | None = None) -> Iterator[Step]:
        return grow(self.growth_rows, Oracle(self.model), settings, cancel)

    def tree(self, settings: Settings) -> Tree:
        return deque(self.grow(settings), maxlen=1)[0].tree

    def agrees(self, tree: Tree) -> np.ndarray:
        """For each held-out row, whether the tree gives the model's answer."""
        return tree.predict(self.held_out_rows) == self.model_answers
