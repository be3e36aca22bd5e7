"""What an estimator takes, and what has to be done to single columns just before it gets them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from trepan_core.models.predictor import Signature


@dataclass(frozen=True)
class Entrance:
    signature: Signature
    preparations: Mapping[int, Callable[[Any], Any]] = field(default_factory=dict)
    """By the input's position, a function from its Series to the cells that the estimator wants."""

    def prepared(self, rows: Any) -> Any:
        if self.preparations and hasattr(rows, "iloc"):
            rows = rows.copy(deep=False)
            for position, prepare in self.preparations.items():
                rows.isetitem(position, prepare(rows.iloc[:, position]))
        return rows
