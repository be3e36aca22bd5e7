"""Downloads that the page itself makes, after a click.

`st.download_button` makes a file outside the page's run: it misses a setting that was typed just before the
click, and shows every error as "Failed to generate file".
"""

from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from time import monotonic

import streamlit as st

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
# The next run can replace a page before the browser has drawn it, so a file is sent again for a while. A
# receipt from the browser would start a run of its own, in which Streamlit can lose the next click.
_RESEND_SECONDS = 20


@dataclass
class FileSaver:
    """Keep it between runs."""

    files: list[dict[str, str]] = field(default_factory=list)
    _first_sent: dict[str, float] = field(default_factory=dict)

    def add(self, name: str, mime: str, content: bytes) -> None:
        file = {"token": token_hex(8), "name": name, "mime": mime, "base64": b64encode(content).decode()}
        self.files.append(file)

    def send(self, key: str) -> None:
        now = monotonic()
        self._first_sent = {file["token"]: self._first_sent.get(file["token"], now) for file in self.files}
        self.files = [file for file in self.files if now - self._first_sent[file["token"]] < _RESEND_SECONDS]
        st.components.v2.component("file_saver", js=_SCRIPT)(key=key, data=self.files)
