"""From a file to a DataFrame. The format is recognised by content, never by the file's name."""

import re
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from importlib import import_module

import pandas as pd

from trepan_core.errors import TableError
from trepan_core.reading_options import DECIMAL, READING_OPTIONS, SEPARATOR
from trepan_core.tables.frames import ORIGIN
from trepan_core.tables.hints import DECIMAL_MARKS, SEPARATORS, Hints, Listing, character, header_row, listed
from trepan_core.tables.sources import ZIP, Source, as_utf8, name_of, read_bytes, unpack

# How a file starts, and the module in `formats` that reads it.
BINARY_FORMATS = {
    ZIP: "workbook",
    rb"\xd0\xcf\x11\xe0": "workbook",
    rb"PAR1[\x00-\x08\x15-\x1f]": "parquet",
    rb"\x93NUMPY": "npy",
}
TEXT_FORMATS = {rb"(?i)(?:\s|%[^\r\n]*+)*+@relation\b": "arff"}
NOT_TABLES = {
    rb"%PDF-": "a PDF",
    rb"\x80[\x02-\x05]": "a pickle",
    rb"ARROW1\x00": "a Feather file",
    rb"SQLite format 3": "a database",
    rb'\s*(?:\[\s*)?\{\s*"|\s*\[\s*\[': "JSON",
    rb"(?i)\s*<(?:\?xml|!doctype|html|table)": "HTML or XML",
    rb"version https://git-lfs": "a Git LFS pointer to the real file",
}


def read_table(
    source: Source,
    encoding: str | None = None,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | str | None = None,
    sheet: str | None = None,
    missing: Listing = None,
    text: Listing = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx, ods, Parquet, ARFF or .npy file, from a path or an open binary file.

    The options are needed only where the file leaves a doubt, and then a `TableError` names the one to set.

    Args:
        encoding: Of a text file that is not in UTF-8, UTF-16 or cp1252.
        separator: "comma", "semicolon", "tab", "pipe" or "space".
        decimal: "point" or "comma".
        header: The row with the column names, counting from 1, or "none".
        sheet: The name of a sheet in a workbook.
        missing: More cells that mean missing, such as ["unknown", -999].
        text: Columns to keep as text though they look like numbers.
    """
    hints = Hints(
        encoding=encoding or None,
        separator=character(SEPARATOR, separator, SEPARATORS),
        decimal=character(DECIMAL, decimal, DECIMAL_MARKS),
        header=header_row(header),
        sheet=None if sheet in (None, "") else str(sheet),
        missing=listed(missing),
        text=listed(text),
    )
    try:
        data = read_bytes(source)
        with ThreadPoolExecutor(1) as pool:
            # Hashing releases the interpreter, so it runs while the text is being checked on one core.
            digest = pool.submit(sha256, data)
            rows = _read(unpack(data), hints)
    except TableError as error:
        raise TableError(f"Cannot read {name_of(source)}. {error}") from error.__cause__
    except MemoryError:
        raise TableError(
            f"There is not enough memory for {name_of(source)}. Save a sample of its rows."
        ) from None
    given = zip(READING_OPTIONS, (encoding, separator, decimal, header, sheet, missing, text), strict=True)
    options = tuple((option.name, str(value)) for option, value in given if value not in (None, ""))
    rows.attrs[ORIGIN] = name_of(source), digest.result().hexdigest(), options
    return rows


def _read(data: bytes, hints: Hints) -> pd.DataFrame:
    if kind := _recognise(data, NOT_TABLES):
        raise TableError(f"It is {kind}. Give the table as CSV, xlsx, ods, Parquet, ARFF or .npy.")
    module = _recognise(data, BINARY_FORMATS)
    if module is None:
        data = as_utf8(data, hints.encoding).removeprefix("\ufeff".encode())
        module = _recognise(data, TEXT_FORMATS) or "delimited"
    return import_module(f"trepan_core.tables.formats.{module}").read(data, hints)


def _recognise(data: bytes, signatures: dict[bytes, str]) -> str | None:
    return next((kind for signature, kind in signatures.items() if re.match(signature, data)), None)
