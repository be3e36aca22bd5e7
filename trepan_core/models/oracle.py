"""The one way in which the engine asks a model anything. A study has one oracle, which its trees share."""

from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import Fix, FixableError, ModelError
from trepan_core.models.answers import Answers, RealRows
from trepan_core.models.model import Model, as_model
from trepan_core.models.worker.process import WorkerError
from trepan_core.tables.schema import Rows

NO_MODEL = "The tree imitates a column of predictions, so there is no model to ask about other rows."
_counting = Lock()


class Oracle:
    """Ask about the real rows first: they settle how columns are fed and how outputs are read."""

    def __init__(self, model: Any, can_ask: bool = True) -> None:
        self.model = as_model(model)
        self.can_ask = can_ask
        """Whether the model has an answer for rows that are made up."""
        self.affordable: int | None = None
        """For a slow model, how many rows it may be asked about for one tree."""
        self.n_queries = 0
        self._kept: tuple[pd.Index, Answers] | None = None

    def ask(self, rows: Rows) -> Answers:
        """After the first time only the count changes, so no tree depends on what another has asked."""
        if not self.can_ask:
            raise ModelError(f"{NO_MODEL} Give the model as well.")
        model, answers = self._answer(rows)
        self.model = self.model if self.model.decoder else model
        return answers

    def ask_made_up(self, rows: Rows) -> Answers:
        """It has answered for the real rows, so a failure now is owed to these."""
        try:
            return self.ask(rows)
        except FixableError:
            raise
        except ModelError as error:
            if isinstance(error, WorkerError) or not self.can_ask:
                raise
            cause = str(error).partition("). ")[0] + ")" if error.__cause__ else str(error).partition(". ")[0]
            raise FixableError(
                f"The model answers for the table's rows, but rejects rows that we made up. {cause}.",
                [Fix("Grow from the real rows only", {"min_examples_per_node": 0})],
            ) from error

    def count(self, n_rows: int) -> None:
        """For the model check, which asks the same model fed in other ways."""
        with _counting:
            self.n_queries += n_rows

    def adopt(self, model: Model, positions: np.ndarray, answers: Answers) -> None:
        """Settle on a way of feeding the model, and keep what it answered for these rows of the table."""
        self.model, self._kept = model, (pd.Index(positions), answers)

    def real_rows(self, table: Rows, positions: np.ndarray) -> RealRows:
        """Some rows of the study's one table. The model is asked about each only once."""
        known, answers = self._kept or (pd.Index([], np.intp), None)
        if len(new := positions[known.get_indexer(positions) < 0]):
            self.model, fresh = self._answer(table.take(new, axis=0))
            known, answers = known.append(pd.Index(new)), answers.followed_by(fresh) if answers else fresh
            self._kept = known, answers
        assert answers
        return RealRows(
            table.take(positions, axis=0), answers.take(known.get_indexer(positions)), self.n_queries
        )

    def other_rows(self, table: pd.DataFrame, features: pd.DataFrame) -> RealRows:
        """All the rows of another table, such as a test table. A column of predictions is read from it."""
        self.model, answers = self._answer(features if self.can_ask else table)
        return RealRows(features, answers, self.n_queries)

    def _answer(self, rows: Rows) -> tuple[Model, Answers]:
        self.count(len(rows) * self.can_ask)
        return self.model.answer(rows)
