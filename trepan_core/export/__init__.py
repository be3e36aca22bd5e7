"""Everything that shows a tree or takes it elsewhere, one file a format."""

import lazy_loader

# Lazily, as the formats need the Tree whose methods call them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
