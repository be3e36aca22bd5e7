"""From split points to branches. Nothing here recurses, as a chain may be thousands deep."""

from collections.abc import Callable, Sequence
from math import log
from typing import NamedTuple

from trepan_core.errors import TrepanError


class Branch(NamedTuple):
    """One left-or-right question. Leaves are counted from the left, and branches in pre-order."""

    number: int
    start: int
    middle: int
    stop: int
    """Leaves `start` up to `middle` lie to the left, and `middle` up to `stop` to the right."""

    @property
    def sides(self) -> tuple["Side", "Side"]:
        n_left, n_right = self.middle - self.start, self.stop - self.middle
        return (
            Side(self.start, self.middle, self.number + 1 if n_left > 1 else None),
            Side(self.middle, self.stop, self.number + n_left if n_right > 1 else None),
        )

    @property
    def offset(self) -> float:
        """What makes the log-odds 0 when all classes are equally likely."""
        return log((self.stop - self.middle) / (self.middle - self.start))


class Side(NamedTuple):
    start: int
    stop: int
    branch: int | None
    """The branch that divides this side further, or None if it is one leaf."""


def branches_of(split_points: Sequence[int]) -> tuple[Branch, ...]:
    def n_left(number: int, span: int) -> int:
        if not 1 <= split_points[number] < span:
            allowed = "1" if span == 2 else f"a number from 1 to {span - 1:,}"
            raise TrepanError(
                f"Split point {number + 1} is {split_points[number]}, but its branch holds {span:,} classes "
                f"and each side needs one. Give {allowed}."
            )
        return split_points[number]

    return divided(len(split_points) + 1, n_left)


def divided(n_classes: int, n_left: Callable[[int, int], int]) -> tuple[Branch, ...]:
    """Divide the classes until each stands alone. `n_left` gets a branch's number and how many it holds."""
    branches: list[Branch] = []
    pending = [(0, n_classes)]
    while pending:
        start, stop = pending.pop()
        if stop - start > 1:
            middle = start + n_left(len(branches), stop - start)
            branches.append(Branch(len(branches), start, middle, stop))
            pending += [(middle, stop), (start, middle)]
    return tuple(branches)


def balanced_branches(n_classes: int) -> tuple[Branch, ...]:
    return divided(n_classes, lambda _, span: (span + 1) // 2)
