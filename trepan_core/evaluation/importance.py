"""How much the model itself leans on each column, to set beside what the tree does."""

from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import ModelError, TableError
from trepan_core.evaluation.parallel import Progress, StudyLike
from trepan_core.models.check.speed import share_of
from trepan_core.models.oracle import NO_MODEL
from trepan_core.tables.schema import as_frame
from trepan_core.targets.choice import target_for

MOST_COLUMNS = 300
_QUERIES, _LEAST_ROWS, _MOST_ROWS = 60_000, 200, 3_000


def model_importance(study: StudyLike, progress: Progress | None = None, **settings: Any) -> dict[str, float]:
    """For each column, the fidelity to itself that the model loses when it is shuffled. Largest first."""
    held_out, oracle = study.held_out, study.oracle
    if not oracle.can_ask:
        raise ModelError(f"{NO_MODEL} To see what it leans on, give the model as well.")
    if (n_columns := held_out.rows.shape[1]) > MOST_COLUMNS:
        raise TableError(
            f"The model's own importance is measured for up to {MOST_COLUMNS} columns, and it takes "
            f"{n_columns:,}. Go by the tree's."
        )
    target, rng = target_for(study.growth.answers, study.settings(**settings)), np.random.default_rng(0)
    n_rows = int(np.clip(_QUERIES // n_columns, _LEAST_ROWS, _MOST_ROWS))
    # A small table is repeated, so that each row meets many shuffled values.
    picked = np.resize(
        rng.permutation(len(held_out)), max(2, min(n_rows, share_of(oracle.affordable, n_columns)))
    )
    some, losses = held_out.take(picked), {}
    rows = as_frame(some.rows).reset_index(drop=True)
    for name in rows:
        shuffled = rows.copy(deep=False)
        shuffled[name] = pd.Series(rows[name].array.take(rng.permutation(len(rows))), dtype=rows[name].dtype)
        answered = oracle.ask_made_up(shuffled)
        target = target.including(some.answers).including(answered)
        losses[str(name)] = 1 - target.score(target.read(some.answers), target.read(answered)).value
        if progress:
            progress(len(losses) / n_columns)
    return dict(sorted(losses.items(), key=lambda loss: -loss[1]))
