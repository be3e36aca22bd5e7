"""Like a loss in boosting, a target stands between the model's answers and everything else."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from trepan_core.models.answers import Answers
from trepan_core.phrases import value_words
from trepan_core.tables.schema import Category
from trepan_core.targets.scores import Score

Answer = Any
"""In the target's own terms: the position of a class, or a number. An array holds one for each row."""


class Statistics(NamedTuple):
    """Each row adds its `amounts` to these `slots` of a sum, from which a side's impurity follows."""

    slots: np.ndarray
    amounts: np.ndarray

    def summed(self, chosen: np.ndarray | bool = True) -> np.ndarray:
        return np.bincount(self.slots.ravel(), (self.amounts.T * chosen).T.ravel())


@dataclass(frozen=True)
class Amount:
    """What a node of a tree of numbers answers."""

    value: float
    """The mean of the model's answers there, rounded."""
    low: float
    high: float
    """Nine in ten of those answers lie between these."""
    loss: float
    """Their variance, as a share of that of all its answers on the real rows."""

    @property
    def is_exact(self) -> bool:
        """Whether the model nearly always gives just the value."""
        return self.low == self.high == self.value


@dataclass(frozen=True)
class Outcome:
    """What the label says of the held-out rows at a node."""

    mean: float
    count: int


class Target(ABC):
    """A plain value, which a tree keeps and saves."""

    kind: ClassVar[str]
    criterion: ClassVar[Literal["entropy", "squared_error"]]
    """The impurity of summed `statistics`, by its name in scikit-learn."""
    display_classes: tuple[tuple[Category, str], ...]
    """The audience's words for classes."""

    # From the oracle

    @abstractmethod
    def read(self, answers: Answers) -> np.ndarray:
        """The answer to imitate in each row."""

    def including(self, answers: Answers) -> Self:
        """A target that can read these too."""
        return self

    def capped(self, synthetic: np.ndarray, real: np.ndarray) -> np.ndarray:
        """The answers for made-up rows, as the search is to take them."""
        return synthetic

    # For the search

    def costs(self, answers: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """How much each row's loss counts."""
        return weights

    def stakes(self, answers: np.ndarray) -> np.ndarray | None:
        """The loss that each row could bring, if rows differ in that. Thresholds crowd where it is high."""
        return None

    @abstractmethod
    def best_answer(self, answers: np.ndarray, costs: np.ndarray) -> Answer:
        """The one with the least loss on these rows."""

    @abstractmethod
    def losses(self, answers: np.ndarray, given: Answer) -> np.ndarray:
        """Each row's loss if the tree answers `given`. A tree with no tests loses at most 1 on average."""

    @abstractmethod
    def statistics(self, answers: np.ndarray, costs: np.ndarray) -> Statistics: ...

    @abstractmethod
    def preferences(self, statistics: Statistics, passes: np.ndarray) -> np.ndarray:
        """How much the impurity would gain by each row's being on the yes side rather than the no side."""

    def amount(self, answers: np.ndarray, weights: np.ndarray) -> Amount | None:
        """What a node with these rows says besides its place in the legend."""
        return None

    # For evaluation

    @abstractmethod
    def score(self, answers: np.ndarray, given: Answer, design_effect: float | None = None) -> Score:
        """How closely `given` follows the answers, where 1 is exactly."""

    def local_score(self, answers: np.ndarray, given: Answer, design_effect: float | None = None) -> Score:
        """The same in a form that suits a part of the rows, such as those of one leaf."""
        return self.score(answers, given, design_effect)

    @abstractmethod
    def read_label(self, cells: pd.Series) -> np.ndarray | None:
        """The label column's cells as answers; None if they cannot be compared with the model's."""

    def read_outcomes(self, cells: pd.Series) -> np.ndarray | None:
        """The same for `outcome`."""
        return self.read_label(cells)

    def outcome(self, truth: np.ndarray, given: Answer) -> Outcome:
        """What really happened to the rows that a node gives this answer."""
        return Outcome(float(truth.mean()) if len(truth) else 0.0, len(truth))

    @abstractmethod
    def predictions(self, answers: np.ndarray) -> np.ndarray:
        """As the user knows them."""

    # For views

    @abstractmethod
    def words(self, answer: Answer) -> str: ...

    def class_words(self, name: Category) -> str:
        return value_words(dict(self.display_classes).get(name, name))

    def range_words(self, amount: Amount | None) -> str:
        """Empty for a class, and for an exact amount."""
        return ""

    @abstractmethod
    def outcome_words(self, answer: Answer, outcome: Outcome) -> str: ...

    @property
    @abstractmethod
    def note(self) -> str:
        """A sentence that must stand wherever the tree does, such as the cut-off. It may be empty."""

    @property
    @abstractmethod
    def legend(self) -> list[str]:
        """The kinds of answer that a picture tells apart."""

    @property
    @abstractmethod
    def colours(self) -> list[str]:
        """One for each entry of the legend."""

    @abstractmethod
    def labels(self, answers: Answer) -> Any:
        """The place of each answer in the legend."""
