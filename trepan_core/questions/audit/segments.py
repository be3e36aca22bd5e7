"""From events on real rows to segments: add synthetic rows, search, and test on held-out rows."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from trepan_core.binning.masks import MaskTest
from trepan_core.growth.search.tidying import as_test
from trepan_core.models.answers import Answers, RealRows
from trepan_core.questions.audit.confirmation import chance_of, confirmed
from trepan_core.questions.audit.contrast import Events
from trepan_core.questions.audit.findings import Kind, Segment
from trepan_core.questions.audit.rows import AuditRows
from trepan_core.questions.audit.search import WIDEST, Scan
from trepan_core.sampling.evidence import Evidence
from trepan_core.sampling.nearby import NearbySampler
from trepan_core.settings import Settings
from trepan_core.tables.division import FEWEST_ROWS
from trepan_core.tables.schema import Rows, Spellings, as_frame
from trepan_core.targets.scores import Share

_EXAMPLES_PER_NODE = 300
"""A segment has four conditions, and so needs fewer rows than a tree."""
_LEAST_ODDS_RATIO = 1.5
_BANDS = 12


class Sought(NamedTuple):
    """The cases of a kind are the rows of these strata with this outcome."""

    kind: Kind
    strata: Collection[int]
    outcome: int

    def is_among(self, events: Events) -> np.ndarray:
        return np.isin(events.strata, list(self.strata))


@dataclass(frozen=True)
class Question:
    rows: AuditRows
    columns: pd.DataFrame
    """Those that a rule may name, or that `ask` needs."""
    events: Events
    sought: list[Sought]
    is_searched: np.ndarray
    is_judging: np.ndarray
    """No row is both, and only held-out rows judge."""
    ask: Callable[[pd.DataFrame], Events] | None = None
    """For made-up rows, if they can be asked about."""
    n_passes: int = 1
    """How many times `ask` asks the model about a row."""
    hidden: Collection[str] = ()
    """Columns that no rule may name."""
    spellings: Mapping[str, Spellings] = field(default_factory=dict)
    confidence: np.ndarray | None = None
    """The probability of each row's answer, for a question that has only the real rows."""
    bars: tuple[float, ...] = WIDEST
    """The widest rule names the cause best, and a narrow one shows best where to look."""
    remark: Callable[[np.ndarray], str] = lambda is_case: ""
    """On a segment's held-out cases."""

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        if self.is_searched.sum() < FEWEST_ROWS:
            return ()
        tried = [one for sought in filter(self._has_cases, self.sought) for one in self._tried(sought)]
        chances, scores = np.array([one[1:] for one in tried]).reshape(-1, 2).T
        return tuple(tried[at][0] for at in confirmed(chances, scores))

    def whereabouts(self, cases: str) -> list[str]:
        """What there is to say of cases that no segment holds. `cases` is a plural noun."""
        if not self.segments:
            return [f"The {cases} lie in no clear place: held-out rows confirm no short rule."] * bool(
                self.events.outcomes.any()
            )
        placed = {segment.kind for segment in self.segments}
        return [
            f"{one.kind.title}: in no clear place."
            for one in self.sought
            if one.kind not in placed and self._has_cases(one)
        ]

    def _has_cases(self, sought: Sought) -> bool:
        return bool(
            (self.events.outcomes[self.is_judging & sought.is_among(self.events)] == sought.outcome).any()
        )

    def ask_made_up(self, rows: Rows) -> Answers:
        assert self.ask
        return self._as_answers(self.ask(as_frame(rows)).codes)

    def _as_answers(self, codes: np.ndarray) -> Answers:
        """To the engine, each outcome in each stratum is a class."""
        return Answers(codes, None, tuple(range(codes.max() + 1)))

    @cached_property
    def _evidence(self) -> Evidence:
        study, settings, names = self.rows.study, self.rows.settings, self.columns.columns
        real = RealRows(
            self.columns[self.is_searched],
            self._as_answers(self.events.codes[self.is_searched]),
            0,
            spellings={**self.spellings, **study.growth.spellings},
            extremes=study.growth.extremes,
        )
        codes = tuple(name for name in settings.categorical if isinstance(name, int) or name in names)
        hidden = (*settings.exclude, *(name for name in self.hidden if name in names))
        evidence = Evidence(real, self, Settings(categorical=codes, exclude=hidden))
        if self.ask:
            floor = min(settings.min_examples_per_node, _EXAMPLES_PER_NODE) // self.n_passes
            NearbySampler(evidence, np.random.default_rng(settings.random_state)).draw_pool(floor)
        return evidence

    @cached_property
    def _judging_bins(self) -> np.ndarray:
        values = self._evidence.coding.schema.encode(self.columns[self.is_judging])
        return self._evidence.bins.of(np.ascontiguousarray(values))

    def _rules(self, sought: Sought) -> Iterator[tuple[MaskTest, float]]:
        evidence, events = self._evidence, Events.decoded(self._evidence.answers)
        rows = np.flatnonzero(sought.is_among(events))
        is_case, row_weight = events.outcomes[rows] == sought.outcome, np.square(evidence.weights).sum()
        weights = evidence.weights[rows] / row_weight
        if self.confidence is not None and len(rows):
            # Mistakes are few, and half luck. Those of rows that the model is as sure of even that out.
            ranks = self.confidence[self.is_searched][rows]
            bands = np.searchsorted(np.sort(ranks), ranks) * _BANDS // len(rows)
            is_case = (is_case + _rates_by(bands, is_case, weights)) / 2
        return Scan(
            evidence.binned[rows],
            evidence.bins.layout,
            weights,
            is_case,
            _rates_by(events.strata[rows], is_case, weights),
            self.is_judging.sum() * row_weight,
            self.bars,
            np.random.default_rng(self.rows.settings.random_state),
        ).rules()

    def _tried(self, sought: Sought) -> Iterator[tuple[Segment, float, float]]:
        """Each with the chance that it is luck, and its score. Rows of an earlier one do not count for it."""
        events, evidence = self.events, self._evidence
        is_among, is_case = self.is_judging & sought.is_among(events), events.outcomes == sought.outcome
        effect, is_new = self.rows.design_effect(is_case, is_among), is_among.copy()
        for rule, score in self._rules(sought):
            is_inside = self.is_judging.copy()
            is_inside[self.is_judging] = rule.passes(self._judging_bins, np.arange(len(self._judging_bins)))
            is_inside &= is_among
            inside = np.flatnonzero(is_inside)
            segment = Segment(
                sought.kind,
                as_test(rule, evidence.bins).conditions,
                Share.of(is_case[is_inside], effect),
                Share.of(is_case[is_among], effect),
                inside[np.argsort(~is_case[inside], kind="stable")] - len(self.rows.study.growth),
                self.rows.worded(evidence.schema),
            )
            chance = chance_of(is_inside[is_new], is_case[is_new], events.strata[is_new], effect or 1)
            is_new &= ~is_inside
            if _is_far_more(segment.rate.value, segment.overall.value):
                yield replace(segment, remark=self.remark(is_inside & is_case)), chance, score
            else:
                yield segment, 1.0, score


def _rates_by(groups: np.ndarray, is_case: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, that of its group."""
    return np.bincount(groups, weights * is_case)[groups] / np.bincount(groups, weights)[groups]


def _is_far_more(rate: float, usual: float) -> bool:
    return rate * (1 - usual) > _LEAST_ODDS_RATIO * usual * (1 - rate)
