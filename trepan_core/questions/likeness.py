"""Real rows as a yardstick: which are near a row, and whether an edited row still looks like one."""

from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from trepan_core.questions.edits import NONE, Edits
from trepan_core.questions.goals import Goal

_MEASURED_ROWS, _USUAL, _SLACK = 300, 0.99, 1.25


class Likeness:
    def __init__(self, edits: Edits, values: np.ndarray, answers: np.ndarray) -> None:
        """Of a sample of the real rows."""
        self._edits, self.points, self.answers = edits, edits.points(values), answers
        self._real = self._halves(self.points)

    def distances(self, points: np.ndarray) -> np.ndarray:
        """From each point to each real row, as the edits between them would add up."""
        (numbers, codes), (real_numbers, real_codes) = self._halves(points), self._real
        differing = cdist(codes, real_codes, "hamming") * codes.shape[1] if codes.shape[1] else 0
        return cdist(numbers, real_numbers, "cityblock") + differing

    def contrast(self, goal: Goal) -> np.ndarray:
        """For each field, how far the real rows that meet the goal lie from the rest."""
        is_met = goal.is_met(self.answers)
        return np.abs(np.nansum(self.points * (is_met - is_met.mean())[:, None], axis=0))

    def are_unusual(self, edited: np.ndarray, point: np.ndarray) -> np.ndarray:
        """Whether each is further from every real row than real rows are, and than the row itself was."""
        own, *others = self.distances(np.vstack([point, edited])).min(axis=1)
        return np.array(others) > max(self._usual_distance, _SLACK * own)

    @cached_property
    def as_edits(self) -> np.ndarray:
        """For each real row and field, the edit that comes nearest to its value."""
        edits, columns = self._edits, []
        for field, values in enumerate(self.points.T):
            positions = edits.position[edits.starts[field] : edits.starts[field + 1]]
            nearest = np.searchsorted((positions[1:] + positions[:-1]) / 2, values) + edits.starts[field]
            is_known = ~np.isnan(values) if edits.is_ordered[field] else values != NONE
            columns.append(np.where(is_known, nearest, NONE))
        return np.column_stack(columns)

    @cached_property
    def _usual_distance(self) -> float:
        distances = self.distances(self.points[:_MEASURED_ROWS])
        np.fill_diagonal(distances, distances.max())
        return float(np.quantile(distances.min(axis=1), _USUAL))

    def _halves(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        filled, is_ordered = np.where(np.isnan(points), self._edits.middle, points), self._edits.is_ordered
        return np.ascontiguousarray(filled[:, is_ordered]), np.ascontiguousarray(filled[:, ~is_ordered])
