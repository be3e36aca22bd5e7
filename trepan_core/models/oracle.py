"""The one way in which the engine asks a model anything. A study has one oracle, which its trees share."""

from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.models.answers import Answers, RealRows
from trepan_core.models.model import Model, as_model
from trepan_core.tables.schema import Rows

_counting = Lock()


class Oracle:
    """Ask about the real rows first: they settle how columns are fed and how outputs are read."""

    def __init__(self, model: Any, can_ask: bool = True) -> None:
        self.model = as_model(model)
        self.can_ask = can_ask
        """Whether the model has an answer for rows that are made up."""
        self.n_queries = 0
        self._kept: tuple[pd.Index, Answers] | None = None

    def ask(self, rows: Rows) -> Answers:
        """After the first time only the count changes, so no tree depends on what another has asked."""
        model, answers = self.try_out(self.model, rows)
        self.model = self.model if self.model.decoder else model
        return answers

    def try_out(self, model: Model, rows: Rows) -> tuple[Model, Answers]:
        """Ask the same model, fed or read in another way."""
        with _counting:
            self.n_queries += len(rows)
        return model.answer(rows)

    def adopt(self, model: Model, positions: np.ndarray, answers: Answers) -> None:
        """Settle on a way of feeding the model, and keep what it answered for these rows of the table."""
        self.model, self._kept = model, (pd.Index(positions), answers)

    def real_rows(self, table: Rows, positions: np.ndarray) -> RealRows:
        """Some rows of the study's one table. The model is asked about each only once."""
        known, answers = self._kept or (pd.Index([], np.intp), None)
        if len(new := positions[known.get_indexer(positions) < 0]):
            self.model, fresh = self.try_out(self.model, table.take(new, axis=0))
            known, answers = known.append(pd.Index(new)), answers.followed_by(fresh) if answers else fresh
            self._kept = known, answers
        assert answers
        return RealRows(
            table.take(positions, axis=0), answers.take(known.get_indexer(positions)), self.n_queries
        )

    def other_rows(self, table: Rows) -> RealRows:
        """All the rows of another table, such as a test table."""
        self.model, answers = self.try_out(self.model, table)
        return RealRows(table, answers, self.n_queries)
