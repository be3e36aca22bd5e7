from datetime import date, datetime

import pandas as pd

from trepan_core import explain


def test_what_if_edits_a_date_and_a_time_with_a_calendar(app):
    days = pd.date_range("2022-01-01", periods=20).strftime("%d/%m/%Y")
    hours = pd.date_range("2022-01-01", periods=20, freq="h")
    rows = pd.MultiIndex.from_product([days, hours], names=["opened", "seen"]).to_frame(index=False)

    def model(rows):
        is_late = rows.opened.isin(days[15:]) & (rows.seen >= "2022-01-01 15:00")
        return is_late.map({True: "late", False: "early"})

    app.upload("saved", "tree.json", explain(rows, model).to_json().encode()).settle()
    app.go_to("explore").settle().open_tab("explore_panel", "What if")
    assert "early**" in app.text
    app.widget("date_input", "cell_opened").set_value(date(2022, 1, 16))
    app.run().widget("datetime_input", "cell_seen").set_value(datetime(2022, 1, 1, 15, 30))
    assert "late**" in app.run().text
    assert app.visit.workspace.row["opened"] == datetime(2022, 1, 16)
