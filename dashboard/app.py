"""The frame around every page."""

import streamlit as st

from dashboard.demos import ASSETS
from dashboard.sections.common.frame import beyond_the_theme, expiry_note
from dashboard.sections.common.undo import undo_line
from dashboard.sections.common.widgets import follow_link
from dashboard.server.warm_up import import_engine, warm_up
from dashboard.state.callbacks import replacing_callbacks
from dashboard.state.visitors import current_visit, keep_token_in_address

LOGO = str(ASSETS / "logo" / "mark.svg")


def show_page() -> None:
    start = st.Page("app_pages/start.py", title="Start", icon=":material/upload_file:", default=True)
    pages = [
        start,
        st.Page("app_pages/grow.py", title="Grow", icon=":material/account_tree:"),
        st.Page("app_pages/explore.py", title="Explore", icon=":material/search:"),
        st.Page("app_pages/classes.py", title="Class probabilities", icon=":material/tune:"),
        st.Page("app_pages/trust.py", title="Trust", icon=":material/verified:"),
        st.Page("app_pages/audit.py", title="Audit", icon=":material/fact_check:"),
        st.Page("app_pages/learn.py", title="Learn", icon=":material/school:"),
        st.Page("app_pages/present.py", title="Present", visibility="hidden"),
    ]
    current_visit()  # A full server refuses the visitor before anything is drawn.
    # First, or the browser would fetch the page's own icon from Google for its tab.
    st.set_page_config(page_icon=LOGO, layout="wide")
    page = st.navigation(pages, position="top")
    st.set_page_config(f"{page.title} · TREPAN")
    keep_token_in_address()
    follow_link()
    warm_up()

    with replacing_callbacks():
        st.logo(LOGO, size="large")
        beyond_the_theme()
        if page.title != start.title:
            import_engine()
            # First, as a page may stop early. Start does this itself, once it has taken its uploads.
            undo_line(current_visit())
            expiry_note(current_visit())
        page.run()


if __name__ == "__main__":
    show_page()
