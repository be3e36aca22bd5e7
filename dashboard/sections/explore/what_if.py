"""Follow one row through the tree, and change it."""

from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.figures import answer_of, in_colour
from dashboard.sections.common.messages import show_problem
from dashboard.sections.common.widgets import kept, showing
from dashboard.state.workspace import Workspace
from trepan_core.errors import TableError, TrepanError
from trepan_core.evaluation.cases import Cases, model_answer
from trepan_core.phrases import in_reading_order, percent
from trepan_core.tables.schema import Column
from trepan_core.tree import Tree

_MOST_FIELDS = 24


def followed_row(workspace: Workspace, tree: Tree, cases: Cases | None) -> dict[str, Any]:
    """At first it is the table's first row, or a typical one if there is no table."""
    if workspace.row is None and cases:
        workspace.open_row(cases, 0)
    return workspace.row or {column.name: column.typical for column in tree.schema.columns}


def what_if(workspace: Workspace, tree: Tree, cases: Cases | None) -> None:
    row = followed_row(workspace, tree, cases)
    _answers(workspace, tree, row)

    def edit(name: str, value: Any) -> None:
        workspace.row, workspace.row_name = (workspace.row or row) | {name: value}, None

    if cases:
        names = cases.names
        # It stays empty: if it held "Row 1", Streamlit would start afresh halfway through typing "Row 125".
        picked = showing("row", None, lambda at: None if at is None else workspace.open_row(cases, at))
        placeholder = f"{workspace.row_name or 'An edited row'}. Pick another…"
        st.selectbox(
            "Row",
            range(len(names)),
            None,
            names.__getitem__,
            placeholder=placeholder,
            label_visibility="collapsed",
            **picked,
        )

    shown = tree.tested_columns[:_MOST_FIELDS]
    others = [name for name in tree.schema.names if name not in shown]
    with st.container(height=320 if len(shown) + bool(others) > 8 else "content", border=False):
        grid = st.grid(2, min_column_width=150, gap=("xsmall", "small"), vertical_alignment="bottom")
        for name in shown:
            with grid:
                _field(tree.schema[name], row[name], partial(edit, name))
        if others:
            choice = kept(workspace.choices, "other_column", None, among=others)
            if other := grid.selectbox(
                "Another column",
                others,
                None,
                lambda name: tree.schema[name].title,
                placeholder="Choose",
                **choice,
            ):
                with grid:
                    _field(tree.schema[other], row[other], partial(edit, other))


def _answers(workspace: Workspace, tree: Tree, row: dict[str, Any]) -> None:
    leaf = tree.trace(row).leaf
    left, right = st.columns(2, border=True, gap="xsmall")
    left.markdown(f":gray[The tree]  \n**{answer_of(tree, leaf)}**")
    if workspace.study is None:
        right.markdown(":gray[The model  \nis not in a saved tree]")
        return
    if not workspace.study.oracle.can_ask:
        right.markdown(":gray[The model  \nis only a column, and cannot be asked]")
        return
    try:
        target, answer, probability = model_answer(workspace.study, tree, row)
    except TrepanError as error:
        show_problem(error)
        return
    verdict = "agrees" if answer == leaf.answer else ":red-badge[differs]"
    if leaf.amount:
        is_usual = leaf.amount.low <= answer <= leaf.amount.high or target.words(answer) == tree.words(leaf)
        verdict = "" if is_usual else ":red-badge[unusual here]"
    chance = "" if probability is None else f" :gray[({markdown_text(percent(probability))})]"
    theirs = in_colour(tree, target.words(answer), target.labels(answer))
    right.markdown(f":gray[The model] {verdict}  \n**{theirs}**{chance}")


def _field(column: Column, value: Any, edit: Callable[[Any], None]) -> None:
    """It can be emptied only if the table has missing values in that column."""
    label, key = markdown_text(column.title_with_unit), f"cell_{column.name}"
    may_be_empty = column.has_missing or value is None
    if column.kind == "category":
        options = list(
            dict.fromkeys([*in_reading_order(column.categories), *([] if value is None else [value])])
        )
        first = None if may_be_empty else 0
        st.selectbox(
            label, options, first, column.words_for, placeholder="missing", **showing(key, value, edit)
        )
        return

    def edit_filled(new: Any) -> None:
        if new is None and not may_be_empty:
            raise TableError(f'"{column.name}" is never empty in the table, so it needs a {column.kind}.')
        edit(datetime(new.year, new.month, new.day) if type(new) is date else new)

    [plain] = column.plain(pd.Series([value], name=column.name))
    if column.dates:
        # Left to itself, the calendar offers only ten years on each side.
        limits: dict[str, Any] = {"min_value": date.min, "max_value": date.max, "format": "YYYY-MM-DD"}
        if column.dates.has_times:
            st.datetime_input(label, None, step=60, **limits, **showing(key, plain, edit_filled))
        else:
            day = plain.date() if isinstance(plain, datetime) else None
            st.date_input(label, None, **limits, **showing(key, day, edit_filled))
    else:
        step = (column.high - column.low) / 100 if column.decimals is None else 10.0**-column.decimals
        st.number_input(
            label,
            value=None,
            step=step or 1.0,
            format="%.10g",
            placeholder="missing",
            **showing(key, plain, edit_filled),
        )
