"""skops files, and trusted pickles. They may hold a model, a part of one, or several parts."""

import re
import warnings
from collections.abc import Callable
from typing import Any

import joblib
import sklearn
from sklearn.exceptions import InconsistentVersionWarning

from trepan_core.errors import ModelError
from trepan_core.models.formats import File
from trepan_core.models.formats.skops_audit import TRUSTED_TYPES, check_trees
from trepan_core.models.messages import needs_trust
from trepan_core.models.options import ModelOptions
from trepan_core.phrases import listed


def read_skops(file: File, options: ModelOptions) -> Any:
    import skops.io

    unknown = [name for name in skops.io.get_untrusted_types(data=file.content) if name not in TRUSTED_TYPES]
    if unknown and not options.trust:
        raise needs_trust({file.name: f"a skops file that calls {listed(unknown)}"})

    def load() -> Any:
        model = skops.io.loads(file.content, trusted=[*TRUSTED_TYPES, *unknown])
        check_trees(model)
        return model

    return _minding_versions(file, load)


def read_pickle(file: File, _: ModelOptions) -> Any:
    return _minding_versions(file, lambda: joblib.load(file.open()))


def _minding_versions(file: File, load: Callable[[], Any]) -> Any:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", InconsistentVersionWarning)
        try:
            content = load()
        except Exception as error:
            if isinstance(error, ModelError) or not (notes := _version_notes(file, caught)):
                raise
            raise ModelError(f"{file.name} cannot be loaded ({error}). {notes[0]}") from error
    file.notes.extend(_version_notes(file, caught))
    return content


def _version_notes(file: File, caught: list[warnings.WarningMessage]) -> list[str]:
    warned = [getattr(warning.message, "original_sklearn_version", None) for warning in caught]
    # A pickle that names a module since renamed fails before scikit-learn can warn.
    written = [
        found.decode() for found in re.findall(rb"(?s)_sklearn_version.{1,9}?(\d\.\d+\.\d+)", file.content)
    ]
    others = [one for one in (*warned, *written) if one and not sklearn.__version__.startswith(one)]
    return [
        f"{file.name} was saved by scikit-learn {version}, and this is {sklearn.__version__}, so its answers "
        f"may be wrong. Install scikit-learn=={version}, or save the model as ONNX."
        for version in others[:1]
    ]
