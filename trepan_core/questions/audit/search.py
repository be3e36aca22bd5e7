"""Short rules under which a case is far likelier than usual, by the list's own search for a conjunction.

A rule's score is the log-likelihood ratio of "the odds inside are so many times the usual" to "they only
reach the bar", a lower multiple. For any one multiple that is a sum over rows, which the search climbs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trepan_core.binning.bins import Layout
from trepan_core.binning.masks import Mask, MaskTest
from trepan_core.growth.rule_list.conjunction import best_conjunction
from trepan_core.growth.search.items import reading_cost, shortest

MOST_CONDITIONS, MOST_RULES = 4, 4
WIDEST, NARROW = (1.0,), (3.0, 1.8, 1.0)
"""Bars, tried in turn. A higher one gives a narrower rule, which takes more held-out rows to confirm."""
_AMPLE = 12.0
"""The score to be expected on the held-out rows, at which they will hardly fail to confirm a true rule."""
_MULTIPLES = 2.0 * 2.5 ** np.arange(9)
_NEARLY_ALWAYS = 0.85
_LEAST_PRICE, _PRICE_SHARE = 1.0, 0.05
"""An item must add this much to the score, and this share of it."""
_MINOR = 0.08
"""A rule with less than this share of the first one's score is not worth a reader's time."""
_ROWS_BY_TURN = np.array([3_000, 3_000, 12_000])
_MOST_CELLS = 600_000


@dataclass(frozen=True)
class Scan:
    binned: np.ndarray
    layout: Layout
    weights: np.ndarray
    """In rows' worth of evidence; 0 for a row to which the case cannot happen."""
    is_case: np.ndarray
    """Or the chance that it is one."""
    usual: np.ndarray
    """For each row, the rate in its stratum."""
    judging_share: float
    """The held-out rows, as a share of the weight."""
    bars: tuple[float, ...]
    rng: np.random.Generator

    def rules(self) -> Iterator[tuple[MaskTest, float]]:
        """Each with its score. It is the best for the rows that the earlier ones leave."""
        weights, least = self.weights, 0.0
        for _ in range(MOST_RULES):
            if not (weights * self.is_case).any():
                return
            plain = weights * self._gains[1.0]
            for bar in self.bars:
                rule = self._priced(weights * self._gains[bar])
                if (score := self._score(rule, plain, _LEAST_PRICE)) * self.judging_share >= _AMPLE:
                    break
            if score <= least:
                return
            rows = np.flatnonzero(self.weights)
            masks = (shortest(mask, self.layout, self.binned, rows) for mask in rule.masks)
            yield MaskTest(rule.n, tuple(masks)), score
            weights, least = weights * ~self._covered(rule), least or _MINOR * score

    @cached_property
    def _gains(self) -> dict[float, np.ndarray]:
        """By the bar: for each multiple and row, what it adds to the score of a rule that covers it."""
        rate = np.average(self.usual, weights=self.weights)
        rates = _MULTIPLES * rate / (1 - rate + _MULTIPLES * rate)
        multiples = _MULTIPLES[: np.searchsorted(rates, _NEARLY_ALWAYS) + 1, None]

        def likelihoods(multiple: np.ndarray | float) -> np.ndarray:
            return self.is_case * np.log(multiple) - np.log1p(self.usual * (multiple - 1))

        return {bar: likelihoods(bar * multiples) - likelihoods(bar) for bar in self.bars}

    def _priced(self, stakes: np.ndarray) -> MaskTest:
        score, rule = self._best(stakes, _LEAST_PRICE)
        return self._best(stakes, price, rule)[1] if (price := _PRICE_SHARE * score) > _LEAST_PRICE else rule

    def _score(self, rule: MaskTest, stakes: np.ndarray, price: float) -> float:
        gain = float((stakes @ self._covered(rule)).max()) if rule.n else -np.inf
        return gain - price * reading_cost(rule, self.layout)

    def _best(
        self, stakes: np.ndarray, price: float, start: MaskTest | None = None
    ) -> tuple[float, MaskTest]:
        """The best rule for one multiple is a good start for the next."""
        best = -np.inf, start or MaskTest(0, ())
        for own in stakes:
            fresh = [] if start else [self._climbed(MaskTest(0, ()), own, price)]
            for rule in *fresh, self._climbed(best[1], own, price):
                if (score := self._score(rule, stakes, price)) > best[0]:
                    best = score, rule
        return best

    def _climbed(self, start: MaskTest, stakes: np.ndarray, price: float) -> MaskTest:
        masks = np.zeros((MOST_CONDITIONS, 2), np.int64)
        masks[: start.n] = np.reshape(start.masks, (-1, 2))
        # With gains raised until they balance the losses, a first condition pays by itself.
        balance = max(1.0, -stakes[stakes < 0].sum() / (stakes[stakes > 0].sum() or 1.0))
        tilts = np.geomspace(balance, 1, len(_ROWS_BY_TURN))[-1 if start.n else 0 :]
        most_rows = _ROWS_BY_TURN[-len(tilts) :].clip(max=max(1_000, _MOST_CELLS // self.binned.shape[1]))
        n = best_conjunction(
            self.binned,
            stakes,
            masks,
            start.n,
            price,
            tilts,
            most_rows,
            self.rng.random(),
            *self.layout[:3],
        )
        return MaskTest(n, tuple(Mask(*mask) for mask in masks[:n].tolist()))

    def _covered(self, rule: MaskTest) -> np.ndarray:
        return rule.passes(self.binned, np.arange(len(self.binned)))
