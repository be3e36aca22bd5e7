"""Loading a model, checking it against a table, and asking it questions."""

from typing import TYPE_CHECKING

from trepan_core.lazy import on_first_use

if TYPE_CHECKING:
    from trepan_core.models.check import Finding, ModelCheck, check_model
    from trepan_core.models.loading import load_model
    from trepan_core.models.model import Model, as_model

__all__ = ["Finding", "Model", "ModelCheck", "as_model", "check_model", "load_model"]

# The worker process lives in this package, and starts faster without pandas.
__getattr__ = on_first_use(
    __name__, check="Finding ModelCheck check_model", loading="load_model", model="Model as_model"
)
