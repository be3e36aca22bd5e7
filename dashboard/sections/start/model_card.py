"""The Start page's model: uploaded, or trained here."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.messages import show_problem
from dashboard.sections.common.progress import watch
from dashboard.sections.common.widgets import kept, option_control, showing
from dashboard.sections.start.demo_cards import download_file
from dashboard.sections.start.uploads import drop_zone
from dashboard.state.callbacks import callback
from dashboard.state.inputs import Inputs, Training
from dashboard.state.visit import Visit
from trepan_core.models.options import MODEL_OPTIONS, ModelOptions

if TYPE_CHECKING:
    from dashboard.state.intake import Intake


def model_card(visit: Visit, intake: "Intake | None") -> None:
    inputs = visit.inputs
    drop_zone("model", "Model", several=True)
    if inputs.training:
        _our_network(visit, inputs.training)
    elif inputs.model:
        model_files(inputs, visit.load)
    else:
        st.caption(
            "ONNX, skops, torch, safetensors, XGBoost, LightGBM, CatBoost or a zipped MLflow folder; pickle "
            "or Keras if you trust the file. Add any scalers and encoders too."
        )
    if intake and intake.rows is not None and not inputs.training:
        _predictions(visit, intake)

    if (training := visit.training) and not training.is_done:
        watch(training, "Training")
        st.button("Stop", icon=":material/stop:", on_click=callback(training.cancel))
        return
    if training and training.problem:
        show_problem(training.problem)
    outputs = _label_kind(visit, intake)
    with st.container(horizontal=True, gap="xsmall"):
        if inputs.model or inputs.options.predictions:
            with st.popover("Model options"):
                model_options(
                    inputs.options, lambda name, value: visit.load(visit.inputs.with_options(**{name: value}))
                )
        can_train = intake is not None and intake.label is not None and outputs is not None
        st.button(
            "Train a network instead" if inputs.model else "No model? Train a small network",
            "train",
            help=None if can_train else "First give a table, choose its label, and say what that holds.",
            on_click=callback(visit.train, intake, outputs),
            disabled=not can_train,
        )


def _our_network(visit: Visit, training: Training) -> None:
    inputs = visit.inputs
    with st.container(horizontal=True, gap="small"):
        download_file(inputs.model[0], key="our_network")
        if training.outcome:
            st.button(
                "Remove",
                "remove_network",
                on_click=callback(visit.load, inputs.with_model()),
                type="tertiary",
                icon=":material/close:",
            )
    if training.split == inputs.split:
        st.caption(training.outcome or "A small network, trained on this table without its held-out rows.")
    else:
        st.caption("A small network, trained before the rows changed. It may have seen the held-out ones.")


def _predictions(visit: Visit, intake: "Intake") -> None:
    option, inputs = MODEL_OPTIONS["predictions"], visit.inputs
    chosen = intake.check.predictions if intake.check else intake.predictions
    st.selectbox(
        "Proof: a column of its predictions" if inputs.model else "Or a column of its predictions",
        list(intake.roles),
        None,
        help=option.help,
        placeholder="None",
        **showing(option.name, chosen, lambda name: visit.load(visit.inputs.with_options(predictions=name))),
    )


def _label_kind(visit: Visit, intake: "Intake | None") -> str | None:
    """What a network would be trained to give. Only a label of numbers leaves a choice."""
    if intake is None or intake.rows is None or intake.label is None:
        return None
    from trepan_core.models.outputs import label_kind  # pandas is imported by now

    if (label := intake.rows[intake.label]).dtype.kind not in "iuf" or label.nunique() <= 2:
        return "labels"
    kinds = {"labels": "Classes", "number": "A number"}
    choice = kept(visit.choices, f"label_kind_{id(intake.rows)}_{intake.label}", label_kind(label))
    return st.segmented_control(
        "A network trained here would predict", kinds, format_func=kinds.__getitem__, **choice
    )


def model_files(inputs: Inputs, give: Callable[[Inputs], object]) -> None:
    with st.container(horizontal=True, gap="xsmall", width="content"):
        for file in inputs.model:
            without = inputs.with_model(*(other for other in inputs.model if other != file))
            st.button(
                f"**{markdown_text(file.name)}**",
                f"remove_{file.name}",
                help="Take this file out. Any file that you add joins these.",
                icon=":material/close:",
                icon_position="right",
                on_click=callback(give, without),
            )


def model_options(options: ModelOptions, change: Callable[[str, Any], object], prefix: str = "") -> None:
    """Only the model check offers trust, for the file that it names. The recipe's grid has some others."""
    for name, option in MODEL_OPTIONS.items():
        if name not in ("trust", "predictions", "formulas", "order"):
            option_control(option, getattr(options, name), partial(change, name), prefix)
