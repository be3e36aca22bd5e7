"""How fast a model answers, and so how large its batches are and how many rows it can be asked about."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import floor, inf, log10
from time import perf_counter

from trepan_core import limits

MOST_ROWS = 16_384
MOST_CELLS = 4_000_000
"""Of one batch, so that a wide model keeps to the cap on memory."""
_FIRST_ROWS = 8
_BATCH_SECONDS = 2.0
_WORTH_SHOWING = 3.0

Progress = Callable[[float, float], object]
"""Gets the share of the rows that a slow model has answered, and the seconds left. It may raise to stop."""


def _on_terminal(share: float, seconds_left: float) -> None:
    line = f"Asking the model: {share:.0%}, about {seconds_left:,.0f} s left" if share < 1 else ""
    print(f"\r{line:<50}\r", end="", file=sys.stderr, flush=True)


_progress: ContextVar[Progress] = ContextVar("progress", default=_on_terminal)


@contextmanager
def reporting_to(progress: Progress) -> Iterator[None]:
    """For the questions that this thread asks. Otherwise progress goes to standard error."""
    token = _progress.set(progress)
    try:
        yield
    finally:
        _progress.reset(token)


class Pace:
    def __init__(self) -> None:
        self.seconds_per_row = inf
        """The best that was seen: a small batch, a first call or a busy machine can only look slower."""
        self._quickest_call, self._longest_call = inf, 0.0

    def batches(self, n_rows: int, width: int) -> Iterator[slice]:
        """Times the work that the caller does with each."""
        done, is_shown, began = 0, False, perf_counter()
        while done < n_rows:
            size, start = min(self._batch_rows(width), n_rows - done), perf_counter()
            yield slice(done, done + size)
            seconds, done = perf_counter() - start, done + size
            self.seconds_per_row = min(self.seconds_per_row, seconds / size)
            self._quickest_call = min(self._quickest_call, seconds)
            self._longest_call = max(self._longest_call, seconds)
            left = (n_rows - done) * self.seconds_per_row
            # Small batches make a fast model look slow, so it must have taken a while already.
            if is_shown := is_shown or (
                perf_counter() - began > _WORTH_SHOWING / 2 and left > _WORTH_SHOWING
            ):
                _progress.get()(done / n_rows, left)

    @property
    def is_known(self) -> bool:
        """Whether a batch has been large enough to show more than what any call costs."""
        return self._longest_call > 2 * self._quickest_call

    def rows_in(self, seconds: float) -> int:
        """Rounded down to 1, 2, 3 or 5 times a power of ten, so that noise seldom changes a tree."""
        rows = max(seconds / max(self.seconds_per_row, 1e-9), 1)
        unit = 10 ** floor(log10(rows))
        return max(step * unit for step in (1, 2, 3, 5) if step * unit <= rows)

    def _batch_rows(self, width: int) -> int:
        if self.seconds_per_row == inf:
            return _FIRST_ROWS
        # A model that takes long over any call, as a remote one does, gains from few and large ones.
        seconds = min(max(_BATCH_SECONDS, 4 * self._quickest_call), limits.MAX_SECONDS_PER_CALL / 4)
        return max(1, min(int(seconds / max(self.seconds_per_row, 1e-9)), MOST_ROWS, MOST_CELLS // width))
