"""Tree against model, as SVG: for each rule, where the model's answers on held-out rows lie."""

import numpy as np

from trepan_core.phrases import amount_words
from trepan_core.result import Explanation
from trepan_core.targets.rounding import rounded

_WIDTH, _HEIGHT, _LEFT, _BOTTOM, _MARGIN = 520, 360, 110, 48, 20


def ranges_svg(result: Explanation) -> str:
    leaves = result.held_out.leaf_ranges(result.tree)
    ends = [end for leaf, (low, _, high) in leaves for end in (low, high, leaf.answer)]
    first, last = min(ends), max(ends)

    def x(number: float) -> float:
        return round(float(np.interp(number, [first, last], [_LEFT + _MARGIN, _WIDTH - 2 * _MARGIN])), 1)

    def y(number: float) -> float:
        return round(float(np.interp(number, [first, last], [_HEIGHT - _BOTTOM, _MARGIN])), 1)

    parts = [f'<path d="M{x(first)} {y(first)}L{x(last)} {y(last)}" stroke="gray" stroke-dasharray="4"/>']
    for tick in _ticks(first, last):
        parts += (
            f'<path d="M{_LEFT} {y(tick)}H{_WIDTH}" stroke="gray" stroke-opacity=".2"/>',
            f'<text x="{_LEFT - 6}" y="{y(tick) + 4}" text-anchor="end">{amount_words(tick)}</text>',
            f'<text x="{x(tick)}" y="{_HEIGHT - _BOTTOM + 20}">{amount_words(tick)}</text>',
        )
    for leaf, (low, median, high) in leaves:
        colour = result.tree.target.colours[leaf.label]
        parts += (
            f'<path d="M{x(leaf.answer)} {y(low)}V{y(high)}" stroke="{colour}" stroke-width="3"/>',
            f'<circle cx="{x(leaf.answer)}" cy="{y(median)}" r="5" fill="{colour}"/>',
        )
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Tree against model" font-size="13" '
        f'fill="currentColor" text-anchor="middle">{"".join(parts)}'
        f'<text x="{(_LEFT + _WIDTH) / 2}" y="{_HEIGHT - 6}">The tree\'s answer</text>'
        f'<text transform="translate(14 {_HEIGHT / 2}) rotate(-90)">The model\'s answers</text></svg>'
    )


def _ticks(first: float, last: float) -> list[float]:
    if not (step := rounded((last - first) / 4, (last - first) / 4)):
        return [first]
    return [rounded(at * step, step) for at in np.arange(np.ceil(first / step), last / step + 1e-9)[:8]]
