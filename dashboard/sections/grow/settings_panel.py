"""The settings of a run. Changing one regrows the tree at once."""

from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.widgets import option_control, showing
from dashboard.sections.grow.cut_off import cut_off_slider, probability_choices
from dashboard.state.workspace import Workspace
from trepan_core.phrases import counted, value_words
from trepan_core.settings import PRESETS, SETTINGS, Settings
from trepan_core.tables.schema import Category

MAX_NODES = (*range(1, 32, 2), 41, 51, 63, 95, 127, 255, 511, 1_023)
MIN_EXAMPLES = (0, 30, 100, 200, 300, 500, 1_000, 2_000, 3_000, 5_000, 10_000, 30_000, 100_000)
_SHAPES = {"tree": ":material/account_tree: Tree", "list": ":material/format_list_numbered: List"}
_SET_BY_PRESETS = ("max_nodes", "min_examples_per_node", "max_conditions", "pairs")


def settings_panel(workspace: Workspace) -> None:
    settings = workspace.run.settings
    if workspace.study is None:
        st.caption(f"A saved tree, grown with {settings_in_words(settings)}.")
        st.caption("To grow another, give the table and the model on the Start page.")
        return

    def change(**values: Any) -> None:
        # Only the refined method grows lists and pairs.
        if values.get("pairs") or values.get("shape") == "list":
            values["method"] = "refined"
        elif values.get("method") == "paper":
            values["pairs"] = False
        workspace.grow(replace(workspace.run.settings, **values))

    def tied(name: str) -> dict[str, Any]:
        widget = showing(name, getattr(settings, name), lambda value: change(**{name: value}))
        return {"label": SETTINGS[name].label, "help": SETTINGS[name].help, **widget}

    def control(name: str) -> None:
        option_control(SETTINGS[name], getattr(settings, name), lambda value: change(**{name: value}))

    preset = next((name for name, one in PRESETS.items() if _essentials(one) == _essentials(settings)), None)
    chosen = showing("preset", preset, lambda name: change(**_essentials(PRESETS.get(name, settings))))
    st.segmented_control("Preset", PRESETS, label_visibility="collapsed", width="stretch", **chosen)
    shape = showing("shape", settings.shape, lambda new: change(shape=new))
    st.segmented_control(
        "Shape",
        SETTINGS["shape"].choices,
        format_func=_SHAPES.__getitem__,
        required=True,
        label_visibility="collapsed",
        width="stretch",
        **shape,
    )
    sliders = [
        ("max_nodes", MAX_NODES),
        *[("min_examples_per_node", MIN_EXAMPLES)] * workspace.study.oracle.can_ask,
    ]
    for name, values in sliders:
        st.select_slider(
            options=sorted({*values, getattr(settings, name)}), format_func="{:,}".format, **tied(name)
        )

    real, shown_as = workspace.study.growth.answers, workspace.wording.classes if workspace.wording else {}

    def class_words(name: Category) -> str:
        return value_words(shown_as.get(name) or name)

    if real.probabilities is not None:
        cut_off_slider(real, settings, change, class_words)

    with st.popover("More", icon=":material/tune:", width="stretch"):
        if real.probabilities is not None:
            probability_choices(real, settings, change, class_words)
        if not (real.are_numbers or settings.probability_of is not None):
            methods = SETTINGS["method"].choices
            st.segmented_control(
                options=methods,
                format_func=str.capitalize,
                required=True,
                disabled=settings.shape == "list",
                **tied("method"),
            )
            balanced = showing(
                "balanced",
                bool(settings.class_weight),
                lambda on: change(class_weight="balanced" if on else None),
            )
            st.toggle(SETTINGS["class_weight"].label, **balanced)
        control("pairs")
        control("max_conditions")
        control("max_total_conditions")
        excluded = showing("exclude", list(settings.exclude), lambda names: change(exclude=names))
        st.multiselect(
            SETTINGS["exclude"].label, workspace.study.check.features, placeholder="None", **excluded
        )
        control("random_state")


def _essentials(settings: Settings) -> dict[str, int]:
    return {name: getattr(settings, name) for name in _SET_BY_PRESETS}


def settings_in_words(settings: Settings) -> str:
    """As Markdown."""
    parts = [
        f"MAX_NODES {settings.max_nodes:,}",
        f"MIN_EXAMPLES_PER_NODE {settings.min_examples_per_node:,}",
        f"up to {counted(settings.max_conditions, 'condition')} a test",
        settings.max_total_conditions is not None and f"{settings.max_total_conditions:,} in all",
        "a list" if settings.shape == "list" else f"{settings.method} method",
        settings.exclude and f"without {', '.join(map(str, settings.exclude))}",
        settings.pairs and "pairs",
        settings.class_weight,
        settings.threshold and f"cut-off {settings.threshold}",
        settings.probability_of is not None and f"probability of {settings.probability_of}",
        f"seed {settings.random_state}",
    ]
    return markdown_text(" · ".join(str(part) for part in parts if part))
