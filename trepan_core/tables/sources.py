"""From a path or an upload to the bytes of a table, and from bytes to text."""

import bz2
import gzip
import lzma
import math
import os
import re
from collections.abc import Callable
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from charset_normalizer import from_bytes

from trepan_core import limits
from trepan_core.errors import TableError
from trepan_core.reading_options import ENCODING
from trepan_core.tables.guards import (
    check_file_size,
    check_shape,
    check_unpacked_size,
    reading_as,
    shown,
    some_of,
)

Source = str | os.PathLike[str] | IO[bytes]

CHUNK_BYTES = 1 << 20
COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# The share of garbled text at which charset-normalizer gives up by default.
MAX_CHAOS = 0.2
ZIP = rb"PK\x03\x04"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def name_of(source: Source) -> str:
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return (Path(name).name or str(name)) if isinstance(name, str | os.PathLike) else "the table"


def read_bytes(source: Source) -> bytes:
    try:
        if not isinstance(source, str | os.PathLike):
            return _read_all(source)
        with Path(source).expanduser().open("rb") as file:
            return _read_all(file)
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        raise TableError(
            f"{error.strerror or error}{where}. Give the path of a file that you can read."
        ) from None


def _read_all(file: IO[bytes]) -> bytes:
    if not hasattr(file, "seekable") or not isinstance(file.read(0), bytes):
        raise TableError('Give a path, or a file that is open in binary mode ("rb").')
    size = limits.MAX_FILE_BYTES + 1
    if file.seekable():
        size = file.seek(0, os.SEEK_END)
        check_file_size(size)
        # The dashboard reads the same upload again whenever an option changes.
        file.seek(0)
    data = file.read(size)
    check_file_size(len(data))
    return data


def unpack(data: bytes) -> bytes:
    """The table inside a compressed file. Anything else is returned as it is, and so is a workbook."""
    if re.match(ZIP, data):
        with reading_as("a workbook or zip file"), ZipFile(BytesIO(data)) as archive:
            return (
                _unzip(archive) if WORKBOOK_PARTS.isdisjoint(archive.namelist()) else _vetted(archive, data)
            )
    for signature, open_packed in COMPRESSIONS.items():
        if re.match(signature, data):
            with reading_as("a compressed file"):
                return _measure_then_read(open_packed(BytesIO(data)))
    return data


def _vetted(workbook: ZipFile, data: bytes) -> bytes:
    check_unpacked_size(sum(part.file_size for part in workbook.infolist()))
    # A part that is larger than it claims to be fails its checksum here.
    if part := workbook.testzip():
        raise ValueError(f"wrong checksum in {part}")
    return data


def _unzip(archive: ZipFile) -> bytes:
    # macOS adds a hidden twin of each file.
    names = [
        name for name in archive.namelist() if not name.endswith("/") and PurePosixPath(name).name[:1] != "."
    ]
    if len(names) != 1:
        raise TableError(f"It is a zip of {len(names)} files ({some_of(names)}). Give the table by itself.")
    check_unpacked_size(archive.getinfo(names[0]).file_size)
    return _measure_then_read(archive.open(names[0]))


def _measure_then_read(stream: IO[bytes]) -> bytes:
    """Unpack twice, keeping nothing the first time: a small file can hold more than fits in memory."""
    n_bytes = n_lines = 0
    with stream:
        while chunk := stream.read(CHUNK_BYTES):
            n_bytes += len(chunk)
            n_lines += count_byte(chunk, b"\n")
            check_unpacked_size(n_bytes)
            check_shape(n_lines - 1, 1)
        stream.seek(0)
        return stream.read(n_bytes)


def count_byte(data: bytes, byte: bytes, start: int = 0) -> int:
    """Like `bytes.count`, in a third of the time."""
    codes = np.frombuffer(data, np.uint8)
    return sum(
        int(np.count_nonzero(codes[at : at + CHUNK_BYTES] == ord(byte)))
        for at in range(start, len(data), CHUNK_BYTES)
    )


def as_utf8(data: bytes, encoding: str | None) -> bytes:
    if encoding:
        try:
            return data.decode(encoding).encode()
        except (LookupError, ValueError) as error:
            raise TableError(
                f"It cannot be read as {shown(encoding)} ({error}). Correct {ENCODING}."
            ) from None
    # Given every encoding, it reads "Año" as "Ańo". Left to rank these, it reads "≥5" in UTF-8 as cp1252.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None or (match.encoding == "cp1252" and match.chaos > MAX_CHAOS):
        raise TableError(
            "It is neither a table format that is known here, nor plainly text in UTF-8, UTF-16 or cp1252. "
            f"Save it as CSV in UTF-8, or set {ENCODING}."
        )
    return data if match.encoding == "utf_8" else str(match).encode()
