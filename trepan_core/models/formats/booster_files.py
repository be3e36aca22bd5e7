"""The own formats of XGBoost and LightGBM."""

from trepan_core.errors import ModelError
from trepan_core.models.formats import File
from trepan_core.models.libraries.boosters import lightgbm_predictor, xgboost_predictor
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
