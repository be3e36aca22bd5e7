"""Reading model files, from paths or uploads."""

import os
from pathlib import Path, PurePosixPath
from typing import Any

from trepan_core.errors import ModelError
from trepan_core.files import Source, name_of, read_file
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.models.formats.mlflow_folders import MANIFEST, gathered
from trepan_core.models.model import Model
from trepan_core.models.options import ModelOptions
from trepan_core.models.worker.process import Worker
from trepan_core.phrases import listed, quoted


def load_model(*paths: Source, **options: Any) -> Model:
    """Load a model from its files into a worker process. `options.ModelOptions` lists the options.

    Raises a `FixableError` when an option is needed, and any other `ModelError` when none would help.
    """
    chosen = ModelOptions().changed(**options)
    files = [file for source in paths for file in files_of(source)]
    if not files:
        raise ModelError("No model file was given. Give its path, or upload it.")
    if len(dict(files)) < len(files):
        raise ModelError(
            f"The model's files share a name: {listed(name for name, _ in files)}. Give each once."
        )
    parts = dict(files)
    recipes = [parts.pop(name) for name, content in files if Recipe.is_in(content)]
    if len(recipes) > 1 or not parts:
        raise ModelError("Give one recipe, together with the model's own files.")
    return Model(Worker(parts, chosen), chosen, Recipe.from_json(recipes[0]) if recipes else None)


def files_of(source: Source) -> list[tuple[str, bytes]]:
    if isinstance(source, str | os.PathLike) and (folder := Path(source).expanduser()).is_dir():
        return list(_read_folder(folder.resolve()).items())
    return [_read(source)]


def _read_folder(folder: Path) -> dict[str, bytes]:
    def sizes_in(inner: PurePosixPath) -> dict[PurePosixPath, int]:
        return {inner / one.name: one.stat().st_size for one in (folder / inner).glob("*") if one.is_file()}

    def read(path: PurePosixPath) -> bytes:
        if not (folder / path).resolve().is_relative_to(folder):
            raise ModelError(f"{quoted(path)} is a link to a file outside {folder}. Give that file itself.")
        return _read(folder / path)[1]

    if not (folder / MANIFEST).is_file():
        raise ModelError(f"{folder} is a folder with no {MANIFEST} file of MLflow's. Give the model's files.")
    return gathered(sizes_in, read)


def _read(source: Source) -> tuple[str, bytes]:
    if hasattr(source, "predict") or callable(source):
        raise ModelError("A model that is already in Python needs no loading: pass it as it is.")
    name = name_of(source, "model")
    content = read_file(source, ModelError, "Load it in Python and pass the model itself to explain().")
    if not content:
        raise ModelError(f"{name} is empty. Save the model again.")
    return name, content
