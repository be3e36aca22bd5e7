"""Why a row gets its answer, from rows that the model has been asked about already."""

import numpy as np
import pandas as pd

from trepan_core.binning.masks import MaskTest
from trepan_core.growth.search.ascent import thin
from trepan_core.growth.search.tidying import as_test
from trepan_core.models.answers import RealRows
from trepan_core.questions.findings import Reason
from trepan_core.questions.goals import same_answer
from trepan_core.questions.sufficiency import PROMISED, Sufficiency
from trepan_core.questions.voice import Voice
from trepan_core.sampling.evidence import Evidence
from trepan_core.targets.scores import Share
from trepan_core.targets.target import Answer
from trepan_core.tree.conditions import columns_in
from trepan_core.tree.rules import facts_about

_MOST_ROWS, _LEAST_ROWS, _MOST_CELLS = 16_000, 3_000, 600_000


class Reasons:
    def __init__(self, evidence: Evidence, held_out: RealRows) -> None:
        most = np.clip(_MOST_CELLS // evidence.binned.shape[1], _LEAST_ROWS, _MOST_ROWS)
        rows, weights = thin(evidence.everywhere, evidence.weights, int(most), 0.5)
        self._binned, self._weights, self._answers = (
            evidence.binned[rows],
            weights / weights.sum(),
            evidence.answers[rows],
        )
        self._bins, self._real = evidence.bins, np.sort(evidence.answers[: evidence.n_real])
        self._held_out = self._binned_of(evidence.coding.schema.encode(held_out.rows))
        self._held_out_answers = evidence.target.read(held_out.answers)

    def of(self, values: np.ndarray, cells: pd.DataFrame, answer: Answer, voice: Voice) -> Reason:
        """For one row, which comes both coded and as cells."""
        goal, [own] = same_answer(voice.target, answer, self._real), self._binned_of(values[None])
        rule = Sufficiency(
            self._binned, self._weights, self._bins.layout, goal.is_met(self._answers), own
        ).best()
        test, everywhere = MaskTest(len(rule.masks), rule.masks), np.arange(len(self._held_out))
        covered = test.passes(self._held_out, everywhere) if test.n else np.ones(len(everywhere), bool)
        agreement = Share.of(goal.is_met(self._held_out_answers[covered]))
        conditions = as_test(test, self._bins).conditions
        plain = {name: voice.schema[name].plain(cells[name])[0] for name in columns_in(conditions)}
        return Reason(
            voice.prediction(answer),
            conditions,
            holds=bool(rule.agreement >= PROMISED <= agreement.interval[1]),
            agreement=agreement,
            coverage=Share.of(covered),
            _said=voice.statement(answer, goal),
            _facts=tuple(facts_about(conditions, plain, voice.schema)),
            _caveat=voice.caveat,
            _schema=voice.schema,
        )

    def _binned_of(self, values: np.ndarray) -> np.ndarray:
        return self._bins.of(np.ascontiguousarray(values))
