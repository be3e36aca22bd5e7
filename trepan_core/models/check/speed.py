"""How many rows a slow model can be asked about, by its measured speed."""

import sys

from trepan_core.models.check.findings import Finding
from trepan_core.models.check.trials import Trial, Trials
from trepan_core.models.pace import Pace
from trepan_core.options import mention
from trepan_core.phrases import amount_words
from trepan_core.tables.subsets import sample_positions

ENOUGH = 100_000
"""Queries for a tree at the default settings."""
_TIMED_ROWS = (24, 200)
_LONG_ENOUGH = 0.4


def affordable_rows(trials: Trials, first: Trial) -> int | None:
    """None for a model that is fast enough. A small batch may show only what any call costs."""
    pace, seconds = trials.oracle.model.pace, trials.facts.options.seconds
    # A fast model always gets every batch, so that the count of queries does not depend on the clock.
    fewer = [trials.on(sample_positions(len(trials.rows), n)) for n in _TIMED_ROWS if n < len(trials.rows)]
    for some in [*fewer, trials]:
        some.one(first.way)
        is_slow = pace.rows_in(seconds) < ENOUGH
        if is_slow and pace.is_known and pace.seconds_per_row * len(some.rows) > _LONG_ENOUGH:
            break
    return rows if pace.is_known and (rows := pace.rows_in(seconds)) < ENOUGH else None


def rows_to_check(affordable: int | None) -> int:
    return max(30, affordable // 15) if affordable else sys.maxsize


def real_rows(affordable: int | None) -> int:
    """To grow from, and as many to hold out."""
    return max(30, affordable // 4) if affordable else sys.maxsize


def examples_per_node(affordable: int | None) -> int:
    """Growth asks about up to some 60 rows for each."""
    return share_of(affordable, 100)


def judge_speed(pace: Pace, affordable: int) -> Finding:
    milliseconds = amount_words(float(f"{1000 * pace.seconds_per_row:.2g}"))
    return Finding(
        "warning",
        f"The model takes about {milliseconds} ms a row, so it is asked about some "
        f"{affordable:,} rows for a tree, in about {affordable * pace.seconds_per_row:,.0f} seconds: at most "
        f"{real_rows(affordable):,} real ones to grow from, as many to judge by, and MIN_EXAMPLES_PER_NODE "
        f"{examples_per_node(affordable):,}. For a closer tree, raise {mention('seconds')}.",
    )


def share_of(affordable: int | None, parts: int) -> int:
    """One of so many parts of a tree's queries; no limit for a model that is fast enough."""
    return affordable // parts if affordable else sys.maxsize
