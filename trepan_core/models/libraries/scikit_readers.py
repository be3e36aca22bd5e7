"""What each kind of estimator says of the columns that reach it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.models.libraries import lineage
from trepan_core.models.libraries.catboost_models import catboost_entrance
from trepan_core.models.libraries.entrance import Entrance
from trepan_core.models.libraries.lightgbm_models import lightgbm_entrance
from trepan_core.models.libraries.scikit_trees import boosting_without_gaps, forest_without_gaps
from trepan_core.models.libraries.xgboost_models import xgboost_entrance
from trepan_core.models.predictor import Signature
from trepan_core.tables.schema import as_category


def _encoder(encoder: Any) -> Entrance:
    lists = dict(enumerate(encoder.categories_))
    # A list that the user gave says nothing of the rows.
    is_learnt = isinstance(encoder.categories, str)
    return _listing(len(lists), lists, _complete(lists) if is_learnt else [])


def _boosting(model: Any) -> Entrance:
    lists = {}
    # No public attribute holds them, so a release that moves this one only leaves them unread.
    if model.is_categorical_ is not None and hasattr(model, "_preprocessor"):
        known = model._preprocessor.named_transformers_["encoder"].categories_
        lists = dict(zip(np.flatnonzero(model.is_categorical_).tolist(), known, strict=True))
    return _listing(model.n_features_in_, lists, sorted([*_complete(lists), *boosting_without_gaps(model)]))


def _forest(model: Any) -> Entrance:
    return _listing(model.n_features_in_, {}, forest_without_gaps(model))


def _complete(lists: Mapping[int, np.ndarray]) -> list[int]:
    return [position for position, known in lists.items() if not pd.isna(known).any()]


def _listing(width: int, lists: Mapping[int, np.ndarray], without_gaps: list[int]) -> Entrance:
    labels = Signature("table", width=width).labels
    categories = {
        labels[position]: [as_category(one) for one in known if not pd.isna(one)]
        for position, known in lists.items()
    }
    return Entrance(
        Signature("table", width=width, categories=categories, without_gaps=without_gaps),
        {position: partial(_with_blank, known) for position, known in lists.items() if known.dtype == object},
    )


def _with_blank(known: np.ndarray, cells: pd.Series) -> pd.Series:
    """An encoder tells None from NaN, and would take the one that it did not see for an unknown category."""
    blank = next((one for one in known[::-1] if pd.isna(one)), np.nan)
    return cells.astype(object).where(cells.notna(), blank) if cells.hasnans else cells


BOOSTERS: dict[str, Callable[[Any], Entrance]] = {
    "xgboost.XGBModel": lambda model: xgboost_entrance(model.get_booster()),
    "lightgbm.LGBMModel": lambda model: lightgbm_entrance(model.booster_),
    "catboost.CatBoost": catboost_entrance,
}
# A subclass of one of these might change its rows first, so only the class itself is read.
OWN_READERS: dict[str, Callable[[Any], Entrance]] = {
    **{f"sklearn.{kind}Encoder": _encoder for kind in ("OneHot", "Ordinal", "Target")},
    **{f"sklearn.HistGradientBoosting{task}": _boosting for task in ("Classifier", "Regressor")},
    **{
        f"sklearn.{kind}{task}": _forest
        for kind in ("DecisionTree", "ExtraTree", "ExtraTrees", "RandomForest")
        for task in ("Classifier", "Regressor")
    },
}


def is_booster(estimator: Any) -> bool:
    return not BOOSTERS.keys().isdisjoint(lineage(estimator))


def reading_of(estimator: Any) -> Entrance:
    kinds = lineage(estimator)
    reader = next((BOOSTERS[kind] for kind in kinds if kind in BOOSTERS), OWN_READERS.get(kinds[0]))
    return reader(estimator) if reader else Entrance(Signature("table"))
