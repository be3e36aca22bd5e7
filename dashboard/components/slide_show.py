"""Slides over the whole window, as a Streamlit component.

Hooks for browser tests: the show is `[data-role=slide-show]`, with `data-step` and `data-steps`. A node is
`[data-path=yn]`, and its place in the overview `[data-small=yn]`.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import streamlit as st

from dashboard.state.callbacks import callback
from trepan_core.export.talk.markup import slide_html
from trepan_core.export.talk.slides import Slide

SCRIPT, STYLE = (Path(__file__).with_suffix(suffix).read_text("utf-8") for suffix in (".js", ".css"))


def slide_show(decks: Mapping[str, Sequence[Slide]], talk_id: str, on_leave: Callable[[], None]) -> None:
    """`decks` are by name. After a refresh, the same `talk_id` goes on where it was."""
    component = st.components.v2.component("slide_show", js=SCRIPT, css=STYLE)
    component(
        key=f"talk_{talk_id}",
        data={"decks": as_plain(decks), "id": talk_id},
        on_leave_change=callback(on_leave),
    )


def as_plain(decks: Mapping[str, Sequence[Slide]]) -> list[dict[str, object]]:
    return [
        {"name": name, "slides": [{"html": slide_html(one), "subject": one.subject} for one in slides]}
        for name, slides in decks.items()
    ]
