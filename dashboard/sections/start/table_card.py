"""The Start page's table: the file, how to read it, and what each column is for."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.messages import message_text
from dashboard.sections.common.widgets import option_control, showing
from dashboard.sections.start.held_out import held_out_choices, sheet_picker
from dashboard.sections.start.uploads import drop_zone
from dashboard.state.callbacks import callback
from dashboard.state.visit import Visit
from trepan_core.tables.reading.options import READING_OPTIONS, SHEET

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
    # One container, so that an open popover keeps its place whatever is said above it.
    with st.container():
        _summary(visit, intake, markdown_text(visit.inputs.table.name))
    with st.container(horizontal=True, gap="xsmall"):
        with st.popover("Reading options"):
            for option in (one for one in READING_OPTIONS.values() if one is not SHEET):
                value = visit.inputs.reading.get(option.name)
                option_control(option, value, partial(_read_with, visit, option.name))
        with st.popover("Held-out rows"):
            held_out_choices(visit, intake)


def _summary(visit: Visit, intake: "Intake | None", name: str) -> None:
    if intake is None:
        return
    if (rows := intake.rows) is not None:
        st.markdown(f":material/table: **{name}** · {len(rows):,} rows, {rows.shape[1]:,} columns")
    elif len(intake.sheets) > 1:
        st.markdown(f":material/table: **{name}** · {len(intake.sheets):,} sheets")
    else:
        st.markdown(f":red[:material/error:] **{name}** cannot be read")
    chosen = visit.inputs.reading.get(SHEET.name)
    sheet_picker(SHEET, intake.sheets, chosen, partial(_read_with, visit, SHEET.name))
    if rows is not None:
        label = showing("label", intake.label, partial(_choose_label, visit, intake.label))
        st.selectbox(
            "Label: the column with the true answer", list(intake.roles), None, placeholder="None", **label
        )
        for note in intake.notes:
            st.caption(f":material/info: {message_text(note)}")


def _choose_label(visit: Visit, old: str | None, new: str | None) -> None:
    if new:
        visit.load(visit.inputs.with_role(new, "label"))
    elif old:
        visit.load(visit.inputs.without_label(old))


def _read_with(visit: Visit, name: str, value: str | None) -> None:
    visit.load(visit.inputs.with_reading(name, value))


def columns_and_rows(visit: Visit, intake: "Intake") -> None:
    assert intake.rows is not None
    names, preview = list(intake.roles), intake.rows.head(PREVIEW_ROWS)
    # The editor keeps its edits for as long as it keeps its key, and they are in the roles by now.
    key = f"roles_{id(intake)}"

    def change_roles() -> None:
        inputs = intake.inputs
        for position, edit in st.session_state[key]["edited_rows"].items():
            if names[position] == intake.label:
                inputs = inputs.without_label(names[position])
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
