"""Rules and rows as sortable tables. A button in each line opens it on the Explore page."""

import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.state.callbacks import callback
from dashboard.state.workspace import Workspace
from trepan_core.evaluation.cases import Cases
from trepan_core.phrases import value_words
from trepan_core.result import Explanation
from trepan_core.tables.schema import column_names
from trepan_core.targets.rounding import rounded

MOST_ROWS, MOST_COLUMNS, MOST_LINES = 500, 100, 8


def rules_table(explanation: Explanation, on_open: Callable[[str], None]) -> None:
    """`on_open` gets the path of a leaf."""
    tree = explanation.tree
    leaves = sorted(tree.leaves, key=lambda leaf: -leaf.reach)
    rules, scores = [str(tree.rule(leaf)) for leaf in leaves], [explanation.score_at(leaf) for leaf in leaves]
    if tree.classes:
        figure, digits, values = "Model agrees", "%.1f%%", [100 * score.value for score in scores]
    else:
        figure, digits = "Typical miss", "%,.10g"
        values = [rounded(score.value, score.value / 10) if score.count else np.nan for score in scores]
    table = pd.DataFrame(
        {
            "open": "Show",
            "If": rules,
            "Then": [", ".join([tree.words(leaf), *leaf.remarks[:-1]]) for leaf in leaves],
            "Reach": [100 * leaf.reach for leaf in leaves],
            figure: values,
            "95% interval": [score.likely() if score.count else None for score in scores],
            "Held-out rows": [score.count for score in scores],
        }
    )
    columns = {
        "open": _opener("open_rule", lambda position: on_open(leaves[position].path)),
        "If": st.column_config.TextColumn(width=520, help="Double-click a long rule to see all of it."),
        "Then": st.column_config.TextColumn(width=130),
        "Reach": st.column_config.ProgressColumn(format="%.1f%%", min_value=0, max_value=100, width=120),
        figure: st.column_config.NumberColumn(format=digits),
    }
    n_lines = min(max(len(textwrap.wrap(rule, 80)) for rule in rules), MOST_LINES)
    height = 40 + min(len(rules) * (row_height := 16 + 19 * n_lines), 620)
    st.dataframe(
        table, height=height, hide_index=True, column_config=columns, row_height=row_height, placeholder="–"
    )


def rows_table(workspace: Workspace, cases: Cases, then: Callable[[], object]) -> None:
    """A click opens that row in what-if, and calls `then`."""

    def open_row(position: int) -> None:
        workspace.open_row(cases, position)
        then()

    target = cases.tree.target
    # Numbers stay numbers, so that their columns sort.
    shown_as = (
        target.words if cases.tree.classes else lambda answer: float(target.words(answer).replace(",", ""))
    )
    answers: dict[str, Any] = {
        "open": "What if",
        "Row": cases.names,
        "The model": [*map(shown_as, cases.model_answers)],
        "The tree": [*map(shown_as, cases.tree_answers)],
    }
    if cases.truth is not None:
        answers["The label"] = (
            [None if pd.isna(cell) else value_words(cell) for cell in cases.truth]
            if cases.tree.classes
            else pd.to_numeric(cases.truth, errors="coerce")
        )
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
