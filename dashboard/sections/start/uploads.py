"""Drop zones that hand over their files and empty themselves: only the visit says what is loaded."""

from collections.abc import Callable

import streamlit as st
from streamlit.typing import UploadedFile

from dashboard.state.inputs import File


def drop_zone(name: str, label: str, several: bool = False) -> None:
    """Any extension will do: formats are recognised by content."""
    st.file_uploader(label, accept_multiple_files=several, key=_key(name), label_visibility="collapsed")


def receive(name: str, take: Callable[..., object]) -> None:
    """Call `take` with a zone's files. A callback could be cut short or repeated by a second upload."""
    given = st.session_state.get(_key(name))
    uploads = [
        one for one in (given if isinstance(given, list) else [given]) if isinstance(one, UploadedFile)
    ]
    if uploads:
        take(*(File(upload.name, upload.getvalue()) for upload in uploads))
        st.session_state[f"{name}_uploads"] += 1


def _key(name: str) -> str:
    return f"upload_{name}_{st.session_state.setdefault(f'{name}_uploads', 0)}"
