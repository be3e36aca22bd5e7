"""Everything that shows a tree or takes it elsewhere, one file a format."""

from trepan_core.export.files import write_file
from trepan_core.export.formats import FORMATS, Format, Options, format_of
from trepan_core.export.palette import class_colours

__all__ = ["FORMATS", "Format", "Options", "class_colours", "format_of", "write_file"]
