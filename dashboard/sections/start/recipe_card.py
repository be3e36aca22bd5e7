"""How the model is fed, with one row worked through. An edit states what was only guessed."""

import csv
import io
from typing import TYPE_CHECKING, Any

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.messages import show_refusal
from dashboard.state.callbacks import callback
from dashboard.state.visit import Visit
from trepan_core.errors import SettingsError, TrepanError
from trepan_core.phrases import value_words
from trepan_core.tables.reading.hints import items_of

if TYPE_CHECKING:
    from dashboard.state.intake import Intake
    from trepan_core.models import ModelCheck
    from trepan_core.models.feeding.steps import Codes

MISSING = "(missing)"
Line = dict[str, Any]
_CAPTION = (
    "Each step was read from the model, stated by you, proved by predictions, assumed as usual, or guessed. "
    "Double-click to correct an order, a formula or codes, and use the last line to add a formula."
)


def recipe_card(visit: Visit, intake: "Intake") -> None:
    import pandas as pd  # It is loaded by now.

    check = intake.check
    if check is None or intake.model is None:
        return
    lines, is_editable = _lines(check), intake.model.given is None
    # The editor keeps its edits for as long as it keeps its key, and they are in the options by now.
    key = f"recipe_{id(intake)}"

    def apply_edits() -> None:
        try:
            if changes := edited_options(lines, st.session_state[key], intake):
                visit.load(intake.inputs.with_options(**changes))
        except TrepanError as error:
            show_refusal(error)

    card = st.card(
        "The recipe: how the model is fed", caption=_CAPTION if is_editable else "From the recipe's file."
    )
    if check.recipe:
        card.header_extras.download_button(
            "Download",
            callback(check.recipe.to_json),
            "recipe.json",
            help="Give it with the model's files, here or on the command line, to feed the model this way.",
            icon=":material/download:",
            on_click="ignore",
        )
    has_order = intake.model.signature.names is None
    card.data_editor(
        pd.DataFrame(lines),
        column_config={
            "Order": st.column_config.NumberColumn(width=75) if has_order else None,
            "Column": st.column_config.TextColumn(width=130),
            "Source": st.column_config.TextColumn(width=80),
            "Formula": st.column_config.TextColumn(
                width=110, help="Such as log1p(fare), or another column's name."
            ),
            "Codes": st.column_config.TextColumn(width=170, help="Such as male = 0, female = 1."),
            "Other steps": st.column_config.TextColumn(width=300),
        },
        hide_index=True,
        num_rows="dynamic" if is_editable else "fixed",
        disabled=["Source", "Other steps", "First row", "The model gets"] if is_editable else True,
        placeholder="",
        key=key,
        on_change=callback(apply_edits),
    )
    if check.recipe and (general := [*check.recipe.general_lines()][1:]):
        card.caption(
            markdown_text(" · ".join(f"{subject}: {words} ({source})" for subject, words, source in general))
        )
    if check.differing is not None:
        with st.card("Rows on which the model, as we feed it, differs from the column", height="content"):
            st.dataframe(check.differing, height=250)


def _lines(check: "ModelCheck") -> list[Line]:
    from trepan_core.models.feeding.worked import Worked, worked_through

    if check.recipe:
        worked = worked_through(check.recipe, check.rows.head(1), check.model.predictor)
    else:
        formulas = check.model.options.stated("formulas")
        names = dict.fromkeys([*check.lacking, *formulas, *check.features])
        worked = [Worked(name, formulas.get(name), None, "", "", "", "") for name in names]  # type: ignore[arg-type]
    return [
        {
            "Order": float(place),
            "Column": one.column,
            "Source": one.source or ("lacking" if one.column in check.lacking else ""),
            "Formula": one.formula or "",
            "Codes": _codes_text(one.codes) if one.codes else "",
            "Other steps": one.other_steps,
            "First row": one.cell,
            "The model gets": one.inputs,
        }
        for place, one in enumerate(worked, 1)
    ]


def edited_options(lines: list[Line], edits: dict[str, Any], intake: "Intake") -> dict[str, Any]:
    """The options that state what the visitor has changed in the grid."""
    options = intake.inputs.options
    formulas, codes = dict(options.stated("formulas")), dict(options.stated("codes"))
    changed = [(lines[int(at)], edit) for at, edit in edits["edited_rows"].items()]
    # A new line counts once it is whole.
    added = [
        line
        for line in edits["added_rows"]
        if line.get("Column") and (line.get("Formula") or line["Column"] in intake.roles)
    ]
    for line, edit in (*changed, *((line, line) for line in added)):
        name = edit.get("Column") or line["Column"]
        for field, stated, read in ("Formula", formulas, str), ("Codes", codes, _codes_of):
            if edit.get(field):
                stated[name] = read(edit[field])
            elif field in edit:
                stated.pop(name, None)
    for at in edits["deleted_rows"]:
        formulas.pop(lines[at]["Column"], None)

    changes: dict[str, Any] = {"formulas": formulas or None, "codes": codes or options.codes is True}
    moved = {line["Column"]: edit["Order"] for line, edit in changed if edit.get("Order") is not None}
    if moved or edits["deleted_rows"] or (added and options.order):
        kept = [line for at, line in enumerate(lines) if at not in edits["deleted_rows"]]
        order = [line["Column"] for line in (*kept, *added) if line["Column"] not in moved]
        for name, place in moved.items():
            order.insert(max(int(place) - 1, 0), name)
        changes["order"] = order
    return {name: value for name, value in changes.items() if value != getattr(options, name)}


def _codes_text(step: "Codes") -> str:
    pairs = sorted(step.codes, key=lambda pair: pair[1])
    items = (f"{MISSING if one is None else value_words(one)} = {code:g}" for one, code in pairs)
    return ", ".join(_as_item(item) for item in items)


def _as_item(item: str) -> str:
    csv.writer(text := io.StringIO(), lineterminator="").writerow([item])
    return text.getvalue()


def _codes_of(text: str) -> dict[str | None, float]:
    pairs = [[part.strip() for part in item.rsplit("=", 1)] for item in items_of(text)]
    try:
        return {None if category == MISSING else category: float(code) for category, code in pairs}
    except ValueError:
        raise SettingsError(
            f'The codes "{text}" cannot be read. Write them as male = 0, female = 1.'
        ) from None
