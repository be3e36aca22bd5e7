"""Names that a package imports on first use: torch and numba take seconds, and `--help` needs neither."""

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
