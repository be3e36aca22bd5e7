"""The Start page's model: uploaded, or trained here."""

from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.messages import show_problem
from dashboard.sections.common.progress import watch
from dashboard.sections.common.widgets import kept, option_control
from dashboard.sections.start.demo_cards import download_file
from dashboard.sections.start.uploads import drop_zone
from dashboard.state.callbacks import callback
from dashboard.state.visit import Visit
from trepan_core.models.options import MODEL_OPTIONS

if TYPE_CHECKING:
    from dashboard.state.intake import Intake


def model_card(visit: Visit, intake: "Intake | None") -> None:
    inputs = visit.inputs
    drop_zone("model", "Model", several=True)
    if inputs.is_ours:
        download_file(inputs.model[0], key="our_network")
        st.caption(inputs.about_model or "A small network, trained on this table without its held-out rows.")
    elif inputs.model:
        st.markdown(
            f":material/neurology: **{markdown_text(', '.join(file.name for file in inputs.model))}**"
        )
    else:
        st.caption(
            "ONNX, skops, torch, safetensors, XGBoost or LightGBM; pickle or Keras if you trust the file. "
            "If it has a scaler, select both files at once."
        )

    if (training := visit.training) and not training.is_done:
        watch(training, "Training")
        st.button("Stop", icon=":material/stop:", on_click=callback(training.cancel))
        return
    if training and training.problem:
        show_problem(training.problem)
    outputs = _label_kind(visit, intake)
    with st.container(horizontal=True, gap="xsmall"):
        if inputs.model:
            with st.popover("Model options"):
                _options(visit)
        can_train = intake is not None and intake.label is not None and outputs is not None
        st.button(
            "Train a network instead" if inputs.model else "No model? Train a small network",
            "train",
            help=None if can_train else "First give a table, choose its label, and say what that holds.",
            on_click=callback(visit.train, intake, outputs),
            disabled=not can_train,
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


def _options(visit: Visit) -> None:
    """Trust is not among them: only the model check offers it, for the file that it names."""

    def change(name: str, value: Any) -> None:
        visit.load(visit.inputs.with_options(**{name: value}))

    for name, option in MODEL_OPTIONS.items():
        if name != "trust":
            option_control(option, getattr(visit.inputs.options, name), partial(change, name))
