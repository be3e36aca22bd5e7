"""Long work, off the page's thread. Jobs queue, so that a classroom does not fight for the cores."""

import logging
import os
from collections.abc import Callable
from concurrent import futures
from threading import Event
from typing import Generic, TypeVar

from trepan_core.errors import Fix, TrepanError
from trepan_core.models.pace import reporting_to

T = TypeVar("T")

UNEXPECTED = "Something went wrong on our side. Try again; the server's log has the details."
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Work of many fits has a queue of its own, or two sweeps would hold up everybody's next tree.
_QUICK = futures.ThreadPoolExecutor(max(2, _CORES), "quick-job")
_LONG = futures.ThreadPoolExecutor(1, "long-job")


class _Cancelled(Exception):
    pass


class Job(Generic[T]):
    """Queues `work(job)`, which must not call Streamlit. Ends with a `result`, a `problem`, or cancelled."""

    def __init__(self, work: Callable[["Job[T]"], T], *, long: bool = False) -> None:
        self.result: T | None = None
        self.problem: str | None = None
        self.fixes: tuple[Fix, ...] = ()
        self.share: float | None = None
        self.asking: tuple[float, float] | None = None
        """While a slow model is being asked: the share of the rows that are done, and the seconds left."""
        self.cancelled = Event()
        self._future = (_LONG if long else _QUICK).submit(self._do, work)

    def report(self, share: float) -> None:
        """The engine's `progress`: notes the share of the work that is done, and ends cancelled work."""
        if self.cancelled.is_set():
            raise _Cancelled
        self.share = share

    def _report_asking(self, share: float, seconds_left: float) -> None:
        if self.cancelled.is_set():
            raise _Cancelled
        self.asking = (share, seconds_left) if share < 1 else None

    def cancel(self) -> None:
        if not self.is_done:
            self.cancelled.set()
            self._future.cancel()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it is done by then."""
        return self.is_done or bool(futures.wait([self._future], seconds).done)

    @property
    def is_done(self) -> bool:
        return self._future.done()

    @property
    def is_queued(self) -> bool:
        return not (self._future.running() or self.is_done)

    def _do(self, work: Callable[["Job[T]"], T]) -> None:
        try:
            with reporting_to(self._report_asking):
                self.result = work(self)
        except _Cancelled:
            pass
        except TrepanError as error:
            self.problem, self.fixes = getattr(error, "problem", str(error)), getattr(error, "fixes", ())
        except MemoryError:
            self.problem = "The server ran out of memory. Try smaller settings, or a sample of the rows."
        except Exception:
            logging.getLogger(__name__).exception("A job failed")
            self.problem = UNEXPECTED
