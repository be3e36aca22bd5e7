"""Reading a table, and describing its columns."""

from typing import TYPE_CHECKING

from trepan_core.lazy import on_first_use

if TYPE_CHECKING:
    from trepan_core.tables.reading.recognition import read_table

__all__ = ["read_table"]

__getattr__ = on_first_use(__name__, **{"reading.recognition": "read_table"})
