"""Binary trees over the classes, and what they show about a model. Only tensors bring in torch."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
