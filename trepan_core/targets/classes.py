"""A class, as its position in a list of names. The loss is 1 for a wrong class."""

from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Any, Self

import numpy as np
import pandas as pd

from trepan_core.models.answers import Answers
from trepan_core.models.feeding.contents import levels_of
from trepan_core.models.feeding.spelling import match_values
from trepan_core.phrases import percent
from trepan_core.tables.schema import Category, as_category, class_array
from trepan_core.targets.cut_off import CutOff
from trepan_core.targets.scores import Share
from trepan_core.targets.target import Answer, Outcome, Statistics, Target

# Okabe and Ito's colours, then five of Paul Tol's: both sets were made for colour-blind readers.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#882255", "#999933", "#bbbbbb", "#aa4499", "#117733"),
)
_SMOOTHING = 0.02


def class_colours(n_classes: int) -> list[str]:
    """They repeat after twelve, so always show a class's name as well."""
    return list(islice(cycle(_COLOURS), n_classes))


@dataclass(frozen=True)
class Classes(Target):
    kind = "classes"
    criterion = "entropy"

    names: tuple[Category, ...]
    weights: tuple[float, ...] | None = None
    """What a row of each class counts for, under `class_weight="balanced"`."""
    cut_off: CutOff | None = None
    display_classes: tuple[tuple[Category, str], ...] = ()

    def balanced(self, real: Answers) -> Self:
        counts = np.bincount(self.read(real), minlength=len(self.names))
        weights = np.where(counts, counts.sum() / np.count_nonzero(counts) / counts.clip(1), 1.0)
        return replace(self, weights=tuple(weights.tolist()))

    def read(self, answers: Answers) -> np.ndarray:
        place = {name: index for index, name in enumerate(self.names)}
        decisions = self.cut_off.decisions(answers) if self.cut_off else answers.values
        return np.array([place[name] for name in answers.classes], np.intp)[decisions]

    def including(self, answers: Answers) -> Self:
        """A model that gives only labels may show a new class at any time."""
        names = tuple(dict.fromkeys(self.names + answers.classes))
        weights = self.weights and self.weights + (1.0,) * (len(names) - len(self.names))
        return replace(self, names=names, weights=weights)

    def costs(self, answers: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return weights * np.array(self.weights)[answers] if self.weights else weights

    def best_answer(self, answers: np.ndarray, costs: np.ndarray) -> int:
        return int(np.bincount(answers, costs, 1).argmax())

    def losses(self, answers: np.ndarray, given: Answer) -> np.ndarray:
        # One byte a row, as the search passes over these thousands of times.
        return (answers != given).view(np.int8)

    def statistics(self, answers: np.ndarray, costs: np.ndarray) -> Statistics:
        """A slot for each class that is here, heaviest first."""
        heaviest = np.argsort(-np.bincount(answers, costs), kind="stable")
        return Statistics(np.argsort(heaviest)[answers, None], costs[:, None])

    def preferences(self, statistics: Statistics, passes: np.ndarray) -> np.ndarray:
        """A row prefers the side on which its class is likelier."""
        yes, no = (statistics.summed(side).clip(1e-300) for side in (passes, ~passes))
        odds = (yes / yes.sum() + _SMOOTHING) / (no / no.sum() + _SMOOTHING)
        return (statistics.amounts * np.log(odds)[statistics.slots]).ravel()

    def score(self, answers: np.ndarray, given: Answer, design_effect: float | None = None) -> Share:
        return Share.of(answers == given, design_effect)

    def read_label(self, cells: pd.Series) -> np.ndarray | None:
        place = {name: index for index, name in enumerate(self.names)}
        matches = match_values(levels_of(cells), self.names)
        codes = {cell: place[name] for cell, name in matches.items()}
        places, found = pd.factorize(cells)
        truth = np.array([*(codes.get(as_category(cell), -1) for cell in found), -1], int)[places]
        return truth if (truth >= 0).any() else None

    def outcome(self, truth: np.ndarray, given: Answer) -> Outcome:
        return super().outcome(truth == given, given)

    def predictions(self, answers: np.ndarray) -> np.ndarray:
        return class_array(self.names)[answers]

    def words(self, answer: Answer) -> str:
        return self.class_words(self.names[answer])

    def outcome_words(self, answer: Answer, outcome: Outcome) -> str:
        hits = round(outcome.mean * outcome.count)
        return f'{percent(outcome.mean)} were "{self.words(answer)}" ({hits:,} of {outcome.count:,})'

    @property
    def note(self) -> str:
        return self.cut_off.words(self.class_words(self.cut_off.positive)) if self.cut_off else ""

    @property
    def legend(self) -> list[str]:
        return [*map(self.class_words, self.names)]

    @property
    def colours(self) -> list[str]:
        return class_colours(len(self.names))

    def labels(self, answers: Answer) -> Any:
        return answers
