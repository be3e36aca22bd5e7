"""Numbers with no more digits than they can vouch for. A leaf is rounded before it is judged."""

from collections.abc import Callable
from math import ceil, floor, log10


def rounded(number: float, step: float, towards: Callable[[float], int] = round) -> float:
    """To the largest power of ten that is at most `step`."""
    step = max(step, abs(number) * 1e-15)
    if step < 1e-300:
        return float(number)
    power = floor(log10(step))
    # By way of text, as 3 * 0.1 is not 0.3.
    return float(f"{towards(round(float(number) / 10.0**power, 6))}e{power}") + 0.0


def leaf_value(mean: float, inside: float, overall: float) -> float:
    """`inside` and `overall` are the standard deviations of the answers in the leaf and in the tree."""
    return rounded(mean, _step(mean, inside, overall))


def leaf_range(low: float, high: float, inside: float, overall: float) -> tuple[float, float]:
    """Rounded outwards, unless it is a single value."""
    if (only := leaf_value(low, 0.0, overall)) == leaf_value(high, 0.0, overall):
        return only, only
    inside = min(inside, high - low)
    return rounded(low, _step(low, inside, overall), floor), rounded(high, _step(high, inside, overall), ceil)


def _step(number: float, inside: float, overall: float) -> float:
    # A quarter of the deviation adds about 0.5% to the loss at most. Two digits stay, unless they are noise.
    coarse = min(inside / 4, max(abs(number) / 10, inside / 100))
    finest = min(overall, abs(number)) / 1_000 if overall else abs(number) / 1e6
    return max(coarse, finest)
