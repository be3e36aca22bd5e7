"""The skip connections that a stack's widths allow."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from trepan_core.models.formats.weights.layers import Layer
from trepan_core.phrases import joined

BEFORE, AFTER, INSTEAD = "before the activation", "after the activation", "with no activation"
MOST_LAYOUTS = 7

Span = tuple[int, int]
"""The first and the last linear layer that a connection goes around, counted from 0."""


class Skips(NamedTuple):
    spans: Sequence[Span] = ()
    added: str = ""


def skips_of(linears: Sequence[Layer]) -> dict[str, Skips]:
    """By their description, the most likely first."""
    layouts = list(dict.fromkeys(filter(None, _layouts(linears))))[:MOST_LAYOUTS]
    return {"none": Skips()} | {
        f"around {_in_words(spans)}, added {added}": Skips(spans, added)
        for spans in layouts
        for added in (BEFORE, AFTER, INSTEAD)
    }


def fits(span: Span, linears: Sequence[Layer]) -> bool:
    first, last = span
    return last < len(linears) - 1 and linears[first].n_in == linears[last].n_out


def _layouts(linears: Sequence[Layer]) -> Iterator[tuple[Span, ...]]:
    positions = range(len(linears))
    blocks = [list(run) for _, run in groupby(positions, lambda position: linears[position].block)]
    yield tuple(span for run in blocks if fits(span := (run[0], run[-1]), linears))
    for start, length in (1, 2), (1, 1), (2, 2), (1, 3), (0, 2), (0, 1):
        yield tuple(_repeated(linears, start, length))
    for length in 2, 1, 3:
        yield from ((span,) for first in positions if fits(span := (first, first + length - 1), linears))


def _repeated(linears: Sequence[Layer], first: int, length: int) -> Iterator[Span]:
    while first < len(linears):
        if fits(span := (first, first + length - 1), linears):
            yield span
            first = span[1]
        first += 1


def _in_words(spans: Sequence[Span]) -> str:
    words = [f"layer {a + 1}" if a == b else f"layers {a + 1}-{b + 1}" for a, b in spans]
    return joined(words, "and")
