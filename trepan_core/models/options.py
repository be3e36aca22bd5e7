"""What a model file does not say about itself, and so the user may have to. Light enough for `--help`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from trepan_core.errors import ModelError, SettingsError
from trepan_core.options import check_options, mention, option, options_of
from trepan_core.phrases import listed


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
    one_hot: bool | tuple[str, ...] = option(
        False,
        "switch",
        "One-hot inputs",
        "The model takes one 0/1 column for each category.",
        explicit="names",
        explicit_help="Name the columns, in their order, to state it.",
    )
    codes: bool | Mapping[str, Mapping[Any, float]] = option(
        False,
        "switch",
        "Categories as codes",
        "The model takes text columns as codes 0, 1, 2, …",
        explicit_help='To state them, give {"sex": {"male": 0, "female": 1}}.',
        explicit="mapping",
    )
    gaps: str | Mapping[str, Any] | None = option(
        None,
        "choice",
        "Gaps",
        "Leave out the rows with empty cells, or fill those among numbers.",
        explicit_help='To state the filling, give {"age": 28}.',
        choices=("drop", "median", "mean", "zero"),
        explicit="mapping",
    )
    formulas: Mapping[str, str] | None = option(
        None,
        "mapping",
        "Formulas",
        'Inputs that are computed from the table or renamed, such as {"log_fare": "log1p(fare)"}.',
    )
    order: tuple[str, ...] | None = option(
        None, "names", "Order", "The columns that a model without names takes, in its order."
    )
    predictions: str | None = option(
        None,
        "text",
        "The model's own predictions",
        "A column of the model's own labels, probabilities or numbers. It proves how the model is fed; "
        "with no model, it is what the tree imitates.",
    )
    accept_guess: bool = option(
        False, "switch", "Accept the guess", "Go on with our guess at the feeding, marked as unconfirmed."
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
    seconds: int = option(
        60,
        "count",
        "Seconds for a slow model",
        "About how long a slow model may be asked for one tree. It gets fewer questions if need be.",
        bounds=(1, 86_400),
    )

    def __post_init__(self) -> None:
        check_options(self)
        for column, codes in self.stated("codes").items():
            if not isinstance(codes, Mapping) or not all(map(_is_number, codes.values())):
                raise SettingsError(
                    f'The codes of "{column}" are {codes!r}. Give a number for each category, as in '
                    '{"male": 0, "female": 1}.'
                )
        if (names := self.class_names) is not None and not 2 <= len(set(names)) == len(names):
            raise SettingsError(
                f"Give two or more different names for {mention('class_names')}, not {listed(names)}."
            )

    def changed(self, **options: Any) -> Self:
        if unknown := options.keys() - MODEL_OPTIONS.keys():
            raise ModelError(f"There is no model option {listed(unknown)}. Give {', '.join(MODEL_OPTIONS)}.")
        return replace(self, **options)

    def stated(self, name: str) -> Mapping[str, Any]:
        """An option's explicit form, by column. Empty if it has another."""
        return value if isinstance(value := getattr(self, name), Mapping) else {}


def _is_number(code: Any) -> bool:
    return isinstance(code, int | float) and abs(code) < 1e300


MODEL_OPTIONS = options_of(ModelOptions)
