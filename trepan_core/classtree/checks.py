"""What a caller may give a class tree, and what to say when it is something else."""

from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral
from reprlib import repr as short_repr
from typing import Any

import numpy as np

from trepan_core.errors import TrepanError


def checked_count(n_classes: Any) -> int:
    if not _is_whole(n_classes) or n_classes < 1:
        raise TrepanError(
            f"The number of classes is {short_repr(n_classes)}. Give a whole number, 1 or more."
        )
    return int(n_classes)


def checked_points(split_points: Any) -> tuple[int, ...]:
    points = _as_list(split_points, "split_points", "[2, 1, 1]")
    for place, point in enumerate(points, 1):
        if not _is_whole(point):
            raise TrepanError(
                f"Split point {place} is {short_repr(point)}. Give a whole number: how many classes go left."
            )
    return tuple(map(int, points))


def checked_names(names: Any, n_classes: int) -> tuple[str, ...]:
    given = range(n_classes) if names is None else _as_list(names, "names", '["cat", "dog"]')
    if len(given) != n_classes:
        raise TrepanError(
            f"The split points make a tree for {n_classes:,} classes, not for the {len(given):,} "
            "that are named. Give one split point fewer than there are classes."
        )
    return tuple(map(str, given))


def checked_order(order: Any, names: Sequence[str]) -> tuple[int, ...]:
    """The class at each leaf. A whole number is a class's position, and text is its name."""
    if order is None:
        return tuple(range(len(names)))
    unplaced = dict(enumerate(names))
    classes = []
    for place, entry in enumerate(_as_list(order, "order", "[2, 0, 1]"), 1):
        problem = f"Entry {place} of the class order is {short_repr(entry)}"
        if isinstance(entry, str) and entry in names:
            position = next((at for at, name in unplaced.items() if name == entry), None)
        elif _is_whole(entry) and 0 <= entry < len(names):
            position = int(entry)
        else:
            known = short_repr(list(names)) if isinstance(entry, str) else f"0 to {len(names) - 1}"
            raise TrepanError(f"{problem}, which is not a class. Give one of {known}.")
        if position is None or unplaced.pop(position, None) is None:
            raise TrepanError(f"{problem}, which came earlier too. Give each class once.")
        classes.append(position)
    if unplaced:
        raise TrepanError(f"The class order lacks {short_repr([*unplaced.values()])}. Give each class once.")
    return tuple(classes)


def checked_table(probabilities: Any) -> np.ndarray:
    """Probabilities with a row for each example and a column for each class."""
    table = as_array(probabilities)
    if table.ndim != 2 or table.size == 0:
        raise TrepanError(
            f"The probabilities have shape {table.shape}. "
            "Give a row for each example and a column for each class."
        )
    check_probabilities(table)
    return table


def as_array(probabilities: Any) -> np.ndarray:
    if hasattr(probabilities, "detach"):
        probabilities = probabilities.detach().cpu().double().numpy()
    try:
        return np.asarray(probabilities, float)
    except (TypeError, ValueError) as error:
        raise TrepanError(f"The probabilities cannot be read ({error}). Give an array of numbers.") from None


def check_width(shape: Sequence[int], width: int, what: str, each: str) -> None:
    if len(shape) == 0 or shape[-1] != width:
        raise TrepanError(
            f"The {what} have shape {tuple(shape)}, but the last dimension must be {width}: "
            f"one for each {each}."
        )


def check_probabilities(values: Any, logs: bool = False) -> None:
    """For an array or a tensor. A row need not add up to 1, as only its ratios count."""
    what, zero = ("log probabilities", -np.inf) if logs else ("probabilities", 0)
    if (wrong := ~((values >= zero) & (values < np.inf))).any():
        at = _first(wrong)
        allowed = "finite numbers, or -inf for an impossible class" if logs else "finite numbers, 0 or more"
        raise TrepanError(f"The {what} hold {values[tuple(at)].item():g} at {at}. Give {allowed}.")
    if (empty := (values == zero).all(-1)).any():
        row = f" of row {_first(empty)}" if empty.ndim else ""
        raise TrepanError(f"The {what}{row} are all {zero}. Give at least one class a chance.")


def _first(marked: Any) -> list[int]:
    return np.argwhere(marked.tolist())[0].tolist()


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _as_list(values: Any, name: str, example: str) -> list[Any]:
    values = values.tolist() if hasattr(values, "tolist") else values
    if not isinstance(values, Iterable) or isinstance(values, str | bytes | Set | Mapping):
        raise TrepanError(f"{name} is {short_repr(values)}. Give a list, such as {example}.")
    return list(values)
