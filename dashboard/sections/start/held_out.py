"""Which rows judge the tree: a quarter set aside, or a table of their own."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.widgets import showing
from dashboard.sections.start.uploads import drop_zone
from dashboard.state.callbacks import callback
from dashboard.state.visit import Visit
from trepan_core.options import Option
from trepan_core.tables.reading.options import TEST_SHEET

if TYPE_CHECKING:
    from dashboard.state.intake import Intake


def held_out_choices(visit: Visit, intake: "Intake | None") -> None:
    def change(**changes: object) -> None:
        visit.load(visit.inputs.changed(**changes))

    st.caption("A quarter of the rows is set aside to judge the tree, unless you give a test table.")
    drop_zone("test", "Test table")
    if test := visit.inputs.test:
        sheets = intake.test_sheets if intake else []
        sheet_picker(TEST_SHEET, sheets, visit.inputs.test_sheet, lambda name: change(test_sheet=name))
        st.button(
            f"Remove {markdown_text(test.name)}",
            icon=":material/close:",
            on_click=callback(lambda: change(test=None, test_sheet=None)),
        )
    if intake and intake.rows is not None:
        st.selectbox(
            "Hold out together",
            list(intake.roles),
            None,
            help="A column whose equal values mark rows that belong together, such as one patient's visits. "
            "They stay on one side, so that the tree is judged on patients that it has not seen.",
            placeholder="None",
            **showing("hold_out_by", intake.hold_out_by, lambda name: change(hold_out_by=name)),
        )


def sheet_picker(
    option: Option, sheets: list[str], chosen: str | None, on_change: Callable[[str | None], object]
) -> None:
    """Only where there is a choice, or one to take back."""
    if len(sheets) > 1 or (sheets and chosen and chosen not in sheets):
        picked = showing(option.name, chosen if chosen in sheets else None, on_change)
        st.selectbox(option.label, sheets, None, placeholder="Choose", **picked)
