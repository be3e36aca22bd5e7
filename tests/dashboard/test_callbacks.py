import ast
import re
from pathlib import Path

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

import dashboard
from dashboard.state.visitors import VISITS


def unwrapped(source):
    """What is handed to Streamlit to call later, but not through `callback`."""
    for node in ast.walk(ast.parse(source)):
        given = [one for one in getattr(node, "decorator_list", []) if ast.unparse(one) == "st.fragment"]
        if isinstance(node, ast.Call):
            name = ast.unparse(node.func)
            # Our own functions are called by a bare name, and wrap what they are given.
            if "." in name or name == "component":
                given += [
                    one.value for one in node.keywords if re.match("on_(?!release|script)", one.arg or "")
                ]
            if name == "st.fragment":
                given += node.args[:1] or [node]
            if name.endswith(".download_button"):
                given += node.args[1:2] + [one.value for one in node.keywords if one.arg == "data"]
        yield from (text for text in map(ast.unparse, given) if not text.startswith(("callback(", "'")))


def test_every_callback_is_wrapped():
    assert list(unwrapped("st.button('Go', on_click=go)\n@st.fragment\ndef f(): ...")) == [
        "st.fragment",
        "go",
    ]
    for path in Path(dashboard.__file__).parent.rglob("*.py"):
        assert list(unwrapped(path.read_text("utf-8"))) == [], path


def counting_page():
    import streamlit as st

    from dashboard.state.callbacks import callback, replacing_callbacks

    with replacing_callbacks():
        if st.session_state.get("cut_short"):
            st.stop()
        st.button("Count", on_click=callback(st.session_state.setdefault("clicks", []).append, 1))
        st.session_state.setdefault("keys", []).append(callback(lambda: "here"))


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.setattr(type(st.context), "cookies", {})
    yield AppTest.from_function(counting_page, default_timeout=120).run()
    st.cache_resource.clear()
    VISITS.close()


def test_callbacks_last_until_the_next_page_is_complete(screen):
    [key] = screen.session_state["keys"]
    screen.session_state["cut_short"] = True
    screen.run()
    assert key() == "here"
    screen.session_state["cut_short"] = False
    screen.run()
    assert key() is None


def test_a_click_with_a_stale_key_only_redraws_the_page(screen):
    st.cache_resource.clear()  # As when the tab disconnects.
    screen.button[0].click().run()
    assert not screen.exception
    assert screen.session_state["clicks"] == []
    screen.button[0].click().run()
    assert screen.session_state["clicks"] == [1]
