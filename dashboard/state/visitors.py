"""Finds a visitor's state again after a refresh, and lets go of it when they have left."""

import gc
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from secrets import token_urlsafe
from threading import RLock, Timer
from typing import NamedTuple

import streamlit as st

from dashboard.server.middleware import BROWSER_COOKIE
from dashboard.state.inputs import Inputs
from dashboard.state.visit import Visit, any_left_behind
from trepan_core.errors import TrepanError

MOST_VISITS = 100
KEEP_SECONDS = float(os.environ.get("TREPAN_KEEP_SECONDS", 15 * 60))
REFRESH_SECONDS = 30
"""A visitor who is away for longer is not merely refreshing, so their work is stopped."""

Key = tuple[str, str]
"""The browser's cookie, and the token in the address."""


@dataclass
class _Entry:
    visit: Visit = field(default_factory=Visit)
    n_tabs: int = 0
    left_at: float = 0.0


class Visits:
    def __init__(self) -> None:
        self.opening: Inputs | None = None
        """The files from the command line, with which every visit starts."""
        self._invitations: dict[str, Inputs] = {}
        self._entries: dict[Key, _Entry] = {}
        self._lock = RLock()
        self._timer: Timer | None = None

    def __getitem__(self, key: Key) -> Visit:
        return self._entries[key].visit

    def __len__(self) -> int:
        return len(self._entries)

    def invite(self, inputs: Inputs) -> str:
        """A token that starts a visit with these inputs."""
        self._invitations[token := token_urlsafe(16)] = inputs
        return token

    def arrive(self, browser: str, token: str) -> Key:
        """Count a tab in. A token that this browser was not given starts a new visit."""
        with self._lock:
            key = browser, token
            if key not in self._entries:
                self._make_room()
                key = browser, token_urlsafe(16)
                self._entries[key] = _Entry()
                if opening := self._invitations.get(token, self.opening):
                    self[key].load(opening)
                self[key].has_expired = bool(token) and token not in self._invitations
            self._entries[key].n_tabs += 1
            self._tidy_later()
            return key

    def leave(self, key: Key) -> None:
        with self._lock:
            if entry := self._entries.get(key):
                entry.n_tabs -= 1
                entry.left_at = time.monotonic()

    def tidy(self, now: float | None = None) -> None:
        with self._lock:
            self._timer = None
            for key, left_at in self._absent().items():
                away = (now or time.monotonic()) - left_at
                if away >= KEEP_SECONDS:
                    self._drop(key)
                elif away >= REFRESH_SECONDS:
                    self[key].stop_work()
            is_untidy = any_left_behind(entry.visit for entry in self._entries.values())
            if self._entries or is_untidy:
                self._tidy_later()
        # A worker process ends when its model is collected, and pages leave cycles behind. gc.freeze would
        # make this quicker, but would keep for ever whatever a page held at the time.
        if is_untidy:
            gc.collect()

    def close(self) -> None:
        with self._lock:
            for key in list(self._entries):
                self._drop(key)

    def _absent(self) -> dict[Key, float]:
        return {key: entry.left_at for key, entry in self._entries.items() if not entry.n_tabs}

    def _make_room(self) -> None:
        if len(self) >= MOST_VISITS:
            if not (absent := self._absent()):
                raise TrepanError(
                    f"This server already has {MOST_VISITS} visitors. Try again when one has left."
                )
            self._drop(min(absent, key=absent.__getitem__))

    def _drop(self, key: Key) -> None:
        self._entries.pop(key).visit.cancel()

    def _tidy_later(self) -> None:
        if self._timer is None:
            self._timer = Timer(min(REFRESH_SECONDS, KEEP_SECONDS) / 2, self.tidy)
            self._timer.daemon = True
            self._timer.start()


VISITS = Visits()


def current_visit() -> Visit:
    return VISITS[current_tab().key]


def keep_token_in_address() -> None:
    _, token = current_tab().key
    if st.query_params.get("visit") != token:
        st.query_params["visit"] = token


class Tab(NamedTuple):
    key: Key
    callbacks: list[Callable[[], object]]
    """Oldest first. Two tabs of one visit can show different pages, so each has its own."""


# Streamlit releases a session's resources when its tab disconnects: that is how we learn of leaving.
@st.cache_resource(scope="session", show_spinner=False, on_release=lambda tab: VISITS.leave(tab.key))
def current_tab() -> Tab:
    key = VISITS.arrive(st.context.cookies.get(BROWSER_COOKIE, ""), st.query_params.get("visit", ""))
    return Tab(key, [])
