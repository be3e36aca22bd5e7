"""Pick a demo, or bring a table and a model."""

import streamlit as st

from dashboard.sections.common.frame import expiry_note
from dashboard.sections.common.undo import undo_line
from dashboard.sections.start.check_card import check_card
from dashboard.sections.start.demo_cards import demo_cards
from dashboard.sections.start.model_card import model_card
from dashboard.sections.start.recipe_card import recipe_card
from dashboard.sections.start.saved_tree import saved_tree
from dashboard.sections.start.table_card import columns_and_rows, table_card
from dashboard.sections.start.uploads import receive
from dashboard.state.visitors import current_visit

visit = current_visit()
receive("table", visit.give_table)
receive("model", lambda *files: visit.load(visit.inputs.with_parts(*files)))
receive("test", visit.give_test_table)
if visit.loading:
    visit.loading.wait(0.3)  # Most changes take less, and then the page need not flicker.
intake = visit.current_intake
undo_line(visit)
expiry_note(visit)

st.header("See what your model does, in rules that you can read aloud", anchor=False)
st.markdown(
    "TREPAN asks any model thousands of questions, and grows a small tree that gives the same answers. "
    "Try it on a trained network:"
)
demo_cards(then="grow")

st.subheader("Bring your own", anchor=False)
table, model, check = st.columns(3)
with table.card("Table", icon=":material/counter_1:"):
    table_card(visit, intake)
with model.card("Model", icon=":material/counter_2:"):
    model_card(visit, intake)
with check.card("Check", icon=":material/counter_3:"):
    check_card(visit, intake, is_above_recipe=True)

if intake and intake.check:
    recipe_card(visit, intake)
saved_tree(visit)
if intake and intake.rows is not None:
    columns_and_rows(visit, intake)
