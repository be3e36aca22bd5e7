"""From a file to a DataFrame. The format is recognised by content, never by the file's name."""

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from importlib import import_module
from math import inf
from typing import Any

import pandas as pd
from charset_normalizer import from_bytes

from trepan_core.errors import TableError
from trepan_core.files import Source, name_of, read_file
from trepan_core.phrases import quoted
from trepan_core.tables.reading.compression import ZIP, unpack
from trepan_core.tables.reading.frames import NOTES, ORIGIN
from trepan_core.tables.reading.hints import (
    DECIMAL_MARKS,
    SEPARATORS,
    Hints,
    Listing,
    character,
    header_row,
    items_of,
)
from trepan_core.tables.reading.options import (
    DECIMAL,
    ENCODING,
    READING_OPTIONS,
    SEPARATOR,
    SHEET,
    TEST_SHEET,
)

# How a file starts, and the module in `formats` that reads it.
BINARY_FORMATS = {
    ZIP: "workbook",
    rb"\xd0\xcf\x11\xe0": "workbook",
    rb"PAR1[\x00-\x08\x15-\x1f]": "parquet",
    rb"\x93NUMPY": "npy",
}
# The cores of GBK and cp949. With the whole of either, some Western files would pass for them.
ENCODINGS = {
    "utf_8": None,
    "utf_16": None,
    "cp1252": "Western European",
    "gb2312": "Chinese",
    "euc_kr": "Korean",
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
        encoding: Of a text file whose encoding is not recognised.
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
        missing=items_of(missing),
        text=items_of(text),
    )
    name, data = name_of(source, "the table"), read_file(source, TableError, "Save a sample of its rows.")
    try:
        with ThreadPoolExecutor(1) as pool:
            # Hashing releases the interpreter, so it runs while the text is being checked on one core.
            digest = pool.submit(sha256, data)
            rows = _read(unpack(data), hints)
    except TableError as error:
        raise TableError(f"Cannot read {name}. {error}") from error.__cause__
    except MemoryError:
        raise TableError(f"There is not enough memory for {name}. Save a sample of its rows.") from None
    given = zip(READING_OPTIONS, (encoding, separator, decimal, header, sheet, missing, text), strict=True)
    options = tuple((option, str(value)) for option, value in given if value not in (None, ""))
    rows.attrs[ORIGIN] = name, digest.result().hexdigest(), options
    return rows


def read_test_table(source: Source, sheet: str | None, reading: Mapping[str, Any]) -> pd.DataFrame:
    """With the main table's reading options, but a sheet of its own."""
    try:
        rows = read_table(source, **{**reading, SHEET.name: sheet})
    except TableError as error:
        raise TableError(str(error).replace(str(SHEET), str(TEST_SHEET))) from error.__cause__
    name, digest, options = rows.attrs[ORIGIN]
    renamed = tuple((TEST_SHEET.name if option == SHEET.name else option, value) for option, value in options)
    rows.attrs[ORIGIN] = name, digest, renamed
    return rows


def sheets_in(data: bytes) -> list[str]:
    """The names of a workbook's sheets. Any other file has none, and so has one that cannot be opened."""
    from trepan_core.tables.reading.formats.workbook import sheet_names

    with suppress(TableError):
        if _recognise(data, BINARY_FORMATS) == "workbook":
            return sheet_names(unpack(data))
    return []


def _read(data: bytes, hints: Hints) -> pd.DataFrame:
    if kind := _recognise(data, NOT_TABLES):
        raise TableError(f"It is {kind}. Give the table as CSV, xlsx, ods, Parquet, ARFF or .npy.")
    if module := _recognise(data, BINARY_FORMATS):
        return _read_as(module, data, hints)
    text, encoding = _decoded(data, hints.encoding)
    data = (data if encoding == "utf_8" else text.encode()).removeprefix(BOM_UTF8)
    rows = _read_as(_recognise(data, TEXT_FORMATS) or "delimited", data, hints)
    if not hints.encoding and (language := ENCODINGS[encoding]):
        note = (
            f"The text was read as {language} ({encoding}). If letters look wrong, set {ENCODING}, such as "
            "to gbk for Chinese, cp949 for Korean, cp932 for Japanese or cp1250 for Central European."
        )
        rows.attrs[NOTES] = (*rows.attrs.get(NOTES, ()), note)
    return rows


def _read_as(module: str, data: bytes, hints: Hints) -> pd.DataFrame:
    return import_module(f"trepan_core.tables.reading.formats.{module}").read(data, hints)


def _decoded(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the encoding that it was in."""
    if encoding:
        try:
            return data.decode(encoding), encoding
        except (LookupError, ValueError) as error:
            raise TableError(
                f"It cannot be read as {quoted(encoding)} ({error}). Correct {ENCODING}."
            ) from None
    matches = from_bytes(data, cp_isolation=list(ENCODINGS), threshold=inf, preemptive_behaviour=False)
    # Valid Unicode is no accident, whereas by looks "≥5" in UTF-8 could pass for cp1252.
    match = min(matches, key=lambda match: bool(ENCODINGS[match.encoding]), default=None)
    if match is None:
        raise TableError(
            "It is neither a table format that is known here, nor text in a known encoding. "
            f"Save it as CSV in UTF-8, or set {ENCODING}."
        )
    return str(match), match.encoding


def _recognise(data: bytes, signatures: dict[bytes, str]) -> str | None:
    return next((kind for signature, kind in signatures.items() if re.match(signature, data)), None)
