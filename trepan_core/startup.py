"""Starting a process of our own quickly."""

import atexit
import gc


def collect_seldom() -> None:
    """Otherwise a third of the start goes on sifting libraries for garbage."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
