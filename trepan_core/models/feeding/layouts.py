"""The ways in which people lay a table out as a matrix: what each column becomes, and in which order."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import combinations, islice, permutations, product
from typing import NamedTuple

MOST_LAYOUTS = 40
_MOST_TRIED = 200_000
_MOST_PERMUTED, _MOST_REORDERED = 4, 5


class Form(StrEnum):
    PLAIN = "as it is"
    CODES = "codes"
    ALL = "one-hot"
    ALL_BUT_FIRST = "one-hot, without the first"
    ALL_AND_GAPS = "one-hot, and missing"
    ALL_BUT_FIRST_AND_GAPS = "one-hot, without the first, and missing"
    LEFT_OUT = "left out"

    @property
    def is_spread(self) -> bool:
        return self.startswith("one-hot")

    def width(self, n_levels: int) -> int:
        if not self.is_spread:
            return int(self is not Form.LEFT_OUT)
        return n_levels - ("without" in self) + ("missing" in self)


class Shape(NamedTuple):
    forms: tuple[Form, ...]
    """Those that the column may take, the likeliest first."""
    n_levels: int = 0
    has_gaps: bool = False
    follows_habit: bool = False
    """Whether it is one of the category columns, which people treat alike."""


Layout = tuple[tuple[str, Form], ...]

_HABITS: tuple[Callable[[Shape], Form], ...] = (
    lambda _: Form.ALL,
    lambda _: Form.CODES,
    lambda _: Form.ALL_BUT_FIRST,
    lambda shape: Form.ALL_BUT_FIRST if shape.n_levels == 2 else Form.ALL,
    lambda shape: Form.CODES if shape.n_levels == 2 else Form.ALL,
    lambda shape: Form.CODES if shape.n_levels == 2 else Form.ALL_BUT_FIRST,
    lambda shape: Form.ALL_AND_GAPS if shape.has_gaps else Form.ALL,
    lambda shape: Form.ALL_BUT_FIRST_AND_GAPS if shape.has_gaps else Form.ALL_BUT_FIRST,
    lambda _: Form.ALL_AND_GAPS,
)


def layouts(shapes: Mapping[str, Shape], width: int | None, is_thorough: bool = False) -> list[Layout]:
    """Those of this width: first the habits, and then what differs from one in up to three columns.

    Unless it is thorough, it keeps to those that differ least.
    """
    usual = dict.fromkeys(tuple((name, _form(habit, shapes[name])) for name in shapes) for habit in _HABITS)
    found = dict.fromkeys(one for one in usual if width in (None, width_of(one, shapes)))
    for n_changes in (1, 2, 3) if width is not None else ():
        if len(found) >= (MOST_LAYOUTS if is_thorough else 1):
            break
        for layout in usual:
            lacking = (width or 0) - width_of(layout, shapes)
            found |= dict.fromkeys(islice(_changed(layout, shapes, n_changes, lacking), MOST_LAYOUTS))
    return list(found)[:MOST_LAYOUTS]


def width_of(layout: Layout, shapes: Mapping[str, Shape]) -> int:
    return sum(form.width(shapes[name].n_levels) for name, form in layout)


def _form(habit: Callable[[Shape], Form], shape: Shape) -> Form:
    return form if shape.follows_habit and (form := habit(shape)) in shape.forms else shape.forms[0]


def _changed(layout: Layout, shapes: Mapping[str, Shape], n_changes: int, lacking: int) -> Iterator[Layout]:
    others = [
        [
            (name, other, other.width(shapes[name].n_levels) - form.width(shapes[name].n_levels))
            for other in shapes[name].forms
            if other is not form and (shapes[name].has_gaps or "missing" not in other)
        ]
        for name, form in layout
    ]
    sets = (one for chosen in combinations(filter(None, others), n_changes) for one in product(*chosen))
    for changes in islice(sets, _MOST_TRIED // len(_HABITS)):
        if sum(gain for *_, gain in changes) == lacking:
            yield tuple((dict(layout) | {name: form for name, form, _ in changes}).items())


def usual_orders(kinds: Mapping[str, int], others: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    """`kinds` has 0 for a number, 1 for codes and 2 for one-hot columns, in the table's order."""
    # pandas.get_dummies, a ColumnTransformer, the table's own order, and then the rest.
    ranks = [(0, 0, 1), (1, 1, 0), (0, 0, 0), (1, 0, 0), (0, 1, 1), *permutations(range(3))]
    orders = [
        tuple(sorted(order, key=lambda name: rank[kinds[name]]))
        for order in (*others, list(kinds))
        for rank in ranks
    ]
    return [orders[len(others) * len(ranks)], *orders]


def moves(order: tuple[str, ...], name: str) -> Iterator[tuple[str, ...]]:
    """The orders in which this one has changed places with another, or moved."""
    place, rest = order.index(name), [other for other in order if other != name]
    for there, other in enumerate(order):
        if there > place:
            yield tuple(other if one == name else name if one == other else one for one in order)
        if abs(there - place) > 1:
            yield (*rest[:there], name, *rest[there:])


def reorderings(order: tuple[str, ...], among: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """The orders in which only these have changed places: all if they are few, or else with one moved."""
    own = tuple(name for name in order if name in among)
    others = (
        permutations(own)
        if len(own) <= _MOST_REORDERED
        else (one for name in own for one in moves(own, name))
    )
    for other in map(iter, others):
        yield tuple(next(other) if name in among else name for name in order)


def renumberings(numbers: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """The same numbers for other categories: every way if they are few, or else the reverse."""
    yield tuple(max(numbers) + min(numbers) - number for number in numbers)
    if len(numbers) <= _MOST_PERMUTED:
        yield from permutations(numbers)
