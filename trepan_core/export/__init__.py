"""Everything that shows a tree or takes it elsewhere, one file a format."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from trepan_core.export.files import write_file
from trepan_core.export.formats import FORMATS, Format, Options, format_of
from trepan_core.export.palette import class_colours

if TYPE_CHECKING:
    from trepan_core.export.dot import to_graphviz as to_graphviz
    from trepan_core.export.picture import to_notebook_svg as to_notebook_svg
    from trepan_core.export.picture import to_pdf as to_pdf
    from trepan_core.export.picture import to_png as to_png
    from trepan_core.export.picture import to_svg as to_svg
    from trepan_core.export.python import to_python as to_python
    from trepan_core.export.sql import to_sql as to_sql
    from trepan_core.export.table import to_rules as to_rules
    from trepan_core.export.text import to_text as to_text

__all__ = ["FORMATS", "Format", "Options", "class_colours", "format_of", "write_file"]

# Imported on first use: these need the Tree whose methods call them, and `--help` needs none of them.
_FUNCTIONS = {
    "dot": ["to_graphviz"],
    "picture": ["to_notebook_svg", "to_pdf", "to_png", "to_svg"],
    "python": ["to_python"],
    "sql": ["to_sql"],
    "table": ["to_rules"],
    "text": ["to_text"],
}


def __getattr__(name: str) -> Any:
    for module, functions in _FUNCTIONS.items():
        if name in functions:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
