"""Reading a table, describing its columns, and binning them."""

from trepan_core.tables.reading import read_table

__all__ = ["read_table"]
