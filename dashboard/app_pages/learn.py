"""TREPAN on two columns, step by step."""

from typing import Any

import streamlit as st

from dashboard.charts.lesson_map import lesson_map
from dashboard.components.tree_view import growth_view
from dashboard.sections.common.chart import show_chart
from dashboard.sections.common.progress import outcome
from dashboard.sections.common.widgets import kept
from dashboard.state.callbacks import callback
from dashboard.state.jobs import Job
from dashboard.state.visitors import current_visit
from trepan_core.lesson import MODELS, N_HELD_OUT, N_REAL, Lesson, lesson
from trepan_core.settings import SETTINGS, Settings

STAGES = {
    "1. Pick a leaf": "The one that holds the most of the tree's mistakes comes next. So the first few nodes "
    "matter most, and growth can stop at any size: that is MAX\\_NODES.",
    "2. Ask the model": f"There are only {N_REAL} real rows, and a deep leaf holds few. TREPAN makes up rows "
    "inside the leaf and asks the model about them, until it has MIN\\_EXAMPLES\\_PER\\_NODE.",
    "3. Find a test": "It takes the best single condition, and adds more while they help. A test such as "
    "“at least 2 of these 3” says in one node what would otherwise take five.",
    "4. Split or stop": "If the model gives one answer nearly everywhere in the leaf, it stays a leaf. "
    "Otherwise it splits in two, and we pick again.",
}
DEFAULTS = {
    "lesson_model": "Wave",
    "lesson_nodes": 15,
    "lesson_examples": 500,
    "lesson_conditions": 3,
    "lesson_pairs": False,
}
LESSONS: dict[str, tuple[dict[str, Any], str]] = {
    "1. Why ask the model": (
        {"lesson_examples": 0},
        f"With only {N_REAL} rows to go by, the tree stops early. Now raise MIN\\_EXAMPLES\\_PER\\_NODE.",
    ),
    "2. A staircase in one test": (
        {"lesson_model": "Slope", "lesson_nodes": 3},
        "One test of “at least 2 of these 3” cuts a staircase. Now raise MAX\\_NODES.",
    ),
    "3. A slope in one condition": (
        {"lesson_model": "Slope", "lesson_nodes": 3, "lesson_pairs": True},
        "A condition on two columns follows the slope. Switch that off to see the staircase.",
    ),
    "4. Fewer nodes": (
        {"lesson_model": "Corner", "lesson_conditions": 1},
        "With one condition in a test, the corner takes five nodes. Now allow two, and it takes three.",
    ),
}
"""How each differs from the defaults, and what to see. Each sets every control, so none spoils the next."""


# No visitor's data is in a lesson, so a class can share them.
@st.cache_resource(max_entries=64, show_spinner=False, validate=lambda job: job.problem is None)
def lesson_job(
    model: str, max_nodes: int, min_examples: int, max_conditions: int, pairs: bool
) -> Job[Lesson]:
    return Job(lambda _: lesson(model, Settings(max_nodes, min_examples, max_conditions, pairs=pairs)))


def tied(key: str) -> dict[str, Any]:
    return kept(choices, key, DEFAULTS[key])


choices = current_visit().choices
with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    for title, (changes, _) in LESSONS.items():
        st.button(title, on_click=callback(choices.update, DEFAULTS | changes), size="small")
    now = {key: choices.get(key, default) for key, default in DEFAULTS.items()}
    hints = (hint for changes, hint in LESSONS.values() if now == DEFAULTS | changes)
    st.caption(next(hints, "Each button sets up a lesson."), width="content")

model_box, nodes_box, examples_box, conditions_box = st.columns(4, gap="medium")
with model_box.container(gap="xxsmall"):
    model = st.segmented_control("The model", MODELS, required=True, width="stretch", **tied("lesson_model"))
    st.caption("It says whether a plant thrives. TREPAN cannot see its boundary; it can only ask.")
with nodes_box.container(gap=None):
    max_nodes = st.slider(SETTINGS["max_nodes"].label, 1, 41, step=2, **tied("lesson_nodes"))
    st.caption("More nodes hug the curve more closely, and take longer to read.")
with examples_box.container(gap=None):
    examples = st.select_slider(
        SETTINGS["min_examples_per_node"].label,
        (0, 30, 100, 200, 500, 1_000),
        **tied("lesson_examples"),
    )
    st.caption("At 0, deep splits rest on a handful of real rows. Queries fill the gaps.")
with conditions_box.container(gap=None):
    conditions = st.slider(f"{SETTINGS['max_conditions'].label} · m of n", 1, 5, **tied("lesson_conditions"))
    pairs = st.toggle(SETTINGS["pairs"].label, help=SETTINGS["pairs"].help, **tied("lesson_pairs"))

recipe = model, max_nodes, examples, conditions, pairs
result = outcome(lesson_job(*recipe), "Growing")


def map_and_tree(result: Lesson) -> None:
    map_box, tree_box = st.columns([5, 6], gap="medium")
    with tree_box:
        steps = result.explanation.steps
        shown = growth_view(
            steps, run_id=str(recipe), key="lesson", report_steps=True, height=480, fill_but=235
        )
    with map_box.container(gap="xxsmall", height="stretch"):
        fidelity = result.explanation.held_out.by_step[shown.step]
        st.markdown(
            f"**It agrees with the model on {fidelity.value:.1%}** of {N_HELD_OUT:,} new rows, "
            f"after {steps[shown.step].n_queries - steps[0].n_queries:,} queries."
        )
        figure = lesson_map(result, shown.step, shown.selected)
        show_chart(figure, "The tree's regions and the model's boundary", "map", height="stretch")


if result:
    st.fragment(callback(map_and_tree, result))()

st.subheader("How TREPAN works", anchor=False)
for box, (title, text) in zip(st.columns(len(STAGES)), STAGES.items(), strict=True):
    box.card(title).markdown(text)
