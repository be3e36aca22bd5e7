"""Starting quickly: torch and numba take seconds to import, and `--help` needs neither."""

import atexit
import gc
from collections.abc import Callable
from importlib import import_module
from typing import Any


def on_first_use(package: str, **names_by_module: str) -> Callable[[str], Any]:
    """A package's `__getattr__`, given the names in each of its modules with spaces between."""
    homes = {name: module for module, names in names_by_module.items() for name in names.split()}

    def get(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{homes[name]}"), name)

    return get


def collect_seldom() -> None:
    """For a process of our own. Otherwise a third of its start goes on sifting libraries for garbage."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
