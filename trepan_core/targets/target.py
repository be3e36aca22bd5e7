"""Like a loss in boosting, a target stands between the model's answers and everything else."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from trepan_core.models.answers import Answers
from trepan_core.targets.scores import Score

Answer = Any
"""In the target's own terms, such as the position of a class. An array holds one for each row."""


class Statistics(NamedTuple):
    """Each row adds its `amounts` to these `slots` of a sum, from which a side's impurity follows."""

    slots: np.ndarray
    amounts: np.ndarray

    def summed(self, chosen: np.ndarray | bool = True) -> np.ndarray:
        return np.bincount(self.slots.ravel(), (self.amounts.T * chosen).T.ravel())


class Target(ABC):
    """A plain value, which a tree keeps and saves."""

    kind: ClassVar[str]

    # From the oracle

    @abstractmethod
    def read(self, answers: Answers) -> np.ndarray:
        """The answer to imitate in each row."""

    def including(self, answers: Answers) -> Self:
        """A target that can read these too."""
        return self

    # For the search

    def costs(self, answers: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """How much each row's loss counts."""
        return weights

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

    # For evaluation

    @abstractmethod
    def score(self, answers: np.ndarray, given: Answer) -> Score:
        """How closely `given` follows the answers, where 1 is exactly."""

    @abstractmethod
    def predictions(self, answers: np.ndarray) -> np.ndarray:
        """As the user knows them."""

    # For views

    @abstractmethod
    def words(self, answer: Answer) -> str: ...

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
