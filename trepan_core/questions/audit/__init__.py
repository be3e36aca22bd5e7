"""What changed, where the model is wrong, and whom it treats differently.

Each question sets the model's answer against a counterpart: another model's, the label, or its own for the
same row in another group. One search then finds the segments in which the two differ most often.
"""

from trepan_core.questions.audit.comparison import changes
from trepan_core.questions.audit.findings import Audit, Segment
from trepan_core.questions.audit.mistakes import errors
from trepan_core.questions.audit.treatment import groups

__all__ = ["Audit", "Segment", "changes", "errors", "groups"]
