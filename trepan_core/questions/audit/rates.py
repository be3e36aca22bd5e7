"""Each group's answers and mistakes. What involves the label or the tree is counted on held-out rows."""

from collections.abc import Iterator

import numpy as np

from trepan_core.questions.audit.rows import AuditRows
from trepan_core.targets import Numbers
from trepan_core.targets.scores import Mean, Miss, Score
from trepan_core.tree import Tree

_MOST_CLASSES = 6


class Rates:
    def __init__(self, rows: AuditRows, tree: Tree | None) -> None:
        self._rows, self._target, self._answers, self._truth = rows, rows.target, rows.answers, rows.truth()
        self._tree = tree
        if tree:
            self._theirs, self._guesses = (
                tree.target.including(rows.answered).read(rows.answered),
                tree.answers[tree.apply(rows.features)],
            )

    def of(self, group: np.ndarray) -> dict[str, Score]:
        held_out = group & self._rows.is_held_out
        figures = dict([*self._answer_rates(group), *self._error_rates(held_out)])
        if self._tree:
            title = "The tree agrees" if self._tree.classes else "The tree's typical miss"
            figures[f"{title}, held out"] = self._tree.target.local_score(
                self._theirs[held_out], self._guesses[held_out]
            )
        return figures

    def _mean(self, numbers: np.ndarray, among: np.ndarray) -> Mean:
        return Mean.of(numbers[among], self._rows.design_effect(numbers, among))

    def _answer_rates(self, group: np.ndarray) -> Iterator[tuple[str, Score]]:
        if isinstance(self._target, Numbers):
            yield f"Mean {self._target.subject}", self._mean(self._answers, group)
            return
        counts = np.bincount(self._answers, minlength=len(self._target.legend))
        # Of two classes, the second rate would only repeat the first.
        classes = (
            [self._rows.alarm] if len(counts) == 2 else np.argsort(-counts, kind="stable")[:_MOST_CLASSES]
        )
        for at in classes:
            yield f'Answered "{self._target.words(at)}"', self._rows.share(self._answers == at, group)

    def _error_rates(self, group: np.ndarray) -> Iterator[tuple[str, Score]]:
        if self._truth is None:
            return
        (truth, is_known), answers, target = self._truth, self._answers, self._target
        group = group & is_known
        if isinstance(target, Numbers):
            yield "Mean excess over the label, held out", self._mean(answers - truth, group)
            yield "Typical miss, held out", Miss.of(truth[group], answers[group])
            return
        yield "Wrong, held out", self._rows.share(answers != truth, group)
        for at in (1 - self._rows.alarm, self._rows.alarm) if len(target.legend) == 2 else ():
            yield (
                f'Wrong if really "{target.words(at)}", held out',
                self._rows.share(answers != at, group & (truth == at)),
            )
