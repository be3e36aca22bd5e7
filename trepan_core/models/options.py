"""What a model file does not say about itself, and so the user may have to. Light enough for `--help`."""

from dataclasses import dataclass
from typing import Any

from trepan_core.errors import SettingsError
from trepan_core.options import check_options, option, options_of


@dataclass(frozen=True)
class ModelOptions:
    """None means that the user has not said."""

    trust: bool = option(
        False, "switch", "Trust", "Load a file that can run code (pickle, joblib, TorchScript, .pt2, Keras)."
    )
    activation: str | None = option(
        None,
        "choice",
        "Activation",
        "The activation between the layers of a network saved as weights only.",
        choices=("relu", "tanh", "sigmoid", "leaky-relu", "gelu", "elu", "selu", "silu"),
    )
    inputs: str | None = option(
        None,
        "choice",
        "Inputs",
        "How the columns were scaled when the model was trained.",
        choices=("raw", "standardised", "min-max"),
    )
    one_hot: bool = option(
        False, "switch", "One-hot inputs", "The model takes one 0/1 column for each category."
    )
    codes: bool = option(
        False,
        "switch",
        "Categories as codes",
        "The model takes each text column as codes 0, 1, 2, …, as a LabelEncoder gives them.",
    )
    gaps: str | None = option(
        None,
        "choice",
        "Gaps",
        "For a model that cannot take empty cells: leave out their rows, or fill those among numbers.",
        choices=("drop", "median", "mean", "zero"),
    )
    outputs: str | None = option(
        None,
        "choice",
        "Outputs",
        "What the model returns. 'number' is a regression's answer; 'logit' is one column for two classes; "
        "of 'scores', the highest wins.",
        choices=("labels", "probabilities", "log-probabilities", "logits", "logit", "scores", "number"),
    )
    class_names: tuple[Any, ...] | None = option(
        None, "names", "Class names", "A name for each class, in the model's order."
    )

    def __post_init__(self) -> None:
        check_options(self)
        if (names := self.class_names) is not None and not 2 <= len(set(names)) == len(names):
            raise SettingsError(
                f"class_names is {list(names)!r}. Give a list of two or more different names."
            )


MODEL_OPTIONS = options_of(ModelOptions)
