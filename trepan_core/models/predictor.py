"""What every library's model is reduced to: a description of what it takes, and a function to call."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np


@dataclass(frozen=True)
class Signature:
    """What a model says of itself. Plain data, as it crosses from the worker as JSON."""

    takes: Literal["table", "matrix", "columns"]
    """Rows as the user holds them, one array of floats, or a list of one array a column."""
    names: Sequence[str] | None = None
    width: int | None = None
    text_inputs: Sequence[int] | None = None
    """The positions of the inputs that need not be numbers, or None if only trying will tell."""
    categories: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """The categories that the model knows, by `labels`; empty for an input whose list was not saved."""
    unplaced_categories: Sequence[Sequence[Any]] = ()
    """Such lists, in the order of their inputs, where the model does not say which inputs those are."""
    needs_category_dtype: bool = False
    code_counts: Sequence[int] = ()
    """For each input, how many codes its embedding has, or 0 for an amount. Empty without embeddings."""
    takes_missing: bool = True
    """False where a missing number would give a wrong answer rather than an error."""
    without_gaps: Sequence[int] = ()
    """The positions of the inputs of which the model shows that training had no missing value."""
    sparse_zero_is_missing: bool = False
    """Whether a zero counted as missing if the training rows were a sparse matrix."""
    variants: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What weights alone leave open, such as "activation", each with its answers, the usual first."""
    scaling: Literal["inside", "possible", "likely"] = "possible"
    """Whether the training rows were scaled by something that was not saved with the model."""
    classes: Sequence[Any] | None = None
    class_names: Sequence[Any] | None = None
    """What the classes stand for, if that was saved beside the model."""
    outputs: str | None = None
    parts: Sequence["Part"] = ()
    """The transformers that were saved beside the model."""
    code_lists: Mapping[str, Sequence[tuple[Any, float]]] = field(default_factory=dict)
    """Categories with their codes, as from a LabelEncoder, by the key or file that each list came under."""
    class_lists: Sequence[str] = ()
    """The keys of those lists that could as well be the label's."""
    threshold: float | None = None
    """A cut-off that was saved beside the model."""
    unused: Sequence[str] = ()
    """What else was saved there that could change the answers, but cannot be applied."""
    notes: Sequence[str] = ()
    """Doubts that arose while loading, for the model check to show."""

    @property
    def is_function(self) -> bool:
        """Whether it takes the user's table as it is, and says nothing more of itself."""
        return self.takes == "table" and self.width is None and self.names is None and not self.parts

    @property
    def labels(self) -> list[str]:
        """The inputs' names, or else x0, x1 and so on."""
        return list(self.names or (f"x{position}" for position in range(self.width or 0)))


@dataclass(frozen=True)
class Part:
    """A transformer that was saved beside the model."""

    name: str
    signature: Signature
    stage: int
    """Where it usually comes: imputers first, then encoders, scalers and the rest."""
    gives: Sequence[str]
    """The names of the columns that it makes; empty if it changes those that it takes in place."""
    centres: Sequence[float] = ()
    """A typical value of each input in training, if it kept one."""
    is_sparse: bool = False


class Output(NamedTuple):
    """What a model returned, not yet interpreted."""

    values: np.ndarray
    probabilities: np.ndarray | None = None
    """Present when the model gives both, and `values` are its labels."""


@dataclass(frozen=True)
class Predictor:
    signature: Signature
    run: Callable[..., Output]
    """Takes a batch. With `Signature.variants`, it takes a mapping of each to its answer as well."""
    transformers: Mapping[str, Callable[[Any], list[np.ndarray]]] = field(default_factory=dict)
    name: str | None = None

    def transform(self, part: str, batch: Any) -> list[np.ndarray]:
        return self.transformers[part](batch)


class Runs(Protocol):
    """A predictor here, or one in a worker process."""

    @property
    def signature(self) -> Signature: ...

    @property
    def run(self) -> Callable[..., Output]: ...

    def transform(self, part: str, batch: Any) -> list[np.ndarray]: ...


def in_fixed_batches(
    run: Callable[[list[np.ndarray]], Sequence[np.ndarray]], inputs: list[np.ndarray], size: int
) -> list[np.ndarray]:
    """Run a graph that was exported for exactly `size` rows at a time."""
    n_rows = len(inputs[0])
    padded = [np.resize(values, (n_rows + -n_rows % size, *values.shape[1:])) for values in inputs]
    batches = zip(*(values.reshape(-1, size, *values.shape[1:]) for values in padded), strict=True)
    parts = zip(*(run(list(batch)) for batch in batches), strict=True)
    return [np.array(part).reshape(len(padded[0]), -1)[:n_rows] for part in parts]
