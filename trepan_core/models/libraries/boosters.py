"""What XGBoost and LightGBM share. Both take categories as codes, which must be the codes of training."""

from collections.abc import Mapping, Sequence
from typing import Any

from trepan_core.models.predictor import Signature


def booster_signature(
    names: list[str] | None,
    width: int,
    categories: Mapping[int, Sequence[Any]],
    n_classes: int,
    outputs: str | None,
) -> Signature:
    """`categories` is by position."""
    labels = Signature("table", names, width).labels
    gives_classes = outputs != "number" and (outputs is not None or n_classes > 2)
    return Signature(
        "table" if names or categories else "matrix",
        names,
        width,
        text_inputs=sorted(categories),
        categories={labels[position]: known for position, known in categories.items()},
        needs_category_dtype=True,
        classes=list(range(max(n_classes, 2))) if gives_classes else None,
        outputs=outputs,
    )
