"""Loading a model, checking it against a table, and asking it questions."""

import lazy_loader

# The worker process lives in this package, and starts faster without pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
