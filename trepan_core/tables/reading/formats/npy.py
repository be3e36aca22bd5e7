"""An array saved by numpy: rows by columns, or records with named fields."""

from io import BytesIO

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.lib import format as npy

from trepan_core.errors import TableError
from trepan_core.tables.reading.frames import to_frame
from trepan_core.tables.reading.grid import Grid
from trepan_core.tables.reading.hints import Hints
from trepan_core.tables.reading.refusals import check_shape, check_unpacked_size, reading_as


def read(data: bytes, hints: Hints) -> pd.DataFrame:
    with reading_as("a .npy file"):
        _check_header(BytesIO(data))
        array = np.load(BytesIO(data), allow_pickle=False)
        names = array.dtype.names
        columns = [array[name] for name in names] if names else array.T
        cells = list(map(_as_arrow, columns))
    return to_frame(
        Grid(list(names) if names else None, cells, np.arange(len(array)) + 1, usual_mark="."), hints
    )


def _check_header(file: BytesIO) -> None:
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise TableError(
            "It holds Python objects, and loading those can run code. Save it as CSV or Parquet."
        )
    if len(shape) != (1 if dtype.names else 2):
        raise TableError(f"It has the shape {shape}. Reshape it to (rows, columns) and save it again.")
    check_shape(shape[0], len(dtype.names) if dtype.names else shape[1])
    check_unpacked_size(int(np.prod(shape)) * dtype.itemsize)


def _as_arrow(column: np.ndarray) -> pa.ChunkedArray:
    if column.dtype.kind not in "biufMmSU" or column.ndim != 1:
        raise TableError(f"It holds cells of the type {column.dtype}. Save plain numbers or text.")
    if column.dtype.kind in "SU":
        text = pa.chunked_array([pa.array(column.tolist(), pa.large_string())])
        text.validate(full=True)
        return text
    native = float if column.dtype.kind == "f" else column.dtype.newbyteorder("=")
    return pa.chunked_array([column.astype(native)])
