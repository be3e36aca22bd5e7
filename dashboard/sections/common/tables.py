"""Rules and rows as sortable tables. A button in each line opens it on the Explore page."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.state.callbacks import callback
from dashboard.state.workspace import Workspace
from trepan_core.evaluation.cases import Cases
from trepan_core.result import Explanation
from trepan_core.tables.schema import as_category, column_names
from trepan_core.targets import Numbers
from trepan_core.targets.rounding import rounded
from trepan_core.tree import Node

MOST_ROWS, MOST_COLUMNS, MOST_LINES = 500, 100, 8
_WRAPPING = 66
"""Streamlit wraps text only in rows this tall."""


def rules_table(explanation: Explanation, leaves: list[Node], on_open: Callable[[str], None]) -> None:
    """`on_open` gets the path of a leaf."""
    tree = explanation.tree
    rules, scores = [str(tree.rule(leaf)) for leaf in leaves], [explanation.score_at(leaf) for leaf in leaves]
    if tree.classes:
        figure, digits, values = "Model agrees", "%.1f%%", [100 * score.value for score in scores]
    else:
        figure, digits = "Typical miss", "%,.10g"
        values = [rounded(score.value, score.value / 10) if score.count else np.nan for score in scores]
    table = pd.DataFrame(
        {
            "open": "Show",
            "Rule": [tree.rule_numbers[leaf.path] for leaf in leaves],
            "If": rules,
            "Then": [", ".join([tree.words(leaf), *tree.remarks(leaf)[:-1]]) for leaf in leaves],
            "Reach": [100 * leaf.reach for leaf in leaves],
            figure: values,
            "95% interval": [score.likely() if score.count else None for score in scores],
            "Held-out rows": [score.count for score in scores],
        }
    )
    if explanation.held_out.outcomes:
        table.insert(7, "In reality", [explanation.outcome_at(leaf) or None for leaf in leaves])
    columns = {
        "open": _opener("open_rule", lambda position: on_open(leaves[position].path)),
        "If": st.column_config.TextColumn(width=400, help="Double-click a long rule to see all of it."),
        "Then": st.column_config.TextColumn(width=110),
        "Reach": st.column_config.ProgressColumn(format="%.1f%%", min_value=0, max_value=100, width=100),
        figure: st.column_config.NumberColumn(format=digits),
    }
    n_lines = min(max(len(textwrap.wrap(rule, 60)) for rule in rules), MOST_LINES)
    height = 40 + min(len(rules) * (row_height := max(16 + 19 * n_lines, _WRAPPING * (n_lines > 1))), 620)
    st.dataframe(
        table, height=height, hide_index=True, column_config=columns, row_height=row_height, placeholder="–"
    )


def rows_table(
    workspace: Workspace,
    cases: Cases,
    then: Callable[[], object],
    counterpart: pd.Series | None = None,
    first: Sequence[str] = (),
    key: str = "",
) -> None:
    """A click opens that row in what-if, and calls `then`. The columns `first` lead those of the table."""

    def open_row(position: int) -> None:
        workspace.open_row(cases, position)
        then()

    target = cases.tree.target
    # Numbers stay numbers, so that their columns sort.
    shown_as = target.rounded if isinstance(target, Numbers) else target.words
    answers: dict[str, Any] = {
        "open": "What if",
        "Row": cases.names,
        "The model": [*map(shown_as, cases.model_answers)],
    }
    if counterpart is not None:
        is_number = isinstance(target, Numbers)
        answers[str(counterpart.name)] = [
            *(counterpart.map(shown_as, "ignore") if is_number else counterpart)
        ]
    answers["The tree"] = [*map(shown_as, cases.tree_answers)]
    if cases.truth is not None:
        answers["The label"] = (
            [None if pd.isna(cell) else target.class_words(cell) for cell in cases.truth]
            if cases.tree.classes
            else pd.to_numeric(cases.truth, errors="coerce")
        )
    names = dict.fromkeys([*first, *cases.tree.tested_columns, *cases.tree.schema.names])
    shown = [name for name in names if name in cases.tree.schema.positions][:MOST_COLUMNS]
    cells = cases.rows[shown].head(MOST_ROWS).reset_index(drop=True)
    for column in (cases.tree.schema[name] for name in shown):
        if column.display_categories:
            cells[column.name] = [
                None if one is None else column.words_for(as_category(one))
                for one in column.plain(cells[column.name])
            ]
    titles = [cases.tree.schema[name].title_with_unit for name in shown]
    table = pd.concat([pd.DataFrame(answers).head(MOST_ROWS), cells.set_axis(titles, axis=1)], axis=1)
    # The table may have a column of the same name as one of ours.
    table.columns = column_names(table)
    st.dataframe(
        table,
        hide_index=True,
        height=min(37 + 33 * len(table), 560),
        column_config={"open": _opener(f"open_row{key}", open_row)},
        placeholder="missing",
    )
    if len(cases) > MOST_ROWS:
        st.caption(f"The first {MOST_ROWS} of {len(cases):,}.")


def _opener(key: str, on_click: Callable[[int], None]) -> Any:
    return st.column_config.ButtonColumn(
        "", width=76, key=key, on_click=callback(lambda: on_click(st.session_state[key].row))
    )
