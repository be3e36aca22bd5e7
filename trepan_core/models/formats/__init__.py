"""Model files. A format is recognised by its content, and its reader is imported only in the worker."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from trepan_core.errors import ModelError
from trepan_core.limits import MAX_UNPACKED_BYTES
from trepan_core.models.formats.mlflow_folders import with_columns, without_folders
from trepan_core.models.libraries import imported, predictor_of
from trepan_core.models.messages import blaming_the_model, needs_trust
from trepan_core.models.options import ModelOptions
from trepan_core.models.predictor import Predictor
from trepan_core.phrases import listed


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    companions: Mapping[str, bytes]
    """The files that are no parts of their own, among which an ONNX model finds its weights."""
    notes: list[str]
    """For a reader to add its doubts to."""

    def open(self) -> io.BytesIO:
        return io.BytesIO(self.content)


@dataclass(frozen=True)
class Format:
    what: str
    reader: str
    start: bytes | None = None
    """A pattern for the first bytes."""
    member: str | None = None
    """A pattern for the name of a file inside a zip archive."""
    runs_code: bool = False
    holds_objects: bool = False
    """Whether it can hold a scaler or an encoder as well as a model."""
    needs_folder: bool = False
    """Whether its library reads or writes a temporary file."""


ONNX = Format("an ONNX model", "onnx_model:read", start=rb"\x08[\x01-\x40][\x12\x1a\x22\x28\x32\x3a\x42]")
# The first match wins: TorchScript and .pt2 archives hold a data.pkl too, and a safetensors file starts with
# a length, which can look like anything.
FORMATS = (
    Format("a skops file", "scikit_files:read_skops", member=r"schema\.json", holds_objects=True),
    Format(
        "a Keras file",
        "keras_files:read",
        rb"\x89HDF",
        r"model\.weights\.(h5|npz)",
        runs_code=True,
        needs_folder=True,
    ),
    Format(
        "a torch.export archive",
        "torch_files:read_exported",
        member=r"(.*/)?(archive_format|serialized_exported_program\.json)",
        runs_code=True,
    ),
    Format("a TorchScript file", "torch_files:read_script", member=r".*/constants\.pkl", runs_code=True),
    Format("a torch file", "torch_files:read_saved", rb"\x80\x02\x8a\x0al\xfc\x9cF", r".*/data\.pkl"),
    Format("a safetensors file", "torch_files:read_safetensors", start=rb".{4}\x00{4}\{"),
    Format("an XGBoost model", "booster_files:read_xgboost", start=rb'\s*\{.{0,40}["\x07]learner["{]'),
    Format(
        "a CatBoost model",
        "booster_files:read_catboost",
        start=rb'CBM1|\s*\{\s*"(ctr_data|features_info)"',
        needs_folder=True,
    ),
    Format("a LightGBM model", "booster_files:read_lightgbm", start=rb"(\xef\xbb\xbf)?tree\r?\nversion="),
    ONNX,
    Format("a numpy file", "data_files:read_numpy", rb"\x93NUMPY", r".*\.npy", holds_objects=True),
    Format(
        "a JSON file",
        "data_files:read_json",
        start=rb'(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*([-\d"\[\]{]|true|false|null))',
        holds_objects=True,
    ),
    Format(
        "a pickle or joblib file",
        "scikit_files:read_pickle",
        # A pickle of any protocol, then the compressors of joblib.
        start=rb"\x80[\x02-\x05]|c[\w.]+\n[\w.]+\n|\x78[\x01\x5e\x9c\xda]|\x1f\x8b|BZh|\xfd7zXZ|\x5d\x00\x00",
        runs_code=True,
        holds_objects=True,
    ),
)
EXTRAS = ("xgboost", "lightgbm", "catboost", "keras")


def recognise(files: Mapping[str, bytes], trust: bool) -> dict[str, Format]:
    """The format of each part of the model, without reading anything that could run code."""
    return _formats_of(without_folders(files)[0], trust)


def is_whole_model(name: str, content: bytes) -> bool:
    """Whether the file can be nothing but a model. A pickle, say, could as well be its scaler."""
    with suppress(ModelError):
        found = None if name.endswith(".data") else _format_of(name, content)
        return found is not None and not found.holds_objects
    return False


def _formats_of(files: Mapping[str, bytes], trust: bool) -> dict[str, Format]:
    # The raw weights of an ONNX model could start with any bytes.
    candidates = [name for name in files if not name.endswith(".data")] or list(files)
    formats = {name: _format_of(name, files[name]) for name in candidates}
    if ONNX in formats.values():
        formats = {name: one for name, one in formats.items() if one and (one is ONNX or one.holds_objects)}
    known = {name: one for name, one in formats.items() if one}
    if name := next((name for name in formats if name not in known), None):
        raise ModelError(
            f"{name} is not a model in a known format. Save the model as ONNX, skops, torch, safetensors, "
            "XGBoost (.json, .ubj), LightGBM (.txt), CatBoost (.cbm, .json), Keras, pickle, joblib "
            "or an MLflow folder." + (" Give the .onnx file along with it." if name.endswith(".data") else "")
        )
    if (risky := {name: one.what for name, one in known.items() if one.runs_code}) and not trust:
        raise needs_trust(risky)
    return known


def open_files(files: Mapping[str, bytes], options: ModelOptions) -> Predictor:
    files, columns = without_folders(files)
    formats, notes = _formats_of(files, options.trust), list[str]()
    companions = {name: files[name] for name in files if name not in formats}
    parts = {}
    for name, found in formats.items():
        with _loading(name, found.what):
            parts[name] = imported(f"{__name__}.{found.reader}")(
                File(name, files[name], companions, notes), options
            )
    with blaming_the_model(f"{listed(parts)} cannot be used as a model", " ".join(notes) or "Save it again."):
        parts |= {
            name: with_columns(predictor_of(parts[name]), columns[name])
            for name in columns.keys() & parts.keys()
        }
        predictor = predictor_of(parts)
    return replace(
        predictor, signature=replace(predictor.signature, notes=[*predictor.signature.notes, *notes])
    )


@contextmanager
def _loading(name: str, what: str) -> Iterator[None]:
    failure = f"{name} looks like {what}, but cannot be loaded"
    with blaming_the_model(failure, "It may be damaged or cut short: save it again."):
        try:
            yield
        except ModuleNotFoundError as error:
            raise _not_installed(name, str(error.name).partition(".")[0]) from None
        except AttributeError as error:
            if "__main__" not in str(error):
                raise
            raise ModelError(
                f"{name} needs a class or function of the script that saved it, which is not in the "
                "file. Save the model as ONNX, or pass it to explain() in that script."
            ) from None


def _not_installed(name: str, package: str) -> ModelError:
    if package in EXTRAS:
        return ModelError(f'{name} needs {package}. Install it: pip install "trepan-dashboard[{package}]"')
    return ModelError(
        f"{name} needs the module {package}, which is not installed. Install it, or save the model as ONNX."
    )


def _format_of(name: str, content: bytes) -> Format | None:
    members = _members(name, content) if content.startswith(b"PK\x03\x04") else []
    for one in FORMATS:
        if one.member and any(re.fullmatch(one.member, member) for member in members):
            return one
        if one.start and not members and re.match(one.start, content[:200], re.DOTALL):
            return one
    return None


def _members(name: str, content: bytes) -> list[str]:
    with blaming_the_model(f"{name} is damaged or cut short", "Save it again."):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    if (size := sum(member.file_size for member in members)) > MAX_UNPACKED_BYTES:
        raise ModelError(
            f"{name} unpacks to {size / 1e9:.1f} GB, and the limit is {MAX_UNPACKED_BYTES / 1e9:g} GB. "
            "Load it in Python and pass the model itself to explain()."
        )
    return [member.filename for member in members]
