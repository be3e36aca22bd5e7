"""Keras archives and the older HDF5 files."""

from pathlib import Path
from tempfile import TemporaryDirectory

from trepan_core.models.formats import File
from trepan_core.models.libraries.keras_models import keras_predictor
from trepan_core.models.options import ModelOptions
from trepan_core.models.predictor import Predictor


def read(file: File, _: ModelOptions) -> Predictor:
    import keras

    # Keras wants a path, and tells the format by its ending. If we are killed, the owner removes the copy.
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.keras" if file.content.startswith(b"PK") else "model.h5")
        path.write_bytes(file.content)
        return keras_predictor(keras.saving.load_model(path, compile=False, safe_mode=False))
