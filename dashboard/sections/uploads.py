"""A drop zone that hands its files over and empties itself, so that only the visit says what is loaded."""

from collections.abc import Callable

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.inputs import File


def drop_zone(name: str, label: str, take: Callable[..., object], several: bool = False) -> None:
    """`take` gets each file as an argument. Any extension will do: formats are recognised by content."""
    count = f"{name}_uploads"
    key = f"upload_{name}_{st.session_state.setdefault(count, 0)}"

    def hand_over() -> None:
        value, context = st.session_state[key], get_script_run_ctx()
        if uploads := value if several else value and [value]:
            st.session_state[count] += 1
            take(*(File(upload.name, upload.getvalue()) for upload in uploads))
            # Streamlit would keep its copies until the tab closes.
            for upload in uploads:
                context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)  # type: ignore[union-attr]

    st.file_uploader(
        label, accept_multiple_files=several, key=key, on_change=hand_over, label_visibility="collapsed"
    )
