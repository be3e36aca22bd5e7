"""Files in and out: read within the size limit, and written whole or not at all."""

import os
import shutil
from io import TextIOBase
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO

from trepan_core import limits
from trepan_core.errors import TrepanError

Source = str | os.PathLike[str] | IO[bytes]
"""A path, or an open binary file such as an upload."""


def name_of(source: Source, unnamed: str = "the file") -> str:
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    # Windows paths split on both kinds of slash.
    return PureWindowsPath(path).name or str(path) if isinstance(path, str | os.PathLike) else unnamed


def read_file(source: Source, error: type[TrepanError], if_too_large: str) -> bytes:
    """`if_too_large` is the way out that the error then offers."""
    is_path = isinstance(source, str | os.PathLike)
    if not is_path and (not hasattr(source, "seekable") or isinstance(source, TextIOBase)):
        raise error(f'Give a path, or a file open in binary mode ("rb"), not a {type(source).__name__}.')
    try:
        content = _within_limit(source)
    except OSError as cause:
        where = source if is_path else name_of(source)
        raise error(f"Cannot read {where}: {cause.strerror or cause}. Check the path.") from None
    if content is None:
        raise error(
            f"Cannot read {name_of(source)}. It is larger than the limit of "
            f"{limits.MAX_FILE_BYTES / 1e6:,g} MB. {if_too_large}"
        )
    return content


def _within_limit(source: Source) -> bytes | None:
    if isinstance(source, str | os.PathLike):
        with Path(source).expanduser().open("rb") as file:
            return _within_limit(file)
    size = limits.MAX_FILE_BYTES + 1
    if source.seekable():
        if (size := source.seek(0, os.SEEK_END)) > limits.MAX_FILE_BYTES:
            return None
        source.seek(0)  # An upload is read again whenever an option changes.
    content = source.read(size)
    return content if len(content) <= limits.MAX_FILE_BYTES else None


def write_file(path: str | Path, content: bytes) -> None:
    """A failure part-way leaves whatever was there before."""
    target = Path(path).expanduser()
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(content)  # a pipe or a device must not be replaced
        else:
            _replace(target.resolve(), content)
    except OSError as error:
        raise TrepanError(
            f'"{path}" cannot be written: {error.strerror}. Choose a file in a folder that you can write to.'
        ) from None


def _replace(target: Path, content: bytes) -> None:
    # A folder rather than a temporary file, which only its owner could read afterwards.
    with TemporaryDirectory(dir=target.parent, prefix=".") as folder:
        draft = Path(folder, target.name)
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
