"""Everything that shows a tree or takes it elsewhere, one file a format."""

from typing import TYPE_CHECKING

from trepan_core.export.formats import FORMATS, Format, Options, format_of, save
from trepan_core.export.palette import class_colours
from trepan_core.lazy import on_first_use

if TYPE_CHECKING:
    from trepan_core.export.code.python import to_python as to_python
    from trepan_core.export.code.sql import to_sql as to_sql
    from trepan_core.export.pictures.dot import to_graphviz as to_graphviz
    from trepan_core.export.pictures.picture import to_legible_svg as to_legible_svg
    from trepan_core.export.pictures.picture import to_pdf as to_pdf
    from trepan_core.export.pictures.picture import to_png as to_png
    from trepan_core.export.pictures.picture import to_svg as to_svg
    from trepan_core.export.report import to_html as to_html
    from trepan_core.export.report import to_notebook_html as to_notebook_html
    from trepan_core.export.saved.file import explanation_from_json as explanation_from_json
    from trepan_core.export.saved.file import explanation_to_json as explanation_to_json
    from trepan_core.export.saved.file import read_saved as read_saved
    from trepan_core.export.saved.file import tree_from_json as tree_from_json
    from trepan_core.export.saved.file import tree_to_json as tree_to_json
    from trepan_core.export.table import to_csv as to_csv
    from trepan_core.export.table import to_rules as to_rules
    from trepan_core.export.text import to_text as to_text

__all__ = ["FORMATS", "Format", "Options", "class_colours", "format_of", "save"]

# These need the Tree whose methods call them.
__getattr__ = on_first_use(
    __name__,
    report="to_html to_notebook_html",
    table="to_csv to_rules",
    text="to_text",
    **{
        "pictures.dot": "to_graphviz",
        "pictures.picture": "to_legible_svg to_pdf to_png to_svg",
        "code.python": "to_python",
        "code.sql": "to_sql",
        "saved.file": "explanation_from_json explanation_to_json read_saved tree_from_json tree_to_json",
    },
)
