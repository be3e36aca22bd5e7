"""MLflow's model folders. The MLmodel file says which file is the model, and may name its columns."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from trepan_core import limits
from trepan_core.errors import ModelError
from trepan_core.models.messages import blaming_the_model
from trepan_core.models.predictor import Output, Predictor
from trepan_core.phrases import listed, quoted

MANIFEST = "MLmodel"
LARGEST_MANIFEST = 5_000_000
# For each flavour, the entry that gives its path, and the model's possible names if that path is a folder.
FLAVOURS = {
    "sklearn": ("pickled_model", ()),
    "xgboost": ("data", ()),
    "lightgbm": ("data", ()),
    "catboost": ("data", ()),
    "onnx": ("data", ()),
    "pytorch": ("model_data", ("model.pth", "model.pt2")),
    "keras": ("data", ("model.keras", "model.h5")),
    "tensorflow": ("data", ("model.keras", "model.h5")),
}
HOUSEKEEPING = re.compile(
    r"MLmodel|(conda|python_env)\.yaml|(serving_)?input_example\.json|registered_model_meta"
    r"|pyproject\.toml|uv\.lock|(requirements|constraints|environment_variables)\.txt"
    r"|(pickle_module_info|keras_module|save_format)\.txt"
)


@dataclass(frozen=True)
class Manifest:
    paths: list[PurePosixPath]
    """Where in the folder the model may be."""
    columns: list[str]

    @classmethod
    def read(cls, content: bytes) -> "Manifest":
        import yaml

        if len(content) > LARGEST_MANIFEST:
            raise ModelError(f"{MANIFEST} is too large to be MLflow's. Give the model's own file instead.")
        with blaming_the_model(f"{MANIFEST} cannot be read", "Give the model's own file instead."):
            entries = yaml.safe_load(content)
            inputs = json.loads((entries.get("signature") or {}).get("inputs") or "[]")
            names = [one.get("name") for one in inputs if one.get("type") != "tensor"]
            return cls(_paths(entries["flavors"]), [name for name in names if isinstance(name, str)])

    def model_among(self, exists: Callable[[PurePosixPath], bool]) -> PurePosixPath:
        if found := next(filter(exists, self.paths), None):
            return found
        raise ModelError(
            f"{MANIFEST} says that the model is in {quoted(self.paths[0])}, which is not there. "
            "Give the whole folder, or a zip of it."
        )


def _paths(flavours: Mapping[str, Any]) -> list[PurePosixPath]:
    name = next((name for name in FLAVOURS if FLAVOURS[name][0] in flavours.get(name, ())), None)
    if name is None:
        raise ModelError(
            f"The MLflow model has only the flavours {listed(flavours)}, which need MLflow to run. "
            "In Python, pass mlflow.pyfunc.load_model(folder) to explain(), or save the model with its "
            "library's flavour."
        )
    entry, inner_names = FLAVOURS[name]
    path = PurePosixPath(flavours[name][entry])
    if path.is_absolute() or ".." in path.parts or re.search(r"[\\:]", str(path)):
        raise ModelError(
            f"{MANIFEST} looks for the model outside its folder, at {quoted(path)}. Save it again."
        )
    return [path / inner for inner in inner_names] or [path]


def gathered(
    sizes_in: Callable[[PurePosixPath], Mapping[PurePosixPath, int]], read: Callable[[PurePosixPath], bytes]
) -> dict[str, bytes]:
    """The files that matter, named as uploads would be. `sizes_in` lists the files of an inner folder."""
    manifest = read(PurePosixPath(MANIFEST))
    model = Manifest.read(manifest).model_among(lambda path: path in sizes_in(path.parent))
    # An ONNX model's weights are beside it, under a name that MLflow leaves to chance.
    sizes = {
        path: size for path, size in sizes_in(model.parent).items() if path == model or path.suffix == ".data"
    }
    if sum(sizes.values()) > limits.MAX_UNPACKED_BYTES:
        raise _too_large(model, limits.MAX_UNPACKED_BYTES)
    return {MANIFEST: manifest} | {path.name: read(path) for path in sizes}


def _too_large(path: object, limit: int) -> ModelError:
    return ModelError(
        f"{quoted(path)} is larger than the limit of {limit / 1e6:,g} MB. "
        "Load it in Python and pass the model itself to explain()."
    )


def without_folders(files: Mapping[str, bytes]) -> tuple[dict[str, bytes], dict[str, list[str]]]:
    """The files, with a folder or its zip reduced to its model; and that file's columns, by its name."""
    flat: dict[str, bytes] = {}
    for name, content in files.items():
        inside = _unzipped(name, content) or {name: content}
        if shared := flat.keys() & inside.keys():
            raise ModelError(f"The model's files share a name: {listed(sorted(shared))}. Give each once.")
        flat |= inside
    if MANIFEST not in flat:
        return flat, {}
    manifest = Manifest.read(flat[MANIFEST])
    model = manifest.model_among(lambda path: path.name in flat).name
    kept = {name: flat[name] for name in flat if name == model or not HOUSEKEEPING.fullmatch(name)}
    return kept, {model: manifest.columns} if manifest.columns else {}


def _unzipped(name: str, content: bytes) -> dict[str, bytes] | None:
    if not content.startswith(b"PK\x03\x04"):
        return None
    with blaming_the_model(f"{name} is damaged or cut short", "Save it again."):
        archive = zipfile.ZipFile(io.BytesIO(content))
        members = {PurePosixPath(one.filename.replace("\\", "/")): one for one in archive.infolist()}
        if (root := _root(name, members)) is None:
            return None
        inside = {path.relative_to(root): one for path, one in members.items() if root in path.parents}
        return gathered(
            lambda folder: {path: one.file_size for path, one in inside.items() if path.parent == folder},
            lambda path: _member(archive, inside[path]),
        )


def _root(name: str, members: Collection[PurePosixPath]) -> PurePosixPath | None:
    folders = [path.parent for path in members if path.name == MANIFEST]
    # Some versions keep a copy of MLmodel in a folder inside the model's.
    outermost = [one for one in folders if not any(other in one.parents for other in folders)]
    if len(outermost) > 1:
        raise ModelError(f"{name} holds several MLflow models: {listed(outermost)}. Zip one of them.")
    return next(iter(outermost), None)


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.file_size > limits.MAX_FILE_BYTES:
        raise _too_large(member.filename, limits.MAX_FILE_BYTES)
    # zipfile stops at the size that is asked for only with these two methods.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ModelError(f"{quoted(member.filename)} is compressed in an unusual way. Make an ordinary zip.")
    with archive.open(member) as file:
        return file.read(member.file_size)


def with_columns(predictor: Predictor, columns: list[str]) -> Predictor:
    signature = predictor.signature
    if signature.names is not None or signature.width not in (None, len(columns)):
        return predictor
    renamed = dict(zip(signature.labels, columns, strict=False))
    categories = {renamed[label]: known for label, known in signature.categories.items()}
    named = replace(signature, names=columns, width=len(columns), categories=categories)
    if signature.takes != "table" or signature.width is None:
        return replace(predictor, signature=named)
    return Predictor(named, partial(_run_unnamed, predictor))


def _run_unnamed(predictor: Predictor, rows: Any) -> Output:
    return predictor.run(rows.set_axis(predictor.signature.labels, axis=1))
