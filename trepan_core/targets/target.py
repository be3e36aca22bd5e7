"""Like a loss in boosting, a target stands between the model's answers and everything else."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from trepan_core.models.answers import Answers
from trepan_core.phrases import amount_words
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
    def range_words(self) -> str:
        """Empty if the model nearly always gives just the value."""
        low, high = amount_words(self.low), amount_words(self.high)
        if self.low == self.high:
            return "" if self.low == self.value else f"mostly {low}"
        return f"mostly {low} to {high}"


class Target(ABC):
    """A plain value, which a tree keeps and saves."""

    kind: ClassVar[str]
    criterion: ClassVar[Literal["entropy", "squared_error"]]
    """The impurity of summed `statistics`, by its name in scikit-learn."""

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

    @abstractmethod
    def predictions(self, answers: np.ndarray) -> np.ndarray:
        """As the user knows them."""

    # For views

    @abstractmethod
    def words(self, answer: Answer) -> str: ...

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
