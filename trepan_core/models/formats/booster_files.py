"""The own formats of XGBoost, LightGBM and CatBoost."""

from pathlib import Path
from tempfile import TemporaryDirectory

from trepan_core.errors import ModelError
from trepan_core.models.formats import File
from trepan_core.models.libraries.catboost_models import catboost_predictor
from trepan_core.models.libraries.lightgbm_models import lightgbm_predictor
from trepan_core.models.libraries.xgboost_models import xgboost_predictor
from trepan_core.models.options import ModelOptions
from trepan_core.models.predictor import Predictor


def read_xgboost(file: File, _: ModelOptions) -> Predictor:
    import xgboost

    return xgboost_predictor(xgboost.Booster(model_file=bytearray(file.content)))


def read_lightgbm(file: File, _: ModelOptions) -> Predictor:
    import lightgbm

    # LightGBM finds its trees by byte offsets, and aborts if Windows line ends or a cut have moved them.
    text = file.content.decode("utf-8-sig").replace("\r\n", "\n")
    if "\nend of parameters" not in text:
        raise ModelError(f"{file.name} is cut short. Save it again with save_model.")
    return lightgbm_predictor(lightgbm.Booster(model_str=text))


def read_catboost(file: File, _: ModelOptions) -> Predictor:
    import catboost

    # CatBoost reads JSON only from a path.
    with TemporaryDirectory() as folder:
        path = Path(folder, "model")
        path.write_bytes(file.content)
        kind = "cbm" if file.content.startswith(b"CBM1") else "json"
        return catboost_predictor(catboost.CatBoost().load_model(str(path), format=kind))
