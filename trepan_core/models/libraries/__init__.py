"""Models as Python objects: one small adapter for each library. None imports a library that is not in use."""

import os
from importlib import import_module
from typing import Any

from trepan_core.errors import ModelError
from trepan_core.models.predictor import Predictor

# The first entry that names one of the model's classes wins. A Keras model is also a torch module.
ADAPTERS = {
    "xgboost.Booster": "xgboost_models:xgboost_predictor",
    "lightgbm.Booster": "lightgbm_models:lightgbm_predictor",
    "catboost.CatBoost": "catboost_models:catboost_predictor",
    "sklearn.BaseEstimator": "scikit:estimator_predictor",
    "keras.Model": "keras_models:keras_predictor",
    "torch.Module": "torch_modules:torch_predictor",
    **dict.fromkeys(["builtins.dict", "builtins.list", "builtins.tuple"], "bundles:bundle_predictor"),
}


def predictor_of(model: Any) -> Predictor:
    if isinstance(model, Predictor):
        return model
    if isinstance(model, str | os.PathLike):
        raise ModelError(f"The model is a file name. Load it first: load_model({str(model)!r}).")
    if isinstance(model, type):
        raise ModelError(f"The model is the class {model.__name__}. Pass a fitted instance of it.")
    ancestors = lineage(model)
    adapter = next((ADAPTERS[name] for name in ADAPTERS if name in ancestors), "plain:plain_predictor")
    return imported(f"{__name__}.{adapter}")(model)


def lineage(model: Any) -> list[str]:
    """The model's class and its ancestors, each as `package.Class`."""
    return [f"{kind.__module__.partition('.')[0]}.{kind.__name__}" for kind in type(model).__mro__]


def imported(address: str) -> Any:
    module, _, name = address.partition(":")
    return getattr(import_module(module), name)
