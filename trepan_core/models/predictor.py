"""What every library's model is reduced to: a description of what it takes, and a function to call."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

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
    """What weights alone leave open, such as "activation", each with its possible answers, the usual first."""
    scaling: Literal["inside", "possible", "likely"] = "possible"
    """Whether the training rows were scaled by something that was not saved with the model."""
    classes: Sequence[Any] | None = None
    class_names: Sequence[Any] | None = None
    """What the classes stand for, if that was saved beside the model."""
    outputs: str | None = None
    notes: Sequence[str] = ()
    """Doubts that arose while loading, for the model check to show."""

    @property
    def labels(self) -> list[str]:
        """The inputs' names, or else x0, x1 and so on."""
        return list(self.names or (f"x{position}" for position in range(self.width or 0)))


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


def in_fixed_batches(
    run: Callable[[list[np.ndarray]], Sequence[np.ndarray]], inputs: list[np.ndarray], size: int
) -> list[np.ndarray]:
    """Run a graph that was exported for exactly `size` rows at a time."""
    n_rows = len(inputs[0])
    padded = [np.resize(values, (n_rows + -n_rows % size, *values.shape[1:])) for values in inputs]
    batches = zip(*(values.reshape(-1, size, *values.shape[1:]) for values in padded), strict=True)
    parts = zip(*(run(list(batch)) for batch in batches), strict=True)
    return [np.array(part).reshape(len(padded[0]), -1)[:n_rows] for part in parts]
