"""The Start page's table: the file, how to read it, and what each column is for."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.messages import message_text
from dashboard.sections.common.widgets import option_control, showing
from dashboard.sections.start.uploads import drop_zone
from dashboard.state.callbacks import callback
from dashboard.state.visit import Visit
from trepan_core.tables.reading.options import READING_OPTIONS

if TYPE_CHECKING:
    from dashboard.state.intake import Intake

ROLES = ("number", "category", "date", "label", "ignored")
PREVIEW_ROWS = 100


def table_card(visit: Visit, intake: "Intake | None") -> None:
    drop_zone("table", "Table")
    if visit.inputs.table is None:
        st.caption(
            "CSV, Excel, Parquet, ARFF or .npy, with the columns that the model takes. A label is optional."
        )
        return
    name = markdown_text(visit.inputs.table.name)
    if intake and intake.rows is not None:
        st.markdown(
            f":material/table: **{name}** · {len(intake.rows):,} rows, {intake.rows.shape[1]:,} columns"
        )
        label = showing("label", intake.label, partial(_choose_label, visit, intake.label))
        st.selectbox(
            "Label: the column with the true answer", list(intake.roles), None, placeholder="None", **label
        )
        for note in intake.notes:
            st.caption(f":material/info: {message_text(note)}")
    elif intake:
        st.markdown(f":red[:material/error:] **{name}** cannot be read")
    with st.container(horizontal=True, gap="xsmall"):
        with st.popover("Reading options"):
            _reading_options(visit)
        with st.popover("Test table"):
            _test_table(visit)


def _choose_label(visit: Visit, old: str | None, new: str | None) -> None:
    # Left without a role, the old label would be taken for the label again.
    if column := new or old:
        visit.load(visit.inputs.with_role(column, "label" if new else "ignored"))


def _reading_options(visit: Visit) -> None:
    def change(name: str, value: str | None) -> None:
        reading = {**visit.inputs.reading, name: value or ""}
        # These can rename the columns, and move the rows that a network of ours was kept from.
        visit.load(visit.inputs.changed(reading=reading, roles={}, is_ours=False))

    for name, option in READING_OPTIONS.items():
        option_control(option, visit.inputs.reading.get(name) or None, partial(change, name))


def _test_table(visit: Visit) -> None:
    st.caption("A quarter of the rows is set aside to judge the tree, unless you give other rows for that.")
    drop_zone("test", "Test table")
    if test := visit.inputs.test:
        without = visit.inputs.changed(test=None)
        st.button(
            f"Remove {markdown_text(test.name)}",
            icon=":material/close:",
            on_click=callback(visit.load, without),
        )


def columns_and_rows(visit: Visit, intake: "Intake") -> None:
    assert intake.rows is not None
    names, preview = list(intake.roles), intake.rows.head(PREVIEW_ROWS)
    # The editor keeps its edits for as long as it keeps its key, and they are in the roles by now.
    key = f"roles_{id(intake)}"

    def change_roles() -> None:
        inputs = intake.inputs
        for position, edit in st.session_state[key]["edited_rows"].items():
            inputs = inputs.with_role(names[position], edit["Role"])
        visit.load(inputs)

    roles, rows = st.columns([1, 2])
    with roles.card("Columns", caption="Double-click a role to correct it."):
        st.data_editor(
            {"Role": [str(role) for role in intake.roles.values()], "Column": names},
            column_config={"Role": st.column_config.SelectboxColumn(options=ROLES, required=True, width=100)},
            disabled=["Column"],
            key=key,
            on_change=callback(change_roles),
        )
    with rows.card("The first rows", caption="As they were read."):
        st.dataframe(preview, hide_index=True)
