"""When an answer counts as differing from its counterpart."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from trepan_core.targets import Numbers, Target
from trepan_core.targets.rounding import rounded

ALIKE, HIGHER, LOWER = range(3)
"""Classes that differ are HIGHER, as they have no order."""
_NEGLIGIBLE = 0.02
"""As a share of the answers' standard deviation."""


class Events(NamedTuple):
    """One entry a row. Cases are counted within strata, or "the model says yes" would pass for a finding."""

    strata: np.ndarray
    outcomes: np.ndarray

    @property
    def codes(self) -> np.ndarray:
        return 3 * self.strata + self.outcomes

    @classmethod
    def decoded(cls, codes: np.ndarray) -> Self:
        return cls(*np.divmod(codes, 3))


@dataclass(frozen=True)
class Contrast:
    target: Target
    margin: float = 0.0
    """Numbers that are no further apart count as alike."""

    @classmethod
    def of(cls, target: Target, answers: np.ndarray, counterparts: np.ndarray) -> Self:
        if not isinstance(target, Numbers) or not len(answers):
            return cls(target)
        # The largest fifth of the gaps, or more where many are of one size, as under a constant shift.
        large, largest = np.quantile(np.abs(answers - counterparts), [0.8, 0.97]).tolist()
        margin = max(min(large, 0.6 * largest), _NEGLIGIBLE * target.scale)
        return cls(target, rounded(margin, margin / 4))

    @property
    def margin_words(self) -> str:
        assert isinstance(self.target, Numbers)
        return self.target.in_units(self.margin)

    def events(self, answers: np.ndarray, counterparts: np.ndarray) -> Events:
        """A stratum for each class that the model gives. One that no real row gets is never a case."""
        if isinstance(self.target, Numbers):
            gaps = answers - counterparts
            return Events(
                np.zeros(len(gaps), int), HIGHER * (gaps > self.margin) + LOWER * (gaps < -self.margin)
            )
        is_known = answers < len(self.target.legend)
        return Events(answers * is_known, HIGHER * ((answers != counterparts) & is_known))
