"""Writes a file whole or not at all."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from trepan_core.errors import TrepanError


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
