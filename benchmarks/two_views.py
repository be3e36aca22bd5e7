"""A page that draws one tree of 127 nodes, in our view or in Streamlit's, for `benchmarks.dashboard`."""

import streamlit as st

from dashboard.components.tree_view import tree_view
from dashboard.server.launch import free_port, server_settings
from tests.browser.serving import DEMOS
from trepan_core import Tree, explain, load_model, read_table


def large_tree() -> Tree:
    with load_model(DEMOS / "digits.onnx") as model:
        steps = explain(
            read_table(DEMOS / "digits.csv"), model, "digit", max_nodes=127, max_conditions=3
        ).steps
    return next(step.tree for step in steps if step.tree.n_nodes == 127)


def page() -> None:
    st.set_page_config(layout="wide")
    _, text, ours, theirs = (st.button(label) for label in ("Clear", "Text", "Ours", "Theirs"))
    if text:
        st.text("One line")
    if ours:
        tree_view(TREE, key="tree")
    if theirs:
        st.graphviz_chart(TREE.to_dot())


if __name__ == "__main__":
    TREE, port = large_tree(), free_port("127.0.0.1", [0])
    print(f"http://127.0.0.1:{port}", flush=True)
    st.App(page).run(config=server_settings("127.0.0.1", port))
