"""The one way in which the engine asks a model anything."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from trepan_core.tables.schema import Category, Rows


@dataclass(frozen=True)
class Answers:
    labels: np.ndarray
    """Positions in `Oracle.classes`."""
    probabilities: np.ndarray | None
    """One column a class, if the model gives any."""


class Oracle:
    def __init__(self, model: Any) -> None:
        self.model = model
        self.classes: tuple[Category, ...] = ()
        """Known after the first question. A model that gives only labels may add more later, at the end."""
        self.n_queries = 0

    def ask(self, rows: Rows) -> Answers:
        self.n_queries += len(rows)
        if hasattr(self.model, "predict_proba"):
            self.classes = tuple(self.model.classes_.tolist())
            probabilities = self.model.predict_proba(rows)
            return Answers(probabilities.argmax(axis=1), probabilities)
        found, labels = np.unique(getattr(self.model, "predict", self.model)(rows), return_inverse=True)
        self.classes = tuple(dict.fromkeys([*self.classes, *found.tolist()]))
        return Answers(np.array([self.classes.index(name) for name in found.tolist()])[labels], None)
