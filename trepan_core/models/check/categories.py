"""The table's categories against those that the model lists."""

from collections import Counter
from collections.abc import Iterator, Mapping

import pandas as pd

from trepan_core.errors import Fix
from trepan_core.models.check.findings import Finding
from trepan_core.models.feeding.encodings import levels_of
from trepan_core.models.feeding.feed import respelt
from trepan_core.models.feeding.spelling import match_columns, match_values
from trepan_core.models.model import Model
from trepan_core.models.predictor import Signature
from trepan_core.phrases import listed


def known_categories(table: pd.DataFrame, signature: Signature) -> dict[str, list]:
    columns = match_columns(signature.names or (), list(table))
    return {columns[name]: list(known) for name, known in signature.categories.items() if name in columns}


def merge_spellings(rows: pd.DataFrame, signature: Signature, like: pd.DataFrame) -> pd.DataFrame:
    """Give each category one spelling: that of `like` if it is consistent, or else the model's.

    The table's own spelling is kept where possible, so that the tree's rules run on the user's data.
    """
    merged = rows.copy(deep=False)
    for name, known in known_categories(rows, signature).items():
        usual = match_values(levels_of(like[name]), known)
        n_spellings = Counter(usual.values())
        chosen = {category: cell for cell, category in usual.items() if n_spellings[category] == 1}
        matches = usual if like is rows else match_values(levels_of(rows[name]), known)
        merged[name] = respelt(
            rows[name], {cell: chosen.get(category, category) for cell, category in matches.items()}
        )
    return merged


def judge_categories(rows: pd.DataFrame, known: Mapping[str, list]) -> Iterator[Finding]:
    for name, categories in known.items():
        found = levels_of(rows[name])
        matches = match_values(found, categories)
        if categories and (unknown := [value for value in found if value not in matches]):
            yield Finding(
                "warning" if matches else "stop",
                f'The model does not know {listed(unknown)} in the column "{name}". '
                f"It knows {listed(one for one in categories if one != '')}. Correct any misspelling.",
            )


def judge_saved_class_names(features: pd.DataFrame, model: Model) -> Iterator[Finding]:
    """A LabelEncoder beside a model may be that of an input, and would then give the classes wrong names."""
    names = set(model.signature.class_names or ())
    if model.options.class_names or not any(isinstance(name, str) for name in names):
        return
    for column, cells in features.items():
        if cells.dtype.kind not in "iuf" and set(levels_of(cells)) == names:
            yield Finding(
                "stop",
                f'The class names that came with the model are also the categories of "{column}". If that '
                "encoder belongs to the column, leave its file out.",
                (Fix("They do name the classes", {"class_names": model.class_names}),),
            )
            return
