"""One HTML file that works offline and prints well, for a reader who is not technical."""

from trepan_core.export.report.page import to_html, to_notebook_html

__all__ = ["to_html", "to_notebook_html"]
