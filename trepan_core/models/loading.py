"""Reading model files, from paths or uploads."""

import io
import os
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO

from trepan_core.errors import ModelError
from trepan_core.limits import MAX_FILE_BYTES
from trepan_core.model_options import ModelOptions
from trepan_core.models.model import Model
from trepan_core.models.worker.process import Worker
from trepan_core.phrases import listed

Source = str | os.PathLike[str] | BinaryIO


def load_model(
    *paths: Source,
    trust: bool = False,
    activation: str | None = None,
    inputs: str | None = None,
    outputs: str | None = None,
    class_names: Sequence[Any] | None = None,
    one_hot: bool = False,
) -> Model:
    """Load a model from its files into a worker process. `model_options.OPTIONS` explains the options.

    Raises a `FixableError` when an option is needed, and any other `ModelError` when none would help.
    """
    options = ModelOptions(trust, activation, inputs, one_hot, outputs, class_names)  # type: ignore[arg-type]
    files = [_read(source) for source in paths]
    if not files:
        raise ModelError("No model file was given. Give its path, or upload it.")
    if len(dict(files)) < len(files):
        raise ModelError(
            f"The model's files share a name: {listed(name for name, _ in files)}. Give each once."
        )
    return Model(Worker(dict(files), options), options)


def _read(source: Source) -> tuple[str, bytes]:
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).expanduser().open("rb") as file:
                return _read(file)
        if not hasattr(source, "read") or isinstance(source, io.TextIOBase):
            raise ModelError(
                f"load_model takes paths or open binary files, not a {type(source).__name__}. "
                "A model that is already in Python needs no loading: pass it as it is."
            )
        # Windows paths split on both kinds of slash.
        name = PureWindowsPath(str(getattr(source, "name", "model"))).name
        size = 0
        if source.seekable():
            size = source.seek(0, os.SEEK_END)
            source.seek(0)
        content = source.read(size or MAX_FILE_BYTES + 1) if size <= MAX_FILE_BYTES else b""
    except OSError as error:
        raise ModelError(
            f"The model file {source} cannot be read: {error.strerror}. Check the path."
        ) from None
    if max(size, len(content)) > MAX_FILE_BYTES:
        raise ModelError(
            f"{name} is larger than the limit of {MAX_FILE_BYTES // 10**6:,} MB. "
            "Load it in Python and pass the model itself to explain()."
        )
    if not content:
        raise ModelError(f"{name} is empty. Save the model again.")
    return name, content
