"""What a model file does not say about itself, and so the user may have to. Light enough for `--help`."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from trepan_core.errors import ModelError


@dataclass(frozen=True)
class Option:
    help: str
    choices: tuple[str, ...] = ()


OPTIONS = {
    "trust": Option("Load a file that can run code (pickle, joblib, TorchScript, .pt2, Keras)."),
    "activation": Option(
        "The activation between the layers of a network saved as weights only.",
        ("relu", "tanh", "sigmoid", "leaky-relu", "gelu", "elu", "selu", "silu"),
    ),
    "inputs": Option(
        "How the columns were scaled when the model was trained.", ("raw", "standardised", "min-max")
    ),
    "one_hot": Option("The model takes one 0/1 column for each category."),
    "codes": Option("The model takes each text column as codes 0, 1, 2, …, as a LabelEncoder gives them."),
    "gaps": Option(
        "For a model that cannot take empty cells: leave out their rows, or fill those among numbers.",
        ("drop", "median", "mean", "zero"),
    ),
    "outputs": Option(
        "What the model returns. 'logit' is one column for two classes; of 'scores', the highest wins.",
        ("labels", "probabilities", "log-probabilities", "logits", "logit", "scores"),
    ),
    "class_names": Option("A name for each class, in the model's order."),
}


def british(choice: Any) -> Any:
    return "standardised" if choice == "standardized" else choice


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


@dataclass(frozen=True)
class ModelOptions:
    """None means that the user has not said."""

    trust: bool = False
    activation: str | None = None
    inputs: str | None = None
    one_hot: bool = False
    codes: bool = False
    gaps: str | None = None
    outputs: str | None = None
    class_names: tuple[Any, ...] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "inputs", british(self.inputs))
        for field in fields(self):
            value, choices = getattr(self, field.name), OPTIONS[field.name].choices
            # Truthiness will not do: trust="no" must not trust.
            allowed = (True, False) if field.type is bool else (None, *choices) if choices else None
            if allowed and value not in allowed:
                raise ModelError(f"{field.name} is {value!r}. Give one of {', '.join(map(repr, allowed))}.")
        if self.class_names is not None:
            object.__setattr__(self, "class_names", _distinct_names(self.class_names))


def _distinct_names(given: Any) -> tuple[Any, ...]:
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    names = tuple(name.item() if hasattr(name, "item") else name for name in listed)
    are_plain = all(isinstance(name, str | int | float) for name in names)
    if not (are_plain and 2 <= len(set(names)) == len(names)):
        raise ModelError(f"class_names is {given!r}. Give a list of two or more different names.")
    return names


@dataclass(frozen=True)
class Fix:
    """A way out: the text of a button, and the options that it sets."""

    label: str
    options: Mapping[str, Any]

    @property
    def flags(self) -> str:
        """As typed on the command line: `--one-hot --inputs standardised`."""
        words = []
        for name, value in self.options.items():
            values = [] if value is True else [value] if isinstance(value, str) else value
            words += [flag(name), *map(str, values)]
        return shlex.join(words)

    @property
    def keywords(self) -> str:
        """As typed in Python: `one_hot=True, inputs='standardised'`."""
        return ", ".join(f"{name}={value!r}" for name, value in self.options.items())


class FixableError(ModelError):
    """A problem that an option solves. `problem` names no flag or keyword, so any interface can show it."""

    def __init__(self, problem: str, fixes: Iterable[Fix]) -> None:
        self.problem, self.fixes = problem, tuple(fixes)
        super().__init__(problem, self.fixes)

    def __str__(self) -> str:
        return f"{self.problem} Pass {' or '.join(fix.keywords for fix in self.fixes)}."
