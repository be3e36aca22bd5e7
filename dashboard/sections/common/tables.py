"""Rules and rows as sortable tables. A button in each line opens it on the Explore page."""

import textwrap
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.state.callbacks import callback
from dashboard.state.workspace import Workspace
from trepan_core.evaluation.cases import Cases
from trepan_core.phrases import percent, value_words
from trepan_core.result import Explanation
from trepan_core.tables.schema import column_names

MOST_ROWS, MOST_COLUMNS, MOST_LINES = 500, 100, 8


def rules_table(explanation: Explanation, on_open: Callable[[str], None]) -> None:
    """`on_open` gets the path of a leaf."""
    rules = explanation.to_rules().sort_values("reach", ascending=False, kind="stable")
    intervals = zip(rules["fidelity_low"], rules["fidelity_high"], rules["held_out_rows"], strict=True)
    table = pd.DataFrame(
        {
            "open": "Show",
            "If": rules["rule"],
            "Then": rules["class"].map(value_words),
            "Reach": 100 * rules["reach"],
            "Model agrees": 100 * rules["fidelity"],
            "95% interval": [
                f"{percent(low)} to {percent(high)}" if count else None for low, high, count in intervals
            ],
            "Held-out rows": rules["held_out_rows"],
        }
    )
    columns = {
        "open": _opener("open_rule", lambda position: on_open(rules.index[position])),
        "If": st.column_config.TextColumn(width=600, help="Double-click a long rule to see all of it."),
        "Then": st.column_config.TextColumn(width=130),
        "Reach": st.column_config.ProgressColumn(format="%.1f%%", min_value=0, max_value=100, width=120),
        "Model agrees": st.column_config.NumberColumn(format="%.1f%%"),
    }
    n_lines = min(max(len(textwrap.wrap(rule, 92)) for rule in rules["rule"]), MOST_LINES)
    height = 40 + min(len(rules) * (row_height := 16 + 19 * n_lines), 620)
    st.dataframe(
        table, height=height, hide_index=True, column_config=columns, row_height=row_height, placeholder="–"
    )


def rows_table(workspace: Workspace, cases: Cases, then: Callable[[], object]) -> None:
    """A click opens that row in what-if, and calls `then`."""

    def open_row(position: int) -> None:
        workspace.open_row(cases, position)
        then()

    words = cases.tree.target.words
    answers: dict[str, Any] = {
        "open": "What if",
        "Row": cases.names,
        "The model": [*map(words, cases.model_answers)],
        "The tree": [*map(words, cases.tree_answers)],
    }
    if cases.truth is not None:
        answers["The label"] = [None if pd.isna(cell) else value_words(cell) for cell in cases.truth]
    shown = list(dict.fromkeys([*cases.tree.tested_columns, *cases.tree.schema.names]))[:MOST_COLUMNS]
    table = pd.concat([pd.DataFrame(answers), cases.rows[shown].reset_index(drop=True)], axis=1).head(
        MOST_ROWS
    )
    # The table may have a column of the same name as one of ours.
    table.columns = column_names(table)
    st.dataframe(
        table,
        hide_index=True,
        height=min(37 + 33 * len(table), 560),
        column_config={"open": _opener("open_row", open_row)},
        placeholder="missing",
    )
    if len(cases) > MOST_ROWS:
        st.caption(f"The first {MOST_ROWS} of {len(cases):,}.")


def _opener(key: str, on_click: Callable[[int], None]) -> Any:
    return st.column_config.ButtonColumn(
        "", width=76, key=key, on_click=callback(lambda: on_click(st.session_state[key].row))
    )
