"""Grow a small decision tree that imitates a model."""

import lazy_loader

# The names are in __init__.pyi. torch and numba take seconds to import, and `--help` needs neither.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
