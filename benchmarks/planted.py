"""A table with a known segment in it, for each question of an audit. The tests use it too."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from trepan_core import Study

QUESTIONS = ("changes", "errors", "groups")
_CITIES = ["Avon", "Bray", "Cork", "Deal", "Eton"]


@dataclass(frozen=True)
class Planted:
    table: pd.DataFrame
    bounds: dict[str, tuple[float, float]]
    cities: list[str]
    numbers: bool
    """Whether the model gives a number."""

    @classmethod
    def of(cls, seed: int, numbers: bool = False, n_rows: int = 8_000) -> "Planted":
        """Two or three conditions, which 3 to 15% of the rows meet."""
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(n_rows, 8)) + 0.5 * rng.normal(size=(n_rows, 1))
        table = pd.DataFrame((50 + 10 * values).round(1), columns=[*"abcdefgh"]).assign(
            city=rng.choice(_CITIES, n_rows), sex=rng.choice(["female", "male"], n_rows)
        )
        while True:
            names, bounds = rng.choice([*"abcdefgh", "city"], rng.integers(2, 4), replace=False), {}
            for name in sorted(set(names) - {"city"}):
                cut = round(rng.uniform(38, 62))
                bounds[name] = (cut, np.inf) if rng.random() < 0.5 else (-np.inf, cut)
            planted = cls(table, bounds, _CITIES[: 2 if "city" in names else None], numbers)
            if 0.03 <= planted.holds(table).mean() <= 0.15:
                return planted

    def holds(self, rows: pd.DataFrame) -> np.ndarray:
        inside = [rows[name].between(*ends, inclusive="right") for name, ends in self.bounds.items()]
        return np.all([*inside, rows["city"].isin(self.cities)], axis=0)

    def model(self, rows: pd.DataFrame, is_changed: np.ndarray | bool = False) -> np.ndarray:
        score = (rows["a"] - rows["b"] + 0.5 * (rows["c"] - 50)).to_numpy()
        return score + 30.0 * is_changed if self.numbers else np.where((score > 3) != is_changed, "yes", "no")

    def audit(self, question: str, inside: float = 0.7, outside: float = 0.05):
        """The label, or the other model's column, differs with these chances."""
        table, options = self.table, {"outputs": "number"} if self.numbers else {}
        chances = np.where(self.holds(table), inside, outside)
        noisy = self.model(table, np.random.default_rng(1).random(len(table)) < chances)
        if question == "errors":
            if self.numbers:
                noisy = noisy + np.random.default_rng(2).normal(0, 5, len(table))
            return Study(table.assign(label=noisy), self.model, "label", **options).errors()

        def is_changed(rows: pd.DataFrame) -> np.ndarray:
            """By a hash of the row, as a model must be steady."""
            dice = pd.util.hash_pandas_object(rows[[*"abcdefgh"]], index=False).to_numpy() / 2**64
            return dice < np.where(self.holds(rows), inside, outside)

        if question == "changes":
            study = Study(table, self.model, **options)
            return study.changes(lambda rows: self.model(rows, is_changed(rows)), **options)
        return Study(
            table,
            lambda rows: self.model(rows, is_changed(rows) & (rows["sex"] == "female").to_numpy()),
            **options,
        ).groups("sex")

    def f1(self, audit) -> float:
        """Of all the segments together, against the planted one."""
        found, true = np.zeros(len(self.table), bool), self.holds(self.table)
        for segment in audit.segments:
            found |= segment.covers(self.table)
        return 2 * (found & true).sum() / (found.sum() + true.sum())
