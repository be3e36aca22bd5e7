"""The interactive tree: the same view in the dashboard, the report and a notebook."""

from trepan_core.export.view.bundle import script, style_sheet
from trepan_core.export.view.scene import GrowthFrames, held_out_notes, scene_of

__all__ = ["GrowthFrames", "held_out_notes", "scene_of", "script", "style_sheet"]
