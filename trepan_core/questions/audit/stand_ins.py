"""How well the model's other columns give away a row's group."""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np
import pandas as pd

from trepan_core.binning.bins import MISSING, WIDTH, Bins
from trepan_core.phrases import joined
from trepan_core.questions.audit.confirmation import LEVEL
from trepan_core.questions.audit.grouping import Grouping
from trepan_core.questions.audit.rows import AuditRows
from trepan_core.tables.coding import encode_table
from trepan_core.tables.schema import Schema
from trepan_core.tables.subsets import sample_of

_MOST_ROWS, _MOST_GROUPS, _MOST_NAMED, _MOST_COMBINED = 6_000, 6, 5, 20
_BANDS, _PRIOR_ROWS = 8, 5
_NEGLIGIBLE = 0.55


@dataclass(frozen=True)
class StandIns:
    """Each figure is a held-out area under the ROC curve: each group against the rest, averaged by size."""

    by_column: dict[str, float]
    """Only those that beat chance, allowing for how many were tried. The best come first."""
    together: float | None
    schema: Schema

    @classmethod
    def of(cls, rows: AuditRows, grouping: Grouping, own_columns: Collection[str]) -> Self:
        names = [name for name in rows.study.check.features if name not in own_columns]
        is_large = np.isin(grouping.members, grouping.largest_first[:_MOST_GROUPS])
        taught, judging = (
            sample_of(np.flatnonzero(part & is_large), _MOST_ROWS)
            for part in (rows.is_growth, rows.is_held_out)
        )
        groups, truth = grouping.members[taught], grouping.members[judging]
        if not names or min(len(np.unique(groups)), len(np.unique(truth))) < 2:
            return cls({}, None, Schema(()))
        codes = [name for name in rows.settings.categorical if name in names]
        coding, values = encode_table(rows.table[names].iloc[np.concatenate([taught, judging])], codes)
        bins = Bins(coding, values[: len(taught)], groups, None, ())
        seen, new = np.split(bins.of(values), [len(taught)])
        is_category = bins.layout.is_category
        areas = {
            at: _area(_shares(seen[:, at], new[:, at], groups, is_category[at]), truth, len(names))
            for at in range(len(names))
        }
        order = sorted(areas, key=lambda at: -areas[at][0])
        best = order[:_MOST_COMBINED]
        together, is_clear = _area(
            _boosted(seen[:, best], new[:, best], groups, is_category[best]), truth, len(names)
        )
        clear = {names[at]: areas[at][0] for at in order if areas[at][1]}
        return cls(clear, together if is_clear else None, rows.worded(coding.schema))

    def words(self, title: str) -> str:
        named = [
            f"{self.schema[name].title} {area:.0%}" for name, area in [*self.by_column.items()][:_MOST_NAMED]
        ]
        if not (named or self.together):
            return f"The held-out rows show no other column of the model's that stands in for {title}."
        if self.together and self.together > max(self.by_column.values(), default=0):
            named.append(f"the model's other columns together {self.together:.0%}")
        return (
            f"Other columns stand in for {title}. This is how often each tells which of two rows is in a "
            f"group, where a coin scores 50%: {joined(named, 'and')}."
        )


def _shares(seen: np.ndarray, new: np.ndarray, groups: np.ndarray, is_category: bool) -> np.ndarray:
    """For each new row, each group's share among the rows seen with a like value."""
    bands = np.arange(WIDTH)
    if not is_category:
        bands = 1 + np.bincount(seen, minlength=WIDTH).cumsum() * _BANDS // (len(seen) + 1)
        bands[MISSING] = 0
    counts = np.zeros((WIDTH, groups.max() + 1))
    np.add.at(counts, (bands[seen], groups), 1)
    counts += _PRIOR_ROWS * counts.sum(axis=0) / len(seen)
    return (counts / counts.sum(axis=1, keepdims=True))[bands[new]]


def _boosted(seen: np.ndarray, new: np.ndarray, groups: np.ndarray, is_category: np.ndarray) -> np.ndarray:
    from sklearn.ensemble import HistGradientBoostingClassifier  # It is slow to import.

    learner = HistGradientBoostingClassifier(
        learning_rate=0.2,
        max_iter=25,
        max_leaf_nodes=8,
        categorical_features=is_category,
        early_stopping=False,
    )
    shares = np.zeros((len(new), groups.max() + 1))
    shares[:, np.unique(groups)] = learner.fit(seen, groups).predict_proba(new)
    return shares


def _area(shares: np.ndarray, truth: np.ndarray, n_tried: int) -> tuple[float, bool]:
    """With whether it is clearly above a half, by Mann and Whitney's test."""
    areas, errors, sizes = [], [], []
    for group in np.unique(truth[truth < shares.shape[1]]):
        inside = truth == group
        n_in, n_out = int(inside.sum()), int((~inside).sum())
        ranks = pd.Series(shares[:, group]).rank().to_numpy()
        areas.append((ranks[inside].mean() - (n_in + 1) / 2) / n_out)
        errors.append(ranks.std(ddof=1) / np.sqrt(n_in * n_out * len(truth)))
        sizes.append(n_in)
    if not sizes:
        return 0.5, False
    area, error = (float(np.average(figures, weights=sizes)) for figures in (areas, errors))
    return area, area > max(_NEGLIGIBLE, 0.5 + NormalDist().inv_cdf(1 - LEVEL / n_tried) * error)
