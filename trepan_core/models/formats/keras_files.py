"""Keras archives and the older HDF5 files."""

from trepan_core.models.formats import File
from trepan_core.models.libraries.networks import keras_predictor
from trepan_core.models.options import ModelOptions
from trepan_core.models.predictor import Predictor


def read(file: File, _: ModelOptions) -> Predictor:
    # keras.saving.load_model takes only a path, and a killed worker would leave that copy behind.
    from keras.src.legacy.saving.legacy_h5_format import load_model_from_hdf5
    from keras.src.saving.saving_lib import load_model

    if file.content.startswith(b"PK"):
        return keras_predictor(load_model(file.open(), compile=False, safe_mode=False))
    import h5py

    return keras_predictor(load_model_from_hdf5(h5py.File(file.open()), compile=False, safe_mode=False))
