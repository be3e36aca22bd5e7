"""Class probabilities: the class tree's sliders, over the loaded model or over made-up classes."""

import streamlit as st

from dashboard.charts.class_charts import MOST_CLASSES, flow_icicle, probability_bars
from dashboard.components.class_sliders import class_sliders
from dashboard.sections.classes.choices import (
    choose_shape,
    choose_start,
    derived_shape,
    equal_start,
    made_up_names,
)
from dashboard.sections.classes.findings import class_findings
from dashboard.sections.common.chart import show_chart
from dashboard.sections.common.messages import show_problem
from dashboard.sections.common.waiting import need_explanation, need_workspace
from dashboard.state.callbacks import callback
from dashboard.state.visitors import current_visit
from trepan_core.errors import TrepanError

visit = current_visit()
workspace = need_workspace("Class probabilities") if visit.workspace or visit.is_loading else None
tree = need_explanation(workspace).tree if workspace else None
choices = workspace.choices if workspace else visit.choices
if tree and not tree.classes:
    is_regression = workspace is not None and workspace.run.settings.probability_of is None
    way_out = (
        "Load a classifier on Start." if is_regression else "Turn off “Imitate its probability” on Grow."
    )
    st.info(f"This page needs classes, and this tree gives numbers. {way_out}")
    st.stop()
if tree and len(tree.classes) < 2:
    st.info("The model gives every row the same class, so there is nothing to weigh it against.")
    st.stop()

try:
    with (controls := st.container(horizontal=True, gap="medium")):
        if workspace and tree:
            names = tree.target.legend
            start, derived = choose_start(workspace, tree), derived_shape(workspace, tree, names)
        else:
            names = made_up_names(choices)
            start, derived = equal_start(len(names)), None
    classes = choose_shape(controls, choices, names, derived)
except TrepanError as error:
    show_problem(error)
    st.stop()
st.markdown(start.caption)


def sliders_and_charts() -> None:
    sliders, charts = st.columns([5, 2], gap="medium")
    with sliders:
        now = class_sliders(classes, start, choices, key="class_sliders")
    with charts.container(gap="xsmall"):
        st.markdown("**Class probabilities**" if len(names) <= MOST_CLASSES else "**Likeliest classes**")
        show_chart(
            probability_bars(classes, now, start.probabilities), "Each class's probability", "class_bars"
        )
        st.markdown("**Where the probability flows**")
        show_chart(flow_icicle(classes, now), "How the probability divides at each branch", "class_flow")


st.fragment(callback(sliders_and_charts))()

if workspace and workspace.study and tree:
    class_findings(workspace, workspace.study, tree, classes)
else:
    st.page_link(
        "app_pages/start.py",
        label="Load a table and its model to see which distinctions the decision tree misses",
        icon=":material/upload_file:",
    )

st.subheader("Balanced log-odds", anchor=False)
formula, meaning = st.columns([1, 2], gap="medium", vertical_alignment="center")
formula.latex(
    r"z = \log\frac{P_\blacktriangle}{P_\blacktriangledown}"
    r" + \log\frac{n_\blacktriangledown}{n_\blacktriangle}"
)
meaning.markdown(
    "*P* is the probability on one side of a branch, and *n* the number of classes there. The second term "
    "makes every *z* zero when all classes are equally likely. So on a lopsided branch, *z* > 0 says that "
    "the upper side has more than its fair share, which need not make it the likelier. Any *K* − 1 numbers "
    "give *K* probabilities that add up to 1. The balanced form is due to Sean E. Lake."
)
