"""A network's arguments, as slices of one matrix, and the columns among them that hold codes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from trepan_core.errors import ModelError
from trepan_core.models.predictor import Output, Predictor
from trepan_core.phrases import quoted

BEYOND_ANY_CODE = 2**24


@dataclass(frozen=True)
class Port:
    """One argument of a network."""

    name: str
    dtype: np.dtype
    row_shape: tuple[int, ...]
    """Holds -1 if any width will do."""

    @property
    def width(self) -> int | None:
        return None if -1 in self.row_shape else math.prod(self.row_shape)

    def tensor(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            cast = values.astype(self.dtype, copy=False)
        if self.dtype.kind in "iub" and not (cast == values).all():
            raise ModelError(
                f'The model takes whole numbers for "{self.name}", but there are fractions, empty cells or '
                "numbers too large. Check the order of the columns, or save it with float inputs."
            )
        return cast.reshape(len(values), *self.row_shape)


def width_of(ports: Sequence[Port]) -> int | None:
    widths = [port.width or 0 for port in ports]
    return sum(widths) if all(widths) else None


def tensors_for(ports: Sequence[Port], rows: np.ndarray | list[np.ndarray]) -> list[np.ndarray]:
    """`rows` is a matrix, or a list of its columns."""
    stops = [0, *np.cumsum([port.width or 0 for port in ports[:-1]]), None]
    return [
        port.tensor(np.stack(rows[start:stop], axis=1) if isinstance(rows, list) else rows[:, start:stop])
        for port, (start, stop) in zip(ports, pairwise(stops), strict=True)
    ]


def succeeds(run: Callable[[np.ndarray], Any], row: np.ndarray) -> bool:
    try:
        run(np.stack([row, row]))
    except ModelError:
        raise
    except Exception:
        return False
    return True


def with_codes(predictor: Predictor, embedding_sizes: Sequence[int]) -> Predictor:
    """Find which inputs are looked up in an embedding, and refuse whatever else is sent there."""
    signature = predictor.signature
    if not embedding_sizes or not signature.width or signature.text_inputs:
        return predictor
    as_columns = signature.takes == "columns"
    counts = code_counts(lambda rows: predictor.run(list(rows.T) if as_columns else rows), signature.width)
    limits = [count for count in counts if count]
    if len(embedding_sizes) == 1 and all(a > b for a, b in pairwise(limits)):
        # The columns share one table, each from its own offset.
        own = iter(a - b for a, b in pairwise([*limits, 0]))
        counts = [next(own) if count else 0 for count in counts]
    if not limits:
        return predictor
    return Predictor(
        replace(signature, code_counts=counts), partial(_run_checked, predictor.run, counts, signature.labels)
    )


def code_counts(run: Callable[[np.ndarray], Any], width: int) -> list[int]:
    """Whatever way leads from a column to an embedding, the first code past its end fails."""

    def takes(position: int, code: int) -> bool:
        try:
            return succeeds(run, np.where(np.arange(width) == position, float(code), 0.0))
        except ModelError:  # The port's type is too narrow for it.
            return False

    def count(position: int) -> int:
        low, high = 0, BEYOND_ANY_CODE
        while high - low > 1:
            middle = min(2 * low + 1, (low + high) // 2)
            low, high = (middle, high) if takes(position, middle) else (low, middle)
        return high

    if not takes(0, 0):
        return [0] * width
    return [0 if takes(position, BEYOND_ANY_CODE) else count(position) for position in range(width)]


def _run_checked(run: Callable[[Any], Output], counts: list[int], labels: list[str], rows: Any) -> Output:
    # A cast would cut a fraction off, and some libraries count a negative code from the end.
    for cells, count, label in zip(rows if isinstance(rows, list) else rows.T, counts, labels, strict=True):
        if count and (wrong := (cells != np.round(cells)) | (cells < 0) | (cells >= count)).any():
            raise ModelError(
                f"The network's input {quoted(label)} takes the codes 0 to {count - 1}, but was given "
                f"{cells[wrong][0]:g}. Check the order of the columns, and how their categories are coded."
            )
    return run(rows)
