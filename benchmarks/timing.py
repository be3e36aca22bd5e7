"""Stopwatches for the benchmarks."""

from collections.abc import Callable
from time import perf_counter
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")


def timed(call: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    start = perf_counter()
    return call(*arguments), perf_counter() - start


def best_seconds(*calls: Callable[[], object], repeats: int = 3) -> list[float]:
    """The calls take turns, so that a busy moment on the machine does not fall on one of them alone."""
    return np.min([[timed(call)[1] for call in calls] for _ in range(repeats)], axis=0).tolist()
