"""The table inside a compressed file."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable
from io import BytesIO
from pathlib import PurePosixPath
from typing import IO, Any
from zipfile import ZipFile

import numpy as np

from trepan_core.errors import TableError
from trepan_core.phrases import listed
from trepan_core.tables.reading.refusals import (
    check_shape,
    check_unpacked_size,
    reading_as,
)

CHUNK_BYTES = 1 << 20
COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
ZIP = rb"PK\x03\x04"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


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
        raise TableError(f"It is a zip of {len(names)} files ({listed(names)}). Give the table by itself.")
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


def count_byte(data: bytes | memoryview, byte: bytes) -> int:
    """Like `bytes.count`, in a third of the time."""
    codes = np.frombuffer(data, np.uint8)
    return sum(
        int(np.count_nonzero(codes[at : at + CHUNK_BYTES] == ord(byte)))
        for at in range(0, len(data), CHUNK_BYTES)
    )
