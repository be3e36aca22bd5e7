"""The first run after installing compiles the kernels. This lets an interface say why it is waiting."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from numba.core.event import Event, Listener, install_listener


def on_first_compile(tell: Callable[[], object]) -> AbstractContextManager[object]:
    """Within this context, call `tell` once if a kernel turns out not to be in numba's cache."""
    return install_listener("numba:compile", _Once(tell))


class _Once(Listener):
    def __init__(self, tell: Callable[[], object]) -> None:
        self._pending = [tell]

    def on_start(self, event: Event) -> None:
        if self._pending:
            self._pending.pop()()

    def on_end(self, event: Event) -> None:
        pass
