"""Before a tree is grown: does this model fit this table, and is it being fed what it was trained on?"""

from trepan_core.models.check.findings import Finding
from trepan_core.models.check.procedure import check_model
from trepan_core.models.check.result import CheckError, ModelCheck

__all__ = ["CheckError", "Finding", "ModelCheck", "check_model"]
