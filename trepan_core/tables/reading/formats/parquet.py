"""Parquet. The file declares its types, so text stays text."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from trepan_core.phrases import listed
from trepan_core.tables.reading.frames import to_frame
from trepan_core.tables.reading.grid import Grid, is_text
from trepan_core.tables.reading.hints import Hints
from trepan_core.tables.reading.refusals import check_shape, check_unpacked_size, reading_as

USABLE = (
    pa.types.is_integer,
    pa.types.is_floating,
    pa.types.is_decimal,
    pa.types.is_boolean,
    pa.types.is_temporal,
    pa.types.is_null,
)


def read(data: bytes, hints: Hints) -> pd.DataFrame:
    with reading_as("a Parquet file"):
        table = _load(data)
        grid = Grid(table.column_names, list(map(_decoded, table.columns)), np.arange(table.num_rows) + 1)
        grid = _without_index(_without_nested(grid))
        return to_frame(grid, hints, [at for at, column in enumerate(grid.columns) if is_text(column)])


def _load(data: bytes) -> pa.Table:
    metadata = parquet.read_metadata(pa.BufferReader(data))
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    check_shape(sum(group.num_rows for group in groups), metadata.num_columns)
    check_unpacked_size(sum(group.total_byte_size for group in groups))
    # Text stays in its dictionary until it is measured: one long word can be used in every row.
    paths = [metadata.schema.column(index).path for index in range(metadata.num_columns)]
    table = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=paths).read()
    table.validate(full=True)
    check_unpacked_size(sum(_text_bytes(chunk) for column in table.columns for chunk in column.chunks))
    return table


def _text_bytes(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type) or not is_text(chunk.dictionary):
        return 0
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices), min_count=0).as_py()


def _decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_string_view(column.type):
        return column.cast(pa.large_string())
    if pa.types.is_dictionary(column.type) and not pa.types.is_binary(column.type.value_type):
        return column.cast(column.type.value_type)
    return column


def _without_nested(grid: Grid) -> Grid:
    nested = {
        position: name
        for position, (name, column) in enumerate(zip(grid.header or [], grid.columns, strict=True))
        if not is_text(column) and not any(is_kind(column.type) for is_kind in USABLE)
    }
    note = f"Columns of lists, records or bytes were left out: {listed(nested.values())}."
    return grid.without_columns(list(nested), note) if nested else grid


def _without_index(grid: Grid) -> Grid:
    """pandas stores an index that has no name as a column."""
    return grid.without_columns(
        [at for at, name in enumerate(grid.header or []) if name.startswith("__index_level_")]
    )
