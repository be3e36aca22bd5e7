"""The audience's words for columns, categories and answers, edited in two grids."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard.sections.common.messages import show_refusal
from dashboard.state.callbacks import callback
from dashboard.state.workspace import WORDING, Workspace
from trepan_core.errors import TrepanError
from trepan_core.phrases import in_reading_order, value_words
from trepan_core.tables.schema import Category
from trepan_core.tree import Tree
from trepan_core.tree.wording import ANSWER, LONGEST, Wording, classes_of, values_of

SHOWN_AS, UNIT = "Shown as", "Unit"
_MOST_COLUMNS = 200
Edit = Callable[[Wording, int, dict[str, Any]], Wording]
"""From the words, a line of the grid and its changed cells, to the new words."""


def words_editor(workspace: Workspace, tree: Tree) -> None:
    st.caption(
        "Double-click a cell to say it your audience's way. The words go into every view, picture and saved "
        "tree. SQL and Python keep the table's names."
    )
    wording = workspace.wording or Wording()
    names = list(dict.fromkeys([*tree.tested_columns, *tree.schema.names]))[:_MOST_COLUMNS]
    columns, values = st.columns(2, gap="medium")
    with columns:
        _columns(workspace, tree, wording, names if tree.classes else [ANSWER, *names])
    with values:
        _values(workspace, tree, wording, names)


def _columns(workspace: Workspace, tree: Tree, wording: Wording, names: list[str]) -> None:
    def edit(old: Wording, line: int, cells: dict[str, Any]) -> Wording:
        given = {field: {names[line]: cells[field] or ""} for field in cells}
        return replace(
            old, names={**old.names, **given.get(SHOWN_AS, {})}, units={**old.units, **given.get(UNIT, {})}
        )

    grid = {
        "Column": names,
        SHOWN_AS: [wording.names.get(name, "") for name in names],
        UNIT: [wording.units.get(name, "") for name in names],
    }
    _grid(workspace, tree, "column_words", grid, edit)


def _values(workspace: Workspace, tree: Tree, wording: Wording, names: list[str]) -> None:
    lines: list[tuple[str | None, Category]] = [
        (None, one) for one in in_reading_order(classes_of(tree.target))
    ]
    lines += [(name, one) for name in names for one in in_reading_order(values_of(tree.schema[name]))]

    def edit(old: Wording, line: int, cells: dict[str, Any]) -> Wording:
        (name, value), word = lines[line], cells[SHOWN_AS] or ""
        if name is None:
            return replace(old, classes={**old.classes, value: word})
        return replace(
            old, categories={**old.categories, name: {**old.categories.get(name, {}), value: word}}
        )

    if lines:
        grid = {
            "Column": [name or ANSWER for name, _ in lines],
            "Value": [value_words(value) for _, value in lines],
            SHOWN_AS: [
                (wording.classes if name is None else wording.categories.get(name, {})).get(value, "")
                for name, value in lines
            ],
        }
        _grid(workspace, tree, "value_words", grid, edit)


def _grid(workspace: Workspace, tree: Tree, name: str, cells: dict[str, list[str]], edit: Edit) -> None:
    # An editor keeps its edits, and its place, for as long as it keeps its key. A refused edit must go.
    n_refused = st.session_state.setdefault(f"{name}_refused", 0)
    key = f"{name}_{id(workspace)}_{hash(tuple(cells['Column']))}_{n_refused}"

    def apply_edits() -> None:
        wording = workspace.wording or Wording()
        try:
            for line, changed in st.session_state[key]["edited_rows"].items():
                wording = edit(wording, int(line), changed)
            # Tried with every name, as `fitted_to` would drop one that clashes without a word.
            names = {name: word for name, word in wording.names.items() if name in tree.schema.positions}
            tree.with_words(**vars(replace(wording.fitted_to(tree), names=names)))
            workspace.choices[WORDING] = wording
        except TrepanError as error:
            show_refusal(error)
            st.session_state[f"{name}_refused"] += 1

    text = st.column_config.TextColumn(max_chars=LONGEST)
    st.data_editor(
        cells,
        column_config={SHOWN_AS: text, UNIT: st.column_config.TextColumn(help="Such as years, kg, % or €.")},
        disabled=["Column", "Value"],
        height=min(37 + 33 * len(cells["Column"]), 500),
        key=key,
        on_change=callback(apply_edits),
    )
